#include "descent/model/model.hpp"

namespace descent {

std::vector<Encoder> Model::encoders() const {
  std::vector<Encoder> all;
  all.reserve(members.size());
  for (const Member& member : members) {
    all.push_back(member.encoder);
  }
  return all;
}

Value describe_inputs(const Encoder& encoder) {
  Value inputs = Value::map();
  for (const NumberEncoding& number : encoder.numbers()) {
    inputs.entries().push_back({number.name, name_of(ColumnKind::numeric)});
  }
  for (const DateEncoding& date : encoder.dates()) {
    inputs.entries().push_back({date.name, name_of(ColumnKind::date)});
  }
  for (const CategoryEncoding& category : encoder.categories()) {
    inputs.entries().push_back({category.name, name_of(ColumnKind::categorical)});
  }
  return inputs;
}

}  // namespace descent

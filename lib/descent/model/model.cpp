#include "descent/model/model.hpp"

namespace descent {

Model make_model(Architecture architecture, Loss loss, std::vector<Model::Member> members,
                 const Schema& schema) {
  std::vector<Encoder> encoders;
  encoders.reserve(members.size());
  for (const Model::Member& member : members) {
    encoders.push_back(member.encoder);
  }
  return {std::move(architecture), std::move(loss), std::move(members),
          std::make_shared<const Schema>(schema_for_model(schema, encoders))};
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

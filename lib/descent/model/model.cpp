#include "descent/model/model.hpp"

#include <algorithm>

#include "descent/core/error.hpp"

namespace descent {

Model make_model(Loss loss, std::vector<Model::Network> networks, const Schema& schema,
                 HeadParameters head) {
  std::vector<const Encoder*> encoders;
  encoders.reserve(networks.size());
  for (const Model::Network& network : networks) {
    encoders.push_back(&network.encoder);
  }
  auto kept = std::make_shared<const Schema>(schema_for_model(schema, encoders));
  return {std::move(loss), std::move(networks), std::move(kept), std::move(head)};
}

void set_threshold(Model& model, double threshold) {
  const std::size_t count = model.output_head().threshold_count();
  if (count == 0) {
    throw InputError("a threshold is for a model of two classes or of labels, and this is none");
  }
  if (!(threshold >= 0 && threshold <= 1)) {
    throw InputError("a threshold is a probability, from 0 to 1");
  }
  model.head.thresholds.assign(count, threshold);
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
    const bool is_text =
        std::ranges::count(encoder.texts(), category.name, &TextEncoding::name) > 0;
    inputs.entries().push_back(
        {category.name, name_of(is_text ? ColumnKind::text : ColumnKind::categorical)});
  }
  return inputs;
}

}  // namespace descent

#include "descent/nn/architecture.hpp"

#include <algorithm>

namespace descent {

Registry<LayerType>& LayerType::registry() {
  static auto types = Registry<LayerType>().add<LayerType::Dense>();
  return types;
}

void HiddenLayer::declare(Options& options) {
  options.add("width", width, "The layer's units.").required().at_least(1).at_most(1e9);
  options.add("activation", activation, "Overrides the model's setting for this layer.").sparse();
  options.add("dropout", dropout, "Overrides the model's setting for this layer.")
      .at_least(0)
      .below(1)
      .sparse();
  options.add("layer_norm", layer_norm, "Overrides the model's setting for this layer.").sparse();
  options.add("batch_norm", batch_norm, "Overrides the model's setting for this layer.").sparse();
  options.add("residual", residual, "Overrides the model's setting for this layer.").sparse();
  options.add("learned_slope", learned_slope, "Overrides the model's setting for this layer.")
      .sparse();
  type.declare(options);
}

void Codec<HiddenLayer>::read(const Value& value, HiddenLayer& target, const Place& place) {
  if (value.is_map()) {
    Value own_keys = value;
    if (const Value* type = value.find("type"); type != nullptr && !type->is_null()) {
      const auto index = read_choice(*type, LayerType::registry().names(), place / "type");
      if (!index) {
        return;
      }
      target.type = LayerType::registry().defaults()[*index];
    }
    own_keys.erase("type");
    Options options;
    target.declare(options);
    options.read(own_keys, place);
    for (const auto& [key, own] : value.entries()) {
      if (key != "activation" && target.type.is_dense() && is_word(own, "none")) {
        (place / key)
            .report(own, "write 0 or false to switch it off, or remove it to follow the model");
      }
    }
    return;
  }
  Codec<std::int64_t>::read(value, target.width, place);
  if (constexpr std::int64_t max_width = 1'000'000'000;
      target.width < 1 || target.width > max_width) {
    place.report(value, (target.width < 1 ? "must be at least 1, got "
                                          : "must be at most 1000000000, got ") +
                            value.text());
  }
}

Value Codec<HiddenLayer>::write(HiddenLayer source) {
  Options options;
  source.declare(options);
  const Value all =
      source.type.is_dense() ? options.write() : detail::write_typed(options, source.type.type());
  return all.entries().size() == 1 ? all.at("width") : all;
}

Value Codec<HiddenLayer>::schema(HiddenLayer fallback) {
  Options options;
  fallback.declare(options);
  std::vector forms{Value::map({{"type", "integer"}, {"minimum", 1}, {"maximum", 1e9}}),
                    options.schema()};
  for (const LayerType& type : LayerType::registry().defaults()) {
    Options own;
    fallback.type = type;
    fallback.declare(own);
    if (!type.is_dense()) {
      forms.push_back(detail::typed_schema(own, type.type()));
      forms.back().erase("title");
      forms.back().set("required", Value::list({"type"}));
    }
  }
  return any_of(std::move(forms));
}

LayerOptions Architecture::options_of(std::size_t layer) const {
  const HiddenLayer& own = hidden[layer];
  const bool keeps_width = layer > 0 && own.width == hidden[layer - 1].width;
  return {.activation = own.activation.value_or(activation),
          .dropout = own.dropout.value_or(dropout),
          .layer_norm = own.layer_norm.value_or(layer_norm),
          .batch_norm = own.batch_norm.value_or(batch_norm),
          .residual = own.residual.value_or(residual) && keeps_width,
          .learned_slope = own.learned_slope.value_or(learned_slope)};
}

bool Architecture::any_layer_has(bool LayerOptions::* option) const {
  for (std::size_t layer = 0; layer < hidden.size(); ++layer) {
    if (options_of(layer).*option) {
      return true;
    }
  }
  return false;
}

void Architecture::declare(Options& options) {
  options.add(
      "hidden", hidden,
      "For each hidden layer its width, or a map with options of its own; [] is a linear model.");
  options.check(
      "hidden",
      [this] {
        std::size_t layer = 0;
        return std::ranges::all_of(hidden, [&](const HiddenLayer& own) {
          return options_of(layer++).residual || own.residual != true;
        });
      },
      "a layer with `residual: true` must follow a hidden layer of its width");
  options.add("activation", activation, "The function after each hidden layer.");
  options
      .add("dropout", dropout,
           "The share of hidden units that are dropped at random for each training row.")
      .at_least(0)
      .below(1);
  options.add("init", init, "How the layers' weights start. Biases start at zero.");
  options.add("number_embedding", number_embedding, "Turns each numeric input into a vector.");
  options.add("category_embedding", category_embedding,
              "Gives each category a learned vector in place of its one-hot input.");
  options.add("input_scale", input_scale, "Learn a factor for each numeric or embedded input.");
  options.add("layer_norm", layer_norm, "Normalize each hidden layer before its activation.");
  options.add("batch_norm", batch_norm,
              "Normalize each hidden unit over the batch, before its activation.");
  options.add("residual", residual,
              "A hidden layer as wide as the one before adds its input to its output.");
  options.add(
      "learned_slope", learned_slope,
      "Each unit learns a blend of its activation and the identity. With `relu`, this is PReLU.");
  options
      .add("heads", heads,
           "The size of an ensemble whose networks share nearly all weights. At each step, a row "
           "trains one of them.")
      .at_least(1)
      .at_most(1000);
  options.add("extrapolate", extrapolate,
              "In a regression, continue each number's linear trend beyond its training range.");
}

}  // namespace descent

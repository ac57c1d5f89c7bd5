#include "descent/nn/network.hpp"

#include <fmt/format.h>

#include <utility>

#include "descent/core/error.hpp"
#include "descent/nn/activation.hpp"
#include "descent/nn/batch_norm.hpp"
#include "descent/nn/category_lookup.hpp"
#include "descent/nn/dropout.hpp"
#include "descent/nn/head_scale.hpp"
#include "descent/nn/layer_norm.hpp"
#include "descent/nn/monotone.hpp"
#include "descent/nn/periodic.hpp"
#include "descent/nn/piecewise_linear.hpp"
#include "descent/nn/residual.hpp"
#include "descent/nn/scale.hpp"
#include "descent/nn/sloped_activation.hpp"
#include "descent/nn/trend.hpp"

namespace descent {

template <class Kind, class... Arguments>
Kind& Network::append(Arguments&&... arguments) {
  const auto layer = std::make_shared<Kind>(std::forward<Arguments>(arguments)...);
  append_layer(layer);
  return *layer;
}

void Network::append_layer(std::shared_ptr<nn::Layer> layer) {
  owners_.resize(storage_.weights().size(), layers_.size());
  layers_.push_back(std::move(layer));
}

Network::Network(const Architecture& architecture, const RowShape& rows)
    : heads_(architecture.heads) {
  const nn::MonotoneInputs* monotone =
      rows.monotone.inputs.empty() ? nullptr : &append<nn::MonotoneInputs>(storage_, rows);
  const nn::Clamp* clamp = architecture.extrapolate && rows.numbers > 0
                               ? &append<nn::Clamp>(storage_, rows.numbers)
                               : nullptr;
  first_embedding_ = layers_.size();
  nn::DenseInputs inputs = append_inputs(architecture, rows);
  first_dense_ = layers_.size();
  for (std::size_t layer = 0; layer < architecture.hidden.size(); ++layer) {
    inputs = append_hidden(architecture, layer, inputs);
    hidden_ends_.push_back(layers_.size());
  }
  const bool is_linear = architecture.hidden.empty();
  if (heads_ > 1 && !is_linear) {
    append<nn::HeadScale>(storage_, "head_units", heads_, Shape(inputs.numbers, 1), head_);
  }
  nn::Fork* hidden = monotone != nullptr && !is_linear ? &append<nn::Fork>() : nullptr;
  append<nn::Dense>(storage_, "output", inputs, rows.outputs, architecture.init);
  if (monotone != nullptr) {
    append<nn::MonotoneOutputs>(storage_, *monotone, rows, hidden, inputs, architecture.init);
  }
  if (clamp != nullptr) {
    append<nn::Trend>(storage_, *clamp, rows.outputs);
  }
}

std::size_t Network::append_number_embedding(const NumberEmbedding& kind, std::size_t numbers) {
  if (const auto* options = kind.get_if<embedding::PiecewiseLinear>()) {
    return append<nn::PiecewiseLinear>(storage_, numbers, *options).width();
  }
  if (const auto* options = kind.get_if<embedding::Periodic>()) {
    return append<nn::Periodic>(storage_, numbers, *options).width();
  }
  return numbers;
}

nn::DenseInputs Network::append_inputs(const Architecture& architecture, const RowShape& rows) {
  const std::optional<CategoryEmbedding>& lookup = architecture.category_embedding;
  nn::CodeColumns embedded;
  nn::CodeColumns one_hot;
  for (std::size_t column = 0; column < rows.categories.size(); ++column) {
    const std::size_t codes = rows.categories[column];
    (architecture.embeds(codes) ? embedded : one_hot).add(column, codes);
  }

  std::size_t width = rows.numbers;
  if (width > 0) {
    width = append_number_embedding(architecture.number_embedding, width);
  }
  Shape vectors(rows.numbers, width / std::max<std::size_t>(rows.numbers, 1));
  if (embedded.size() > 0) {
    vectors.insert(vectors.end(), embedded.size(), lookup->width);
    width = append<nn::CategoryLookup>(storage_, width, embedded, lookup->width).width();
  }
  if (architecture.input_scale && width > 0) {
    append<nn::Scale>(storage_, "input_scale", width);
  }
  if (heads_ > 1 && width > 0) {
    append<nn::HeadScale>(storage_, "head_inputs", heads_, vectors, head_);
  }
  return {width, one_hot};
}

nn::Dense* Network::append_product(const Architecture& architecture, std::size_t layer,
                                   nn::DenseInputs inputs) {
  const LayerType& type = architecture.hidden[layer].type;
  const auto units = static_cast<std::size_t>(architecture.hidden[layer].width);
  const std::string name = fmt::format("{}{}", type.type(), layer + 1);
  if (type.is_dense()) {
    return &append<nn::Dense>(storage_, name, inputs, units, architecture.init);
  }
  // Only a dense layer can take one-hot categories.
  if (layer == 0) {
    append<nn::Dense>(storage_, "projection", inputs, units, architecture.init);
    inputs.numbers = units;
  }
  append_layer(type.make({storage_, name, inputs.numbers, units}));
  return nullptr;
}

nn::DenseInputs Network::append_hidden(const Architecture& architecture, std::size_t layer,
                                       const nn::DenseInputs& inputs) {
  const auto units = static_cast<std::size_t>(architecture.hidden[layer].width);
  const LayerOptions options = architecture.options_of(layer);
  const std::string number = std::to_string(layer + 1);
  nn::Fork* fork = options.residual ? &append<nn::Fork>() : nullptr;
  nn::Dense* dense = append_product(architecture, layer, inputs);
  if (options.batch_norm) {
    append<nn::BatchNorm>(storage_, "batch_norm" + number, units);
  }
  if (options.layer_norm) {
    append<nn::LayerNorm>(storage_, "norm" + number, units);
  }
  // A fused ReLU leaves its slope to the next dense layer, which must be the only one to follow.
  const bool feeds_dense =
      layer + 1 == architecture.hidden.size() || (!architecture.options_of(layer + 1).residual &&
                                                  architecture.hidden[layer + 1].type.is_dense());
  const bool is_plain_relu = options.activation == kernels::Activation::relu && dense != nullptr &&
                             !options.layer_norm && !options.batch_norm && !options.learned_slope &&
                             !options.residual && feeds_dense && heads_ == 1;
  if (is_plain_relu) {
    dense->fuse_relu();
  } else if (options.learned_slope) {
    append<nn::SlopedActivation>(storage_, "activation" + number, options.activation, units);
  } else {
    append<nn::Activation>(storage_, options.activation, units);
  }
  if (options.dropout > 0) {
    append<nn::Dropout>(options.dropout, layer);
  }
  if (fork != nullptr) {
    append<nn::Join>(storage_, *fork, units);
  }
  return {.numbers = units, .rectified = is_plain_relu};
}

std::vector<NamedShape> Network::parameters() const {
  std::vector<NamedShape> shapes;
  for (const nn::Weight& weight : weights()) {
    if (!weight.fitted) {
      shapes.push_back({weight.name, weight.shape});
    }
  }
  return shapes;
}

std::vector<std::string> Network::parameter_names() const {
  std::vector<std::string> names;
  for (const NamedShape& parameter : parameters()) {
    names.push_back(parameter.name);
  }
  return names;
}

double Network::parameter_count() const {
  double count = 0;
  for (const nn::Weight& weight : weights()) {
    count += weight.fitted ? 0 : weight.size();
  }
  return count;
}

Random initial_stream(std::int64_t seed, const std::string& weight_name) {
  return {seed, "init " + weight_name};
}

Variables Network::make_variables(std::int64_t seed) const {
  Variables variables;
  for (const nn::Weight& weight : weights()) {
    variables.push_back({weight.name, Tensor::zeros(weight.shape), !weight.fitted});
    weight.init.fill(variables.back().value, initial_stream(seed, weight.name));
  }
  return variables;
}

void Network::bind(const Variables& variables, std::size_t max_rows, Use use) {
  storage_.bind(variables, max_rows, use == Use::training);
  max_rows_ = max_rows;
  const auto trained = std::ranges::find_if(weights(), &nn::Weight::trained);
  first_trained_layer_ =
      trained == weights().end() ? layers_.size() : owners_[trained - weights().begin()];
}

void Network::use_head(std::size_t head) {
  if (head >= heads_) {
    throw Error(
        fmt::format("the network has {} heads, counted from 0, and no head {}", heads_, head));
  }
  head_ = head;
}

Matrix Network::forward(const nn::Pass& pass) {
  if (pass.batch.rows() > max_rows_) {
    throw Error(
        fmt::format("the network is bound for {} rows, not {}", max_rows_, pass.batch.rows()));
  }
  return forward_through(0, layers_.size(), pass.batch.numbers, pass);
}

Matrix Network::forward_through(std::size_t first, std::size_t end, Matrix rows,
                                const nn::Pass& pass) {
  for (std::size_t layer = first; layer < end; ++layer) {
    rows = layers_[layer]->forward(rows, pass);
  }
  return rows;
}

nn::Dense& Network::first_dense() const { return dynamic_cast<nn::Dense&>(*layers_[first_dense_]); }

Matrix Network::embed(const nn::Pass& pass) {
  return forward_through(0, first_dense_, pass.batch.numbers, pass);
}

Matrix Network::forward_from(ConstMatrix sums, const nn::Pass& pass) {
  forward_through(0, first_embedding_, pass.batch.numbers, pass);
  return forward_through(first_dense_ + 1, layers_.size(), first_dense().finish(sums, pass), pass);
}

nn::Graph::Node Network::describe(const nn::Graph::Node& numbers, nn::Graph& graph) {
  nn::Graph::Node rows = numbers;
  for (const auto& layer : layers_) {
    rows = layer->describe(rows, graph);
  }
  return rows;
}

void Network::backward(Matrix output_gradient, const nn::Pass& pass) {
  Matrix gradient = output_gradient;
  for (std::size_t layer = layers_.size(); layer-- > first_trained_layer_;) {
    gradient = layers_[layer]->backward(gradient, pass, layer > first_trained_layer_);
  }
}

}  // namespace descent

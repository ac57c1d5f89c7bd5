#include "descent/nn/network.hpp"

#include <fmt/core.h>

#include "descent/core/error.hpp"
#include "descent/nn/activation.hpp"
#include "descent/nn/dense.hpp"
#include "descent/nn/dropout.hpp"
#include "descent/nn/one_hot.hpp"

namespace descent {

template <class Kind, class... Arguments>
Kind& Network::append(Arguments&&... arguments) {
  auto layer = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
  Kind& appended = *layer;
  owners_.resize(storage_.weights().size(), layers_.size());
  layers_.push_back(std::move(layer));
  return appended;
}

Network::Network(const Architecture& architecture, const RowShape& rows) {
  std::size_t width = rows.numbers;
  if (!rows.categories.empty()) {
    width = append<nn::OneHot>(storage_, width, rows.categories).width();
  }
  for (std::size_t i = 0; i < architecture.hidden.size(); ++i) {
    const auto units = static_cast<std::size_t>(architecture.hidden[i]);
    append<nn::Dense>(storage_, fmt::format("dense{}", i + 1), width, units, architecture.init);
    append<nn::Activation>(storage_, architecture.activation, units);
    if (architecture.dropout > 0) {
      append<nn::Dropout>(architecture.dropout, i);
    }
    width = units;
  }
  append<nn::Dense>(storage_, "output", width, rows.outputs, architecture.init);
}

std::vector<std::string> Network::weight_names() const {
  std::vector<std::string> names;
  for (const nn::Weight& weight : weights()) {
    names.push_back(weight.name);
  }
  return names;
}

std::vector<NamedShape> Network::weight_shapes() const {
  std::vector<NamedShape> shapes;
  for (const nn::Weight& weight : weights()) {
    shapes.push_back({weight.name, weight.shape});
  }
  return shapes;
}

double Network::weight_count() const {
  double count = 0;
  for (const nn::Weight& weight : weights()) {
    count += weight.size();
  }
  return count;
}

Random initial_stream(std::int64_t seed, const std::string& weight_name) {
  return {seed, "init " + weight_name};
}

Variables Network::make_variables(std::int64_t seed) const {
  Variables variables;
  for (const nn::Weight& weight : weights()) {
    variables.push_back({weight.name, Tensor::zeros(weight.shape)});
    weight.init.fill(variables.back().value, initial_stream(seed, weight.name));
  }
  return variables;
}

void Network::bind(const Variables& variables, std::size_t most_rows, Use use) {
  storage_.bind(variables, most_rows, use == Use::training);
  most_rows_ = most_rows;
  const auto trained = std::ranges::find_if(weights(), &nn::Weight::trained);
  first_trained_layer_ =
      trained == weights().end() ? layers_.size() : owners_[trained - weights().begin()];
}

Matrix Network::forward(const nn::Pass& pass) {
  if (pass.batch.rows() > most_rows_) {
    throw Error(
        fmt::format("the network is bound for {} rows, not {}", most_rows_, pass.batch.rows()));
  }
  Matrix rows = pass.batch.numbers;
  for (const auto& layer : layers_) {
    rows = layer->forward(rows, pass);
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

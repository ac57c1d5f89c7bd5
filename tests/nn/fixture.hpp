#pragma once

#include "descent/config/yaml.hpp"
#include "descent/nn/batch_loss.hpp"
#include "descent/nn/batch_norm.hpp"
#include "descent/nn/knot_choice.hpp"
#include "descent/nn/losses.hpp"
#include "descent/optim/optimizer.hpp"
#include "descent/optim/rules.hpp"

namespace descent::test {

using kernels::Activation;

/// A small network on random rows, with weights large enough to reach every branch.
struct Fixture {
  explicit Fixture(const Architecture& architecture, Loss chosen = loss::CrossEntropy{},
                   std::size_t row_count = 6, MonotoneShape monotone = {})
      : rows(row_count),
        loss(std::move(chosen)),
        shape{.numbers = 3,
              .categories = {3, 2},
              .targets = takes_classes() ? 1U : 3U,
              .outputs = 3,
              .monotone = std::move(monotone)},
        buffer(shape, rows),
        batch(buffer.first(rows)),
        network(architecture, shape),
        variables(network.make_variables(1)) {
    Random random(3, "rows");
    for (std::size_t row = 0; row < rows; ++row) {
      for (float& number : batch.numbers.row(row)) {
        number = static_cast<float>(random.normal());
      }
      for (float& target : batch.targets.row(row)) {
        target = static_cast<float>(random.below(takes_classes() ? 3 : 2));
      }
      batch.codes(row, 0) = static_cast<std::int32_t>(row % 4) - 1;
      batch.codes(row, 1) = static_cast<std::int32_t>(row % 2);
      batch.weights[row] = static_cast<float>(0.5 + random.uniform());
      batch.ids[row] = static_cast<std::uint32_t>(10 + row);
    }
    for (const Variable& variable : variables) {
      if (variable.trainable) {
        init::Normal{.stddev = 0.6}.fill(variable.value, random);
      } else if (!nn::BatchNorm::is_statistic(variable.name)) {
        nn::choose_knots(batch.numbers.row_range(0, 4).col_range(0, variable.value.rows()),
                         variable.value.matrix());
      }
    }
    network.bind(variables, rows, Network::Use::training);
  }

  bool takes_classes() const { return loss.type() == loss::CrossEntropy::type; }
  BatchLoss objective() { return {network, loss, {.batch = batch, .noise = Random(5, "masks")}}; }
  LossAndGradients evaluate() { return Optimizer(Sgd{}, variables).compute_gradients(objective()); }

  double loss_with(float& weight, float value) {
    const float saved = std::exchange(weight, value);
    Gradients none;
    const double result = objective().evaluate(none);
    weight = saved;
    return result;
  }

  std::size_t rows;
  Loss loss;
  RowShape shape;
  BatchBuffer buffer;
  Batch batch;
  Network network;
  Variables variables;
};

/// The first number raises two outputs and lowers the third, and the second does the reverse.
inline MonotoneShape two_directions() { return {{0, 1}, {1, -1}, {1, 1, -1}}; }

/// Each kind of layer by itself, and then all together.
inline std::vector<Architecture> layer_kinds() {
  const std::string polyline = "number_embedding: {type: piecewise_linear, bins: 2, width: 3}";
  const std::string waves = "number_embedding: {type: periodic, frequencies: 5, width: 2}";
  const std::string rest =
      "category_embedding: {width: 2, min_categories: 3}, input_scale: true, layer_norm: true, "
      "residual: true, learned_slope: true, dropout: 0.2";
  std::vector<Architecture> kinds;
  for (const std::string& options : std::vector<std::string>{
           polyline, waves, "number_embedding: {type: piecewise_linear, bins: 9, width: 17}",
           "category_embedding: {width: 3}", "input_scale: true", "layer_norm: true",
           "extrapolate: true", "residual: true", "learned_slope: true", polyline + ", " + rest,
           waves + ", " + rest}) {
    Problems problems;
    const std::string yaml = "{hidden: [5, 5, 5], activation: tanh, " + options + "}";
    kinds.push_back(
        from_value<Architecture>(parse_yaml(yaml, std::make_shared<Source>(), problems)));
  }
  for (const std::string yaml :
       {"{hidden: [5, 70], activation: tanh, batch_norm: true, dropout: 0.2}",
        "hidden: [5, {width: 5, activation: tanh, residual: true}, {width: 4, dropout: 0.3}, "
        "{width: 3, activation: gelu, batch_norm: true}, {width: 6, layer_norm: true}]"}) {
    Problems problems;
    kinds.push_back(
        from_value<Architecture>(parse_yaml(yaml, std::make_shared<Source>(), problems)));
  }
  kinds.push_back({.hidden = {19, 19}, .dropout = 0.2, .layer_norm = true, .residual = true});
  kinds.push_back({.hidden = {5, 5}, .learned_slope = true});
  kinds.push_back({.hidden = {5, 5}, .activation = Activation::gelu, .dropout = 0.2, .heads = 3});
  kinds.push_back({.hidden = {19, 19}, .heads = 2});
  kinds.push_back({.hidden = {}, .number_embedding = embedding::PiecewiseLinear{2, 3}, .heads = 2});
  return kinds;
}

}  // namespace descent::test

#include "descent/nn/gradient_check.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/nn/batch_norm.hpp"
#include "descent/nn/knot_choice.hpp"
#include "descent/nn/network.hpp"

namespace descent {
namespace {

void fill_randomly(const Batch& batch, const LossForm& form, std::size_t classes, Random& random) {
  for (std::uint32_t row = 0; row < batch.rows(); ++row) {
    std::ranges::generate(batch.numbers.row(row),
                          [&] { return static_cast<float>(random.normal()); });
    std::ranges::generate(batch.targets.row(row), [&] {
      if (form.task != Task::regression) {
        return static_cast<float>(random.below(form.task == Task::multilabel ? 2 : classes));
      }
      return static_cast<float>(form.link == Link::log ? 2 * random.uniform() : random.normal());
    });
    batch.codes(row, 0) = static_cast<std::int32_t>(row % 3);
    batch.weights[row] = static_cast<float>(0.5 + random.uniform());
    batch.ids[row] = row;
  }
}

}  // namespace

GradientCheck check_gradients(const Architecture& architecture, const Loss& loss) {
  constexpr std::size_t rows = 6;
  constexpr float step = 1.0F / 1024;
  const LossForm form = loss.form();
  const bool has_one_target = form.task == Task::classification || !form.quantiles.empty();
  const RowShape shape{.numbers = 3,
                       .categories = {3},
                       .targets = has_one_target ? 1U : 3U,
                       .outputs = form.quantiles.empty() ? 3 : form.quantiles.size()};
  const BatchBuffer buffer(shape, rows);
  const Batch batch = buffer.first(rows);
  Random random(0, "gradient check");
  fill_randomly(batch, form, shape.outputs, random);
  Network network(architecture, shape);
  const Variables variables = network.make_variables(0);
  for (const Variable& variable : variables) {
    if (variable.trainable) {
      init::Normal{.stddev = 0.4}.fill(variable.value, random);
    } else if (variable.name.ends_with(".knots")) {
      nn::choose_knots(batch.numbers, variable.value.matrix());
    }
  }
  network.bind(variables, rows, Network::Use::training);
  const nn::Pass pass{.batch = batch, .noise = random};
  LossMeter meter(loss, shape.outputs, rows);
  const auto evaluate = [&] {
    return meter.add(network.forward(pass), batch, 1.0 / rows, {0, true});
  };
  network.backward(evaluate(), pass);
  const double at_start = meter.totals().front();
  GradientCheck check;
  for (const Gradient& gradient : network.gradients()) {
    const Tensor& weights = std::ranges::find(variables, gradient.name, &Variable::name)->value;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const auto slope_over = [&](float distance) {
        const float saved = std::exchange(weights[i], weights[i] + distance);
        evaluate();
        weights[i] = saved;
        return (meter.totals().front() - at_start) / (rows * distance);
      };
      // Across a kink the slopes on the two sides differ, and the gradient lies between them.
      const auto [low, high] = std::minmax({slope_over(step), slope_over(-step)});
      const double given = gradient.value[i];
      const double error = std::abs(given - std::clamp(given, low, high)) / (1 + std::abs(given));
      if (!(error <= check.largest_error)) {
        check = {std::isnan(error) ? HUGE_VAL : error, fmt::format("{}[{}]", gradient.name, i)};
      }
    }
  }
  return check;
}

}  // namespace descent

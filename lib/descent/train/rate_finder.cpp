#include "descent/train/rate_finder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/error.hpp"
#include "descent/io/cells/number.hpp"
#include "descent/model/metrics/scorer.hpp"
#include "descent/table/split/row_sample.hpp"
#include "descent/train/devices.hpp"
#include "descent/train/stepper.hpp"
#include "descent/train/warm_start/start_values.hpp"

namespace descent {
namespace {

constexpr std::size_t steps_per_decade = 32;
constexpr std::size_t decades = 8;

/// Each loss as the median of its neighbourhood, which keeps the curve's edges and drops lucky
/// steps.
std::vector<double> median_filtered(const std::vector<double>& losses) {
  constexpr std::ptrdiff_t half_width = steps_per_decade / 8;
  std::vector<double> smooth;
  for (std::ptrdiff_t i = 0; i < std::ssize(losses); ++i) {
    std::vector<double> near(losses.begin() + std::max<std::ptrdiff_t>(i - half_width, 0),
                             losses.begin() + std::min(i + half_width + 1, std::ssize(losses)));
    std::ranges::sort(near);
    smooth.push_back(near[near.size() / 2]);
  }
  return smooth;
}

/// A tenth of the rate with the lowest loss, which is itself on the edge of diverging. An easy task
/// is learnt long before that and then stays flat, so the rate by which most was gained is a limit.
std::optional<double> suggest_rate(const RateCurve& curve) {
  const std::vector<double> losses = median_filtered(curve.losses);
  const auto lowest = std::ranges::min_element(losses);
  if (losses.empty() || *lowest > 0.999 * losses.front()) {
    return std::nullopt;
  }
  const double most_gained = std::lerp(losses.front(), *lowest, 0.95);
  const auto gained =
      std::ranges::find_if(losses, [=](double loss) { return loss <= most_gained; });
  const double rate =
      std::min(curve.rates[lowest - losses.begin()] / 10, curve.rates[gained - losses.begin()]);
  return parse_number(fmt::format("{:.2g}", rate));
}

/// Only the top-level rate is to move the weights.
void prepare_for_range_test(RunConfig& config) {
  const std::string_view rule = config.recipe.optimizer.type();
  if (rule == "lbfgs" || rule == "prodigy") {
    throw InputError(fmt::format(
        "optimizer: {} finds the size of its steps by itself; keep its learning_rate at 1", rule));
  }
  if (rule == "ftrl") {
    throw InputError(
        "optimizer: ftrl solves for its weights anew at each rate, so a rising rate tells nothing; "
        "sweep optimizer.learning_rate from 0.01 to 1 instead");
  }
  config.recipe.schedule = {};
  config.recipe.momentum_schedule.reset();
  config.recipe.averaging.reset();
  for (ParamSpec& spec : config.recipe.params) {
    spec.schedule.reset();
    spec.frozen = spec.optimizer ? true : spec.frozen;
  }
}

}  // namespace

RateCurve find_rate(NetworkJob job) {
  constexpr std::size_t max_scored_rows = 512;
  constexpr std::size_t max_step_rows = 4096;
  prepare_for_range_test(job.config);
  const Model model = to_device(first_model(job), job.device);
  Stepper stepper(job, model.networks.front().variables, Cluster::alone());
  BatchPredictor predictor(model, *job.data->table, {job.device, stepper.pool()});
  const Rows scored = sample_of_rows(job.data->split.train, max_scored_rows);
  const std::size_t step_rows = std::min(job.rows_per_step(), max_step_rows);

  RateCurve curve;
  Rows order = job.data->split.train;
  for (std::size_t step = 0; step <= decades * steps_per_decade; ++step) {
    const std::size_t batch = step % (order.size() / step_rows);
    if (batch == 0) {
      Random(job.config.own_seed(), "shuffle").fork(step).shuffle(std::span(order));
    }
    const double rate = std::pow(10, static_cast<double>(step) / steps_per_decade - 6);
    stepper.optimizer().set_learning_rate(rate);
    try {
      stepper.step(std::span(order).subspan(batch * step_rows, step_rows));
      stepper.take_losses();
    } catch (const NonFiniteError&) {
      break;
    }
    stepper.estimate_statistics(scored);
    const double loss = value_of(score(predictor, scored), "loss");
    if (!std::isfinite(loss) || (step > 0 && loss > 4 * curve.losses.front())) {
      break;
    }
    curve.rates.push_back(rate);
    curve.losses.push_back(loss);
  }
  curve.suggested = suggest_rate(curve);
  return curve;
}

}  // namespace descent

#include "descent/train/temperature.hpp"

#include <algorithm>
#include <cmath>

#include "descent/kernels/exponential.hpp"
#include "descent/nn/monotone.hpp"

namespace descent {

void TemperatureScan::add(const PredictedBatch& predicted) {
  const Batch& batch = predicted.batch;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (batch.targets(row, 0) == unseen_category) {
      continue;
    }
    const std::span<const float> logits = predicted.raw.row(row);
    const float largest = std::ranges::max(logits);
    const float own = logits[static_cast<std::size_t>(batch.targets(row, 0))];
    auto factor = static_cast<float>(ratio * ratio * ratio);
    for (double& loss : losses_) {
      float sum = 0;
      for (const float logit : logits) {
        sum += kernels::exp_of_negative(factor * (logit - largest));
      }
      loss += batch.weights[row] * (std::log(sum) - factor * (own - largest));
      factor /= static_cast<float>(ratio);
    }
    ++rows_;
  }
}

TemperatureScan::Best TemperatureScan::best() const {
  constexpr double middle = 3;
  // Without a prior around 1, a few rows that are all predicted rightly would ask for certainty.
  auto totals = losses_;
  for (double power = -middle; double& total : totals) {
    total += std::pow(std::log(ratio) * power++, 2);
  }
  // The lowest point of the parabola through the least total and its neighbours.
  const auto least = std::ranges::min_element(totals.begin() + 1, totals.end() - 1);
  const double slope = (least[1] - least[-1]) / 2;
  const double curvature = std::max(least[1] + least[-1] - 2 * *least, 1e-12);
  const double step = std::clamp(-slope / curvature, -1.0, 1.0);
  return {std::pow(ratio, static_cast<double>(least - totals.begin()) + step - middle),
          (*least + slope * step + curvature * step * step / 2) / rows_};
}

void apply_temperature(Model::Network& network, double temperature) {
  for (Variable& variable : network.variables) {
    const bool is_root = nn::MonotoneOutputs::is_output_root(variable.name);
    if (is_root || variable.name.starts_with("output.")) {
      variable.value = variable.value.clone();
      for (float& weight : variable.value.values()) {
        weight /= static_cast<float>(is_root ? std::sqrt(temperature) : temperature);
      }
    }
  }
}

}  // namespace descent

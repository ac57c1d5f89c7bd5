#include "descent/train/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace descent {
namespace {

/// The first two derivatives of the summed log loss, by a factor on the logits.
struct LossSlopes {
  double first = 0;
  double second = 0;

  void add(std::span<const double> logits, double true_logit, double factor, double weight) {
    const double largest = std::ranges::max(logits);
    double total = 0;
    double sum = 0;
    double squares = 0;
    for (const double logit : logits) {
      const double power = std::exp(factor * (logit - largest));
      total += power;
      sum += power * logit;
      squares += power * logit * logit;
    }
    first += weight * (sum / total - true_logit);
    second += weight * (squares / total - sum * sum / total / total);
  }
};

double log_of(double probability) { return std::log(std::max(probability, 1e-15)); }

LossSlopes slopes_at(double factor, const HeldOutPredictions& predictions,
                     std::span<const double> logits, Task task) {
  LossSlopes slopes;
  const std::size_t width = predictions.outputs;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    const double weight = predictions.weights[i / width];
    if (task == Task::multilabel) {
      slopes.add(std::array{0.0, logits[i]}, predictions.truths[i] * logits[i], factor, weight);
    } else if (predictions.truths[i] != 0) {
      slopes.add(logits.subspan(i / width * width, width), logits[i], factor, weight);
    }
  }
  return slopes;
}

}  // namespace

double fit_temperature(const HeldOutPredictions& predictions, Task task) {
  std::vector<double> logits = predictions.members.front();
  for (double& logit : logits) {
    logit = log_of(logit) - (task == Task::multilabel ? log_of(1 - logit) : 0);
  }
  // Without a prior around 1, rows that are all predicted rightly would ask for certainty.
  constexpr double prior = 1;
  double factor = 1;
  for (int iteration = 0; iteration < 30; ++iteration) {
    const LossSlopes slopes = slopes_at(factor, predictions, logits, task);
    const double step = (slopes.first + prior * (factor - 1)) / (slopes.second + prior);
    factor = std::clamp(factor - step, factor / 2, 2 * factor);
    if (std::abs(step) < 1e-4) {
      break;
    }
  }
  return 1 / factor;
}

}  // namespace descent

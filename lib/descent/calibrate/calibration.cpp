#include "descent/calibrate/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/kernels/exponential.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent {
namespace {

/// Without a prior around no change, rows that are all predicted rightly would ask for certainty.
constexpr double prior_strength = 1;

/// The first two derivatives of the summed log loss by one parameter.
struct LossDerivatives {
  double first = 0;
  double second = 0;

  /// `change` is how far the parameter is from its prior.
  double newton_step(double change) const {
    return (first + prior_strength * change) / (second + prior_strength);
  }
};

/// Rows of classes. Each label of a multi-label row is a row of two classes.
struct LogitRows {
  std::size_t width = 0;
  std::vector<double> logits{};
  std::vector<std::size_t> labels{};
  std::vector<double> weights{};
};

double log_of(double probability) { return std::log(std::max(probability, 1e-15)); }

LogitRows logit_rows(const HeldOutPredictions& predictions, Task task,
                     std::span<const double> offsets) {
  const std::size_t outputs = predictions.outputs;
  const bool is_multilabel = task == Task::multilabel;
  LogitRows rows{is_multilabel ? 2 : outputs};
  for (std::size_t i = 0; i < predictions.labels.size(); ++i) {
    if (std::isnan(predictions.labels[i])) {
      continue;
    }
    const double probability = predictions.members.front()[i];
    const bool is_true = predictions.labels[i] != 0;
    if (is_multilabel) {
      rows.logits.push_back(log_of(1 - probability));
    }
    rows.logits.push_back(log_of(probability) + offsets[i % outputs]);
    if (is_multilabel || is_true) {
      rows.labels.push_back(is_multilabel ? static_cast<std::size_t>(is_true) : i % outputs);
      rows.weights.push_back(predictions.row_weights[i / outputs]);
    }
  }
  return rows;
}

/// For softmax(factor * logits + biases): by each bias, and last by the factor.
std::vector<LossDerivatives> derivatives_at(const LogitRows& rows, double factor,
                                            std::span<const double> biases) {
  std::vector<LossDerivatives> derivatives(rows.width + 1);
  std::vector<float> powers(rows.width);
  const double largest_bias = std::ranges::max(biases);
  for (std::size_t row = 0; row < rows.labels.size(); ++row) {
    const auto logits = std::span(rows.logits).subspan(row * rows.width, rows.width);
    const double largest = std::ranges::max(logits);
    const double weight = rows.weights[row];
    kernels::vectorised([&] {
      DESCENT_INDEPENDENT
      for (std::size_t i = 0; i < powers.size(); ++i) {
        powers[i] = kernels::exp_of_negative(
            static_cast<float>(factor * (logits[i] - largest) + biases[i] - largest_bias));
      }
    });
    const double scale = 1 / std::reduce(powers.begin(), powers.end(), 0.0,
                                         [](double one, double other) { return one + other; });
    double mean = 0;
    double square = 0;
    for (std::size_t i = 0; i < rows.width; ++i) {
      const double probability = powers[i] * scale;
      mean += probability * logits[i];
      square += probability * logits[i] * logits[i];
      derivatives[i].first += weight * (probability - (i == rows.labels[row] ? 1 : 0));
      derivatives[i].second += weight * probability * (1 - probability);
    }
    derivatives.back().first += weight * (mean - logits[rows.labels[row]]);
    derivatives.back().second += weight * (square - mean * mean);
  }
  return derivatives;
}

}  // namespace

HeadParameters calibrate(const HeldOutPredictions& predictions, const Encoder& encoder,
                         bool fits_biases) {
  // A class's weight multiplies its odds (Elkan, 2001).
  const std::vector<double>& class_weights = encoder.weights().classes;
  std::vector<double> offsets(predictions.outputs);
  std::ranges::transform(class_weights, offsets.begin(),
                         [](double weight) { return weight > 0 ? -std::log(weight) : 0; });
  const LogitRows rows = logit_rows(predictions, encoder.task(), offsets);
  double factor = 1;
  std::vector<double> biases(rows.width);
  double largest_step = HUGE_VAL;
  for (int round = 0; round < 100 && largest_step > 1e-3; ++round) {
    const double step = derivatives_at(rows, factor, biases).back().newton_step(factor - 1);
    factor = std::clamp(factor - step, factor / 2, 2 * factor);
    largest_step = std::abs(step);
    const auto derivatives =
        fits_biases ? derivatives_at(rows, factor, biases) : std::vector<LossDerivatives>();
    for (std::size_t i = 0; i + 1 < derivatives.size(); ++i) {
      // All move at once, so each goes half of the way.
      const double own = std::clamp(derivatives[i].newton_step(biases[i]) / 2, -1.0, 1.0);
      biases[i] -= own;
      largest_step = std::max(largest_step, std::abs(own) / 4);
    }
  }
  HeadParameters head{.temperature = 1 / factor, .class_weights = class_weights};
  for (std::size_t i = 0; fits_biases && i < biases.size(); ++i) {
    head.biases.push_back(biases[i] + factor * offsets[i]);
  }
  return head;
}

}  // namespace descent

#pragma once

#include <cmath>

#include "descent/nn/loss.hpp"

// With several outputs, all but cross-entropy take the mean over them, as PyTorch does.
namespace descent::loss {

/// Stands for the task's usual loss until the task is known.
struct Auto {
  static constexpr std::string_view type = "auto";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows);
  static LossForm form() { return {Task::automatic}; }
};

/// -sum(q * log(softmax(z))), where q puts `label_smoothing` evenly on all classes and the rest on
/// the true one.
struct CrossEntropy {
  static constexpr std::string_view type = "cross_entropy";
  double label_smoothing = 0;

  void declare(Options& options);
  void evaluate(const LossRows& rows) const;
  static LossForm form() { return {Task::classification}; }
};

/// -y * log(sigmoid(z)) - (1 - y) * log(1 - sigmoid(z)).
struct BinaryCrossEntropy {
  static constexpr std::string_view type = "binary_cross_entropy";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows);
  static LossForm form() { return {Task::multilabel}; }
};

/// (z - y)^2.
struct Squared {
  static constexpr std::string_view type = "squared";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows);
};

/// |z - y|.
struct Absolute {
  static constexpr std::string_view type = "absolute";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows);
};

/// e^2 / 2 while the error e is within delta, and delta * (|e| - delta / 2) beyond.
struct Huber {
  static constexpr std::string_view type = "huber";
  double delta = 1;

  void declare(Options& options);
  void evaluate(const LossRows& rows) const;
};

/// The unit deviance of a Tweedie distribution, for 1 <= power < 2. With the mean m:
/// 2 (y^(2-p) / ((1-p)(2-p)) - y m^(1-p) / (1-p) + m^(2-p) / (2-p)), and at p = 1 its limit,
/// 2 (y log(y / m) - y + m).
DESCENT_HOST_DEVICE inline double tweedie_deviance(double y, double mean, double power) {
  if (power == 1) {
    return 2 * ((y == 0 ? 0 : y * std::log(y / mean)) - y + mean);
  }
  const double low = 1 - power;
  const double high = 2 - power;
  return 2 * (std::pow(y, high) / (low * high) + std::pow(mean, low) * (mean / high - y / low));
}

/// That deviance, for the mean exp(z).
struct Tweedie {
  static constexpr std::string_view type = "tweedie";
  double power = 1.5;

  void declare(Options& options);
  void evaluate(const LossRows& rows) const;
  LossForm form() const { return {.link = Link::log, .deviance_power = power}; }
};

struct Poisson {
  static constexpr std::string_view type = "poisson";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows) { Tweedie{1}.evaluate(rows); }
  static LossForm form() { return Tweedie{1}.form(); }
};

constexpr double pinball(double y, double estimate, double level) {
  return (y - estimate) * (y > estimate ? level : level - 1);
}

/// The pinball loss of one target, with an output for each quantile.
struct Quantile {
  static constexpr std::string_view type = "quantile";
  std::vector<double> quantiles{0.1, 0.5, 0.9};

  void declare(Options& options);
  void evaluate(const LossRows& rows) const;
  LossForm form() const { return {.quantiles = quantiles}; }
};

}  // namespace descent::loss

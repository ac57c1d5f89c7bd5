#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/options.hpp"

namespace descent {

enum class DecisionMetric : std::uint8_t { f1, balanced_accuracy, accuracy };
std::vector<std::string> choice_names(DecisionMetric);

/// What one wrong decision of each kind costs. Only their ratio matters to the threshold.
struct DecisionCosts {
  double false_positive = 1;
  double false_negative = 1;

  void declare(Options& options);
};

/// The `decision` section of a config. Exactly one of its options is set.
struct Decision {
  std::optional<double> threshold;
  std::optional<double> min_recall;
  std::optional<double> min_precision;
  std::optional<DecisionMetric> maximize;
  std::optional<DecisionCosts> costs;

  void declare(Options& options);
};

}  // namespace descent

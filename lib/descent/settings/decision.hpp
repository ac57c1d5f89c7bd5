#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/options.hpp"

namespace descent {

enum class DecisionMetric : std::uint8_t { f1, balanced_accuracy, accuracy };
std::vector<std::string> choice_names(DecisionMetric);

/// The `decision` section of a config. One of these is set.
struct Decision {
  std::optional<double> threshold;
  std::optional<double> min_recall;
  std::optional<double> min_precision;
  std::optional<DecisionMetric> maximize;

  void declare(Options& options);
};

}  // namespace descent

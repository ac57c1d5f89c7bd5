#pragma once

#include <optional>

#include "descent/core/options.hpp"

namespace descent {

class OutputHead;
struct HeldOutPredictions;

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

struct Thresholds {
  /// As HeadParameters has them. Where the goal cannot be reached, it is the nearest.
  std::vector<double> values;
  /// Why not, if so.
  std::string fault;
  /// The first class or label with too few held-out rows for a sound threshold, if any.
  std::string doubt{};
};

/// On the one member's predictions, as the head calibrates them.
Thresholds choose_thresholds(const Decision& decision, const OutputHead& head,
                             const HeldOutPredictions& predictions);

}  // namespace descent

#pragma once

#include <optional>

#include "descent/settings/decision.hpp"

namespace descent {

class OutputHead;
struct HeldOutPredictions;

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

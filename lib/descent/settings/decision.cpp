#include "descent/settings/decision.hpp"

#include <algorithm>
#include <array>

namespace descent {

std::vector<std::string> choice_names(DecisionMetric) {
  return {"f1", "balanced_accuracy", "accuracy"};
}

void Decision::declare(Options& options) {
  options.add("threshold", threshold, "The probability to exceed.").at_least(0).at_most(1).sparse();
  options.add("min_recall", min_recall, "The highest threshold with this recall.")
      .above(0)
      .at_most(1)
      .sparse();
  options.add("min_precision", min_precision, "The lowest threshold with this precision.")
      .above(0)
      .at_most(1)
      .sparse();
  options.add("maximize", maximize, "The threshold at which this metric is best.").sparse();
  options.check(
      "threshold",
      [this] {
        return std::ranges::count(std::array{!threshold, !min_recall, !min_precision, !maximize},
                                  false) == 1;
      },
      "give exactly one of `threshold`, `min_recall`, `min_precision` and `maximize`; `--set "
      "decision=none` first drops an earlier one");
}

}  // namespace descent

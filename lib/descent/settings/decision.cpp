#include "descent/settings/decision.hpp"

#include <algorithm>
#include <array>

namespace descent {

std::vector<std::string> choice_names(DecisionMetric) {
  return {"f1", "balanced_accuracy", "accuracy"};
}

void DecisionCosts::declare(Options& options) {
  options.add("false_positive", false_positive, "The cost of a false alarm.")
      .above(0)
      .at_most(1e15);
  options.add("false_negative", false_negative, "The cost of a missed positive row.")
      .above(0)
      .at_most(1e15);
}

void Decision::declare(Options& options) {
  options.add("threshold", threshold, "The probability to exceed.").at_least(0).at_most(1).sparse();
  options.add("min_recall", min_recall, "Choose the highest threshold that reaches this recall.")
      .above(0)
      .at_most(1)
      .sparse();
  options
      .add("min_precision", min_precision,
           "Choose the lowest threshold that reaches this precision.")
      .above(0)
      .at_most(1)
      .sparse();
  options.add("maximize", maximize, "The threshold at which this metric is best.").sparse();
  options.add("costs", costs, "The threshold with the lowest expected cost.").sparse();
  options.check(
      "threshold",
      [this] {
        return std::ranges::count(
                   std::array{!threshold, !min_recall, !min_precision, !maximize, !costs}, false) ==
               1;
      },
      "give exactly one of `threshold`, `min_recall`, `min_precision`, `maximize` and `costs`; "
      "`--set decision=none` first drops an earlier one");
}

}  // namespace descent

#pragma once

#include <string>
#include <vector>

#include "descent/train/training_summary.hpp"

namespace descent {

/// Of a member or of a fold.
struct PartSummary : TrainingSummary {
  /// Its place among the plan's members or folds, from 0.
  std::size_t index = 0;
  double weight = 1;
  /// Within the run's; empty for a member that has several networks.
  std::string folder{};
};

/// How a fit ended.
struct Summary : TrainingSummary {
  /// Whether the model was then trained again on all rows, for `best_epoch` epochs.
  bool refitted = false;
  /// Those that were begun.
  std::vector<PartSummary> members{};
  /// Empty unless the fit is a cross-validation.
  std::vector<PartSummary> folds{};
  /// If the model is a student, these are its teacher's metrics. Otherwise there are none.
  Metrics teacher_metrics{};
  /// See `OutputHead::describe_thresholds`.
  Value threshold{};

  bool is_distilled() const { return !teacher_metrics.empty(); }
  /// Whether the saved model has trained on the validation rows too. The validation metrics are
  /// then those of its counterparts that have not.
  bool has_trained_on_all_rows() const { return refitted || (is_distilled() && !folds.empty()); }
};

inline std::vector<Metrics> metrics_of(const std::vector<PartSummary>& parts) {
  std::vector<Metrics> each;
  each.reserve(parts.size());
  for (const PartSummary& part : parts) {
    each.push_back(part.metrics);
  }
  return each;
}

}  // namespace descent

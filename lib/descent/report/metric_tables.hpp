#pragma once

#include "descent/model/tallies.hpp"
#include "descent/report/text_table.hpp"
#include "descent/train/summary.hpp"

namespace descent {

/// A row for each metric, and a column for each of the parts that it was measured on.
TextTable metrics_table(const Metrics& metrics);

/// The same for a run, and for a cross-validation also the mean and the spread of the folds' own.
TextTable metrics_table(const Summary& summary, bool has_folds);

/// "that of epoch 12", "the ensemble of 5 folds", ...
std::string describe_model(const Summary& summary, bool has_folds);

/// A row for each fold, with its main metrics.
TextTable member_table(const std::vector<Summary>& folds, bool has_folds, Task task);

TextTable confusion_table(const ConfusionMatrix& confusion,
                          const std::vector<std::string>& classes);

}  // namespace descent

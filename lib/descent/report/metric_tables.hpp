#pragma once

#include "descent/fit/summary.hpp"
#include "descent/model/metrics/accumulators.hpp"
#include "descent/report/text_table.hpp"

namespace descent {

/// A row for each metric, and a column for each of the parts that it was measured on. The
/// baseline of the first of those comes last.
TextTable metrics_table(const Metrics& metrics, const Metrics& baseline);

/// The same for a run, and for a cross-validation also the mean and the spread of the folds' own.
/// Here and below, `saved` is the content of a summary.json.
TextTable metrics_table(const Value& saved);

/// "that of epoch 12", "the ensemble of 5 folds", ...
std::string describe_model(const Value& saved);

/// "0.2031", or for labels "red 0.31, tall 0.52".
std::string format_threshold(const Value& threshold);

/// Whether the run's members are those of `ensemble.members`, each with settings of its own.
bool lists_members(const Value& saved);

/// A row for each of the "folds" or the "members", with its main metrics.
TextTable member_table(const Value& saved, std::string_view key);

TextTable confusion_table(const ConfusionMatrix& confusion,
                          const std::vector<std::string>& classes);

}  // namespace descent

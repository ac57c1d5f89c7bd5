#pragma once

#include "descent/model/metrics/metrics.hpp"

namespace descent {

enum class Status : std::uint8_t { completed, diverged, interrupted };
std::vector<std::string> choice_names(Status);

/// How a fit ended.
struct Summary {
  Status status = Status::completed;
  /// Why it diverged; or, if it is completed, why the goal of `decision` is out of reach.
  std::string message{};
  bool stopped_early = false;
  /// Whether the model was then trained again on all rows, for `best_epoch` epochs.
  bool refitted = false;
  std::int64_t epochs = 0;
  std::int64_t steps = 0;
  /// 0 if there is no model.
  std::int64_t best_epoch = 0;
  Metrics metrics{};
  double seconds = 0;
  /// Those of `ensemble.members` that were begun; without that, the networks if there are several.
  std::vector<Summary> members{};
  std::vector<Summary> folds{};
  /// Whether `train.time_limit` or `train.max_steps` ended any training.
  bool was_cut_short = false;

  // Of a member or a fold.
  double weight = 1;
  /// Within the run's; empty for a member that has several networks.
  std::string folder{};
};

std::vector<Metrics> metrics_of(const std::vector<Summary>& summaries);

}  // namespace descent

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "descent/model/metrics/metrics.hpp"

namespace descent {

enum class Status : std::uint8_t { completed, diverged, interrupted };
std::vector<std::string> choice_names(Status);

/// How the training of a network ended, or that of several networks together.
struct TrainingSummary {
  Status status = Status::completed;
  /// Why it diverged; or, if it is completed, why the goal of `decision` is out of reach.
  std::string message{};
  bool stopped_early = false;
  std::int64_t epochs = 0;
  std::int64_t steps = 0;
  /// 0 if there is no model.
  std::int64_t best_epoch = 0;
  Metrics metrics{};
  double seconds = 0;
  /// Whether `train.time_limit` or `train.max_steps` ended any training.
  bool was_cut_short = false;
  /// Whether it stopped early because further steps would change nothing.
  bool converged = false;
  /// What its logits were divided by, if it was stopped by its calibrated loss.
  double temperature = 1;
};

/// Of networks that together make one model. It has their largest counts, their median best epoch,
/// their mean training loss and the geometric mean of their temperatures. If any diverged, it is
/// that of the first such network.
TrainingSummary merge_summaries(const std::vector<TrainingSummary>& parts);

}  // namespace descent

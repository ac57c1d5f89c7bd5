#pragma once

#include "descent/model/metrics.hpp"

namespace descent {

enum class Status : std::uint8_t { completed, diverged, interrupted };
std::vector<std::string> choice_names(Status);

/// How a fit ended.
struct Summary {
  Status status = Status::completed;
  /// Why it diverged.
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
  /// If it had several members, each one's that has run.
  std::vector<Summary> members{};

  /// Each of those members' metrics; empty unless there is a model.
  std::vector<Metrics> member_metrics() const;
};

}  // namespace descent

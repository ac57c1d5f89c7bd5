#pragma once

#include "descent/train/plan.hpp"
#include "descent/train/progress.hpp"

namespace descent {

enum class Status : std::uint8_t { completed, diverged, interrupted };
std::vector<std::string> choice_names(Status);

/// How a run ended.
struct Summary {
  Status status = Status::completed;
  /// Why it diverged.
  std::string message{};
  bool stopped_early = false;
  std::int64_t epochs = 0;
  std::int64_t steps = 0;
  /// 0 if no model was saved.
  std::int64_t best_epoch = 0;
  /// The saved model's.
  Metrics metrics{};
  double seconds = 0;
  std::filesystem::path folder{};
  /// Of a cross-validation, each fold's that has run.
  std::vector<Summary> folds{};

  /// Each fold's metrics; empty unless there is an ensemble.
  std::vector<Metrics> fold_metrics() const;
};

/// The content of summary.json.
Value summary_to_value(const Summary& summary, const Dataset& data);
Summary summary_from_value(const Value& value);

}  // namespace descent

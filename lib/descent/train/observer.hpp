#pragma once

#include "descent/train/run_folder.hpp"
#include "descent/train/summary.hpp"
#include "descent/train/trainer.hpp"

namespace descent {

/// A run as its observers see it.
struct RunView {
  const Plan& plan;
  const Trainer& trainer;
  const RunFolder& folder;
};

/// A cross-validation as its observers see it.
struct FoldsView {
  const Plan& plan;
  const RunFolder& folder;
  /// The mean over the folds, for the epochs that all are through with.
  const std::vector<EpochRow>& history;
  /// Of all folds together, unless some stop early.
  std::int64_t steps_left = 0;
};

/// Is told how a run goes. Progress lines, plots and pages are observers; the run prints nothing.
class Observer {
 public:
  virtual ~Observer() = default;

  /// After a resume, the trainer already has a history.
  virtual void on_start(const RunView&) {}
  /// Must be quick, and should allocate nothing.
  virtual void on_step(const RunView&, const StepResult&) {}
  virtual void on_epoch(const RunView&, const EpochRow&) {}
  /// Just before one is saved, so that what is saved here is never behind it.
  virtual void on_checkpoint(const RunView&) {}
  /// However the run ended, unless by an error.
  virtual void on_end(const RunView&, const Summary&) {}

  /// A cross-validation tells these instead, one at a time but from any thread. Each of its folds
  /// is a run with an observer of its own.
  virtual void on_folds_start(const FoldsView&) {}
  virtual void on_folds_step(const FoldsView&, const StepResult&) {}
  virtual void on_folds_epoch(const FoldsView&, const EpochRow&) {}
  /// The ensemble is null if none was saved.
  virtual void on_folds_end(const FoldsView&, const Summary&, const Model* /*ensemble*/) {}
};

}  // namespace descent

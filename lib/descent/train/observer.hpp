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
};

}  // namespace descent

#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "descent/calibrate/held_out.hpp"
#include "descent/core/log.hpp"
#include "descent/fit/summary.hpp"
#include "descent/train/progress.hpp"

namespace descent {

struct Plan;
class Trainer;

/// A fit under way.
struct FitView {
  const Plan& plan;
  /// Of several folds the mean of the first member's, for the epochs that all are through with.
  const std::vector<EpochRow>& history;
  /// Of all networks together, unless some stop early.
  std::int64_t steps_left = 0;
  /// Null if the fit has several networks.
  Trainer* trainer = nullptr;
};

struct FitResult {
  Summary summary;
  std::vector<EpochRow> history{};
  /// Absent if training diverged or was stopped before any epoch was of use.
  std::optional<Model> model{};
  /// What the validation metrics are of. Empty if there is no model.
  std::vector<HeldOut> held_out{};
  /// For each network, the steps that it took; 0 if it was not begun. Those of the refits follow.
  std::vector<std::int64_t> steps_taken{};
};

/// Hears how a fit goes, and may stop it. Run folders, checkpoints, progress lines and signals are
/// observers; a fit itself touches no disk and prints nothing. Calls come from any thread, but
/// one at a time.
class Observer : public Log {
 public:
  void info(const std::string&) override {}
  void warn(const std::string&) override {}

  /// Comes before any message but those of planning. It may restore the view's trainer to an
  /// earlier state.
  virtual void on_start(const FitView&) {}
  /// Asked before each step of any of the fit's networks. True ends the fit as `interrupted`.
  virtual bool should_stop(const Progress&) { return false; }
  /// A GPU takes many steps before `on_step` hears of the first. True has it halt after this one,
  /// so that `on_step` finds the trainer's tensors as this step left them.
  virtual bool reads_tensors_after(std::int64_t /*step*/) const { return false; }
  /// Must be quick, and should allocate nothing.
  virtual void on_step(const FitView&, const StepResult&) {}
  virtual void on_epoch(const FitView&, const EpochRow&) {}
  /// After a network's last step, unless it diverged.
  virtual void on_trained(const FitView&) {}
  /// However the fit ended, unless by an error.
  virtual void on_end(const Plan&, const FitResult&) {}

  /// Each of several networks is shown as a plain run of its own, and so is a refit. They may run
  /// side by side, and are followed by what this returns, if anything. `name` is a folder, such as
  /// `folds/2` or `refit`.
  virtual std::unique_ptr<Observer> observe_part(const std::string& /*name*/) { return nullptr; }
};

/// Stops a fit once a condition holds.
class StopWhen final : public Observer {
 public:
  explicit StopWhen(std::function<bool(const Progress&)> condition)
      : condition_(std::move(condition)) {}

  bool should_stop(const Progress& progress) override { return condition_(progress); }

 private:
  std::function<bool(const Progress&)> condition_;
};

}  // namespace descent

#pragma once

#include <memory>

#include "descent/report/event_file.hpp"
#include "descent/report/loss_plotter.hpp"
#include "descent/report/step_trace.hpp"
#include "descent/report/tensor_probe.hpp"
#include "descent/train/observer.hpp"

namespace descent {

/// Everything that a run draws: loss.svg, TensorBoard's events, diagnostics.json and report.html.
/// It follows one run at a time.
class RunReporter final : public Observer {
 public:
  /// A sweep's trials write no page of their own.
  explicit RunReporter(bool writes_page) : writes_page_(writes_page) {}

  void on_start(const RunView& run) override;
  void on_step(const RunView& run, const StepResult& step) override;
  void on_epoch(const RunView& run, const EpochRow& row) override;
  void on_checkpoint(const RunView& run) override;
  void on_end(const RunView& run, const Summary& summary) override;

  void on_folds_start(const FoldsView& folds) override;
  void on_folds_epoch(const FoldsView& folds, const EpochRow& row) override;
  void on_folds_end(const FoldsView& folds, const Summary& summary, const Model* ensemble) override;

 private:
  /// What is kept from a run's start to its end.
  struct Recording {
    explicit Recording(const RunView& run);
    void take_up(const RunView& run);
    Value to_value(const RunView& run) const;

    EventFile events;
    StepTrace trace;
    TensorProbe probe;
  };

  /// Completes the diagnostics, and writes them and the page.
  void conclude(const Plan& plan, const RunFolder& folder, const Summary& summary,
                Value diagnostics) const;

  bool writes_page_;
  LossPlotter plotter_;
  std::unique_ptr<Recording> recording_;
  std::unique_ptr<EventFile> mean_events_;
};

}  // namespace descent

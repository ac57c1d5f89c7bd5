#pragma once

#include "descent/report/loss_plotter.hpp"

namespace descent {

/// Everything that a run draws: loss.svg, TensorBoard's events, diagnostics.json and report.html.
class RunReporter final : public Observer {
 public:
  /// A sweep's trials write no page of their own.
  explicit RunReporter(bool writes_page) : writes_page_(writes_page) {}

  void on_epoch(const RunView& run, const EpochRow& row) override { plotter_.on_epoch(run, row); }
  void on_end(const RunView& run, const Summary& summary) override {
    plotter_.on_end(run, summary);
  }
  bool writes_page() const { return writes_page_; }

 private:
  bool writes_page_;
  LossPlotter plotter_;
};

}  // namespace descent

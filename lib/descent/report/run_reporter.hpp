#pragma once

#include <chrono>
#include <memory>

#include "descent/report/event_file.hpp"
#include "descent/report/step_trace.hpp"
#include "descent/report/tensor_probe.hpp"
#include "descent/run/run_recorder.hpp"

namespace descent {

/// Everything that a run draws: loss.svg, TensorBoard's events, diagnostics.json and report.html.
class RunReporter final : public Reporter {
 public:
  /// A sweep's trials write no page of their own.
  RunReporter(std::filesystem::path folder, bool writes_page)
      : folder_(std::move(folder)), writes_page_(writes_page) {}

  void on_start(const FitView& fit) override;
  bool reads_tensors_after(std::int64_t step) const override {
    return recording_ && (recording_->probe.samples(step) || recording_->probe.samples(step + 1));
  }
  void on_step(const FitView& fit, const StepResult& step) override;
  void on_epoch(const FitView& fit, const EpochRow& row) override;
  void on_checkpoint() override;
  void on_end(const Plan& plan, const FitResult& result) override;

 private:
  /// The steps of one network.
  struct Recording {
    std::size_t shares;
    TensorProbe probe;
    StepTrace trace{};
  };

  void start_recording(const Trainer& trainer);
  Value recorded() const;
  void draw_losses(const Plan& plan, const std::vector<EpochRow>& history, std::int64_t best_epoch);

  std::filesystem::path folder_;
  bool writes_page_;
  std::optional<EventFile> events_;
  std::optional<Recording> recording_;
  std::chrono::steady_clock::time_point drawn_at_ = std::chrono::steady_clock::now();
};

}  // namespace descent

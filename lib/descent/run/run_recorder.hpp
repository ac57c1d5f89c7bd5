#pragma once

#include "descent/fit/observer.hpp"
#include "descent/run/checkpointer.hpp"
#include "descent/run/metrics_file.hpp"
#include "descent/run/run_log.hpp"

namespace descent {

/// Adds plots and pages to one run folder.
class Reporter : public Observer {
 public:
  /// Just before one is saved, so that what is saved here is never behind it.
  virtual void on_checkpoint() {}
};

/// Called from any thread, as a run may have many folders.
using ReporterFactory = std::function<std::unique_ptr<Reporter>(const std::filesystem::path&)>;

/// Keeps a run folder up to date with a fit, and has the fit go on from the folder's checkpoint.
/// Each part of the fit gets a folder inside it.
class RunRecorder final : public Observer {
 public:
  struct Settings {
    ReporterFactory make_reporter;
    Sync sync;
    Cluster* cluster;
  };

  /// `earlier` is what was logged before there was a folder.
  RunRecorder(RunFolder folder, Settings settings, MemoryLog earlier = {});

  void info(const std::string& message) override { log_->info(message); }
  void warn(const std::string& message) override { log_->warn(message); }
  void on_start(const FitView& fit) override;
  bool reads_tensors_after(std::int64_t step) const override;
  void on_step(const FitView& fit, const StepResult& step) override;
  void on_epoch(const FitView& fit, const EpochRow& row) override;
  void on_trained(const FitView& fit) override;
  void on_end(const Plan& plan, const FitResult& result) override;
  std::unique_ptr<Observer> observe_part(const std::string& name) override;

 private:
  void save_checkpoint_if_due(const FitView& fit);

  RunFolder folder_;
  Settings settings_;
  bool is_part_ = false;
  bool had_refit_ = std::filesystem::exists(folder_ / "refit/summary.json") ||
                    std::filesystem::exists(folder_ / "refits");
  MemoryLog earlier_;
  /// The files wait for the start, since config.yaml must come first.
  std::optional<RunLog> log_;
  std::unique_ptr<Reporter> reporter_;
  std::optional<MetricsFile> metrics_;
  std::optional<Checkpointer> checkpointer_;
};

}  // namespace descent

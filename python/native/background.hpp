#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <functional>
#include <mutex>

#include "descent/fit/observer.hpp"

namespace descent::python {

/// Issues the warnings among the lines as Python's. It needs the GIL.
void issue_warnings(const MemoryLog& log);

/// Runs a fit on a thread of its own, while the caller's thread answers Ctrl-C and shows progress.
class Background final : public Observer {
 public:
  /// `show` is None, or takes the share of the steps that are done and the latest losses.
  explicit Background(pybind11::object show) : show_(std::move(show)) {}

  /// If Python raises an exception meanwhile, the fit is stopped and that is thrown.
  void run(const std::function<void()>& work);

  void warn(const std::string& message) override;
  bool should_stop(const Progress&) override { return is_stopped_; }
  void on_step(const FitView& fit, const StepResult& step) override;
  void on_epoch(const FitView& fit, const EpochRow& row) override;

 private:
  void report();

  pybind11::object show_;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<double> share_done_ = 0;
  std::mutex mutex_;
  MemoryLog warnings_;
  std::string losses_;
};

}  // namespace descent::python

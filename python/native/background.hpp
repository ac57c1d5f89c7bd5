#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "descent/fit/observer.hpp"

namespace descent::python {

/// Issues the warnings among the lines as Python's. It needs the GIL.
void issue_warnings(const MemoryLog& log);

/// The message with the package's parameters in the place of the command's flags.
std::string in_python_terms(std::string message);

/// Python's functions that follow a job. Each may be None.
struct Callbacks {
  /// Takes the share of the steps that are done, and the latest losses.
  pybind11::object show = pybind11::none();
  /// Takes an epoch's row as a dict. A true result stops the fit.
  pybind11::object on_epoch = pybind11::none();
};

/// Runs work on a thread of its own, while the caller's thread answers Ctrl-C and calls Python.
class Background final : public Observer {
 public:
  /// If Python raises an exception meanwhile, the work is asked to stop and that is thrown. Work
  /// that does not stop at once is left to end by itself, so it must own all that it uses.
  template <class Work>
  static auto run(Work work, const Callbacks& callbacks = {}) {
    using Result = std::invoke_result_t<Work, Background&>;
    const auto result = std::make_shared<std::optional<Result>>();
    run_erased([=, own = std::move(work)](Background& self) { result->emplace(own(self)); },
               callbacks);
    return std::move(**result);
  }

  /// Waits for the work that was left behind. The interpreter must not end before that has.
  static void wait_for_abandoned();

  void warn(const std::string& message) override;
  bool should_stop(const Progress&) override { return is_stopped_; }
  void on_step(const FitView& fit, const StepResult& step) override;
  void on_epoch(const FitView& fit, const EpochRow& row) override;

 private:
  static void run_erased(std::function<void(Background&)> work, const Callbacks& callbacks);
  /// Returns whether the work has ended.
  bool wait(std::chrono::milliseconds longest);
  void report(const Callbacks& callbacks);
  void stop();

  std::atomic<bool> is_stopped_ = false;
  std::atomic<double> share_done_ = 0;
  bool reports_epochs_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  MemoryLog warnings_;
  std::string losses_;
  /// The fit waits while Python has not yet seen this.
  std::optional<EpochRow> epoch_;
};

}  // namespace descent::python

#include "background.hpp"

#include <future>
#include <utility>

#include "descent/fit/plan.hpp"

namespace descent::python {

void issue_warnings(const MemoryLog& log) {
  for (const auto& [is_warning, message] : log.lines()) {
    if (is_warning && PyErr_WarnEx(PyExc_UserWarning, message.c_str(), 3) != 0) {
      throw pybind11::error_already_set();
    }
  }
}

void Background::run(const std::function<void()>& work) {
  std::future<void> done = std::async(std::launch::async, work);
  const auto has_ended = [&] {
    const pybind11::gil_scoped_release others_may_run;
    return done.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
  };
  try {
    for (bool is_over = false; !is_over;) {
      is_over = has_ended();
      if (PyErr_CheckSignals() != 0) {
        throw pybind11::error_already_set();
      }
      report();
    }
  } catch (...) {
    is_stopped_ = true;
    const pybind11::gil_scoped_release others_may_run;
    done.wait();
    throw;
  }
  done.get();
}

void Background::report() {
  std::unique_lock lock(mutex_);
  const MemoryLog warnings = std::exchange(warnings_, {});
  const std::string losses = losses_;
  lock.unlock();
  issue_warnings(warnings);
  if (!show_.is_none()) {
    show_(share_done_.load(), losses);
  }
}

void Background::warn(const std::string& message) {
  const std::lock_guard lock(mutex_);
  warnings_.warn(message);
}

void Background::on_step(const FitView& fit, const StepResult&) {
  const double by_steps =
      static_cast<double>(fit.steps_left) / static_cast<double>(fit.plan.total_steps());
  const std::optional<double> limit = fit.plan.config.train.time_limit;
  share_done_ = 1 - std::min(by_steps, limit ? fit.plan.seconds_left() / *limit : 1);
}

void Background::on_epoch(const FitView&, const EpochRow& row) {
  Metrics losses = row.metrics;
  losses.resize(std::min<std::size_t>(losses.size(), 2));
  const std::lock_guard lock(mutex_);
  losses_ = format_metrics(losses);
}

}  // namespace descent::python

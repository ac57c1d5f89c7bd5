#include "background.hpp"

#include <array>
#include <cctype>
#include <thread>

#include "descent/fit/plan.hpp"

namespace descent::python {
namespace {

using namespace std::chrono_literals;

/// The GIL guards it.
std::vector<std::shared_ptr<Background>>& abandoned_jobs() {
  static std::vector<std::shared_ptr<Background>> jobs;
  return jobs;
}

void raise_any_signal() {
  if (PyErr_CheckSignals() != 0) {
    throw pybind11::error_already_set();
  }
}

pybind11::dict dict_of(const EpochRow& row) {
  pybind11::dict fields;
  fields["epoch"] = row.epoch;
  fields["step"] = row.step;
  fields["learning_rate"] = row.learning_rate;
  for (const auto& [name, value] : row.metrics) {
    fields[name.c_str()] = value;
  }
  return fields;
}

}  // namespace

std::string in_python_terms(std::string message) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> terms{{
      {"--allow-drift", "allow_drift=True"},
      {"--resume", "resume=True"},
      {"--overwrite", "overwrite=True"},
      {"--out", "`out`"},
      {"--dry-run", "summary_[\"columns\"]"},
      {"pass --set ", "set "},
      {"in --set", "in a dict"},
      {"--set ", ""},
      {"--set", "`set`"},
  }};
  for (const auto& [flag, parameter] : terms) {
    for (auto at = message.find(flag); at != std::string::npos; at = message.find(flag, at)) {
      // A user's own text, such as a column `x--outer`, stays as it is.
      const std::size_t end = at + flag.size();
      const bool is_word =
          (at == 0 || message[at - 1] == ' ' || message[at - 1] == '(') &&
          (flag.ends_with(' ') || std::isalnum(static_cast<unsigned char>(message[end])) == 0);
      if (is_word) {
        message.replace(at, flag.size(), parameter);
      } else {
        at = end;
      }
    }
  }
  return message;
}

void issue_warnings(const MemoryLog& log) {
  for (const auto& [is_warning, message] : log.lines()) {
    if (is_warning && PyErr_WarnEx(PyExc_UserWarning, in_python_terms(message).c_str(), 3) != 0) {
      throw pybind11::error_already_set();
    }
  }
}

void Background::run_erased(std::function<void(Background&)> work, const Callbacks& callbacks) {
  const auto job = std::make_shared<Background>();
  job->reports_epochs_ = !callbacks.on_epoch.is_none();
  std::thread([job, own = std::move(work)]() mutable {
    try {
      std::exchange(own, {})(*job);
    } catch (...) {
      job->failure_ = std::current_exception();
    }
    const std::lock_guard lock(job->mutex_);
    job->has_ended_ = true;
    job->changed_.notify_all();
  }).detach();
  try {
    for (bool has_ended = false; !has_ended;) {
      has_ended = job->wait(100ms);
      raise_any_signal();
      job->report(callbacks);
    }
  } catch (...) {
    job->stop();
    if (!job->wait(500ms)) {
      abandoned_jobs().push_back(job);
    }
    throw;
  }
  if (job->failure_) {
    std::rethrow_exception(job->failure_);
  }
}

void Background::wait_for_abandoned() {
  while (!abandoned_jobs().empty()) {
    if (const auto job = abandoned_jobs().back(); job->wait(100ms)) {
      std::erase(abandoned_jobs(), job);
    }
    raise_any_signal();
  }
}

bool Background::wait(std::chrono::milliseconds longest) {
  const pybind11::gil_scoped_release others_may_run;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, longest, [&] { return has_ended_ || epoch_; });
  return has_ended_;
}

void Background::stop() {
  const std::lock_guard lock(mutex_);
  is_stopped_ = true;
  epoch_.reset();
  changed_.notify_all();
}

void Background::report(const Callbacks& callbacks) {
  std::unique_lock lock(mutex_);
  const MemoryLog warnings = std::exchange(warnings_, {});
  const std::string losses = losses_;
  const std::optional<EpochRow> epoch = epoch_;
  lock.unlock();
  issue_warnings(warnings);
  if (!callbacks.show.is_none()) {
    callbacks.show(share_done_.load(), losses);
  }
  if (epoch) {
    is_stopped_ = pybind11::bool_(callbacks.on_epoch(dict_of(*epoch)));
    lock.lock();
    epoch_.reset();
    changed_.notify_all();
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
  std::unique_lock lock(mutex_);
  losses_ = format_metrics(losses);
  if (reports_epochs_ && !is_stopped_) {
    epoch_ = row;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !epoch_; });
  }
}

}  // namespace descent::python

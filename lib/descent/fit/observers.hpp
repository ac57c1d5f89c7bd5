#pragma once

#include <algorithm>

#include "descent/fit/observer.hpp"

namespace descent {

/// Several observers as one. They are notified in the order of their adding.
class Observers final : public Observer {
 public:
  /// It must outlive this.
  void add(Observer& observer) { all_.push_back(&observer); }
  /// Does nothing for null.
  void add(std::unique_ptr<Observer> observer) {
    if (observer) {
      add(*owned_.emplace_back(std::move(observer)));
    }
  }

  void info(const std::string& message) override { notify(&Observer::info, message); }
  void warn(const std::string& message) override { notify(&Observer::warn, message); }
  void on_start(const FitView& fit) override { notify(&Observer::on_start, fit); }
  void on_step(const FitView& fit, const StepResult& step) override {
    notify(&Observer::on_step, fit, step);
  }
  void on_epoch(const FitView& fit, const EpochRow& row) override {
    notify(&Observer::on_epoch, fit, row);
  }
  void on_trained(const FitView& fit) override { notify(&Observer::on_trained, fit); }
  void on_end(const Plan& plan, const FitResult& result) override {
    notify(&Observer::on_end, plan, result);
  }

  bool should_stop(const Progress& progress) override {
    // Each is asked, since ranks agree on their answer and so must all ask.
    bool stops = false;
    for (Observer* observer : all_) {
      stops = observer->should_stop(progress) || stops;
    }
    return stops;
  }

  bool reads_tensors_after(std::int64_t step) const override {
    return std::ranges::any_of(all_,
                               [=](const Observer* one) { return one->reads_tensors_after(step); });
  }

  std::unique_ptr<Observer> observe_part(const std::string& name) override {
    auto parts = std::make_unique<Observers>();
    for (Observer* observer : all_) {
      parts->add(observer->observe_part(name));
    }
    return parts;
  }

 private:
  template <class Event, class... Details>
  void notify(Event event, const Details&... details) {
    for (Observer* observer : all_) {
      (observer->*event)(details...);
    }
  }

  std::vector<std::unique_ptr<Observer>> owned_;
  std::vector<Observer*> all_;
};

}  // namespace descent

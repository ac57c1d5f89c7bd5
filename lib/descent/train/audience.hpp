#pragma once

#include "descent/train/run.hpp"

namespace descent {

/// The observers of one run folder: those that were given, and one that is made for it.
class Audience {
 public:
  explicit Audience(const RunOptions& options) : observers_(options.observers) {
    if (options.make_observer) {
      own_ = options.make_observer();
      observers_.push_back(own_.get());
    }
  }

  /// `event` is a member function of Observer.
  template <class Event, class... Details>
  void tell(Event event, const Details&... details) const {
    for (Observer* observer : observers_) {
      (observer->*event)(details...);
    }
  }

 private:
  std::unique_ptr<Observer> own_;
  std::vector<Observer*> observers_;
};

}  // namespace descent

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "descent/core/component.hpp"
#include "descent/optim/clock.hpp"
#include "descent/optim/length.hpp"

namespace descent {

/// The point in training for which a schedule is asked its factor.
struct SchedulePoint {
  /// Steps since the warm-up ended.
  double t = 0;
  /// The number of steps from the end of the warm-up to the end of the schedule. It is 0 if that is
  /// not known.
  double length = 0;
  Clock clock;
  /// Empty unless the schedule has `initial_state()`.
  std::span<const float> state;
};

/// A struct whose `factor` multiplies the learning rate. By the time `factor` is called, every
/// Length among the struct's options has been converted, so its `amount` counts steps. The struct
/// may also have
///
///     bool needs_length() const;                             // refuse to run without a length
///     std::vector<float> initial_state() const;              // kept among the optimizer's slots
///     void observe(double loss, std::span<float> state) const;
template <class T>
concept ScheduleType = Typed<T> && requires(const T& schedule, const SchedulePoint& point) {
  { schedule.factor(point) } -> std::convertible_to<double>;
};

/// The options that every schedule takes.
struct ScheduleTiming {
  Length warmup_steps = 0;
  /// By default the length of the run.
  std::optional<Length> total_steps = std::nullopt;
};

/// Holds a schedule of any type, by value, together with its warm-up.
class Schedule : public Component {
 public:
  /// The default schedule is `constant`.
  Schedule();

  template <ScheduleType T>
  Schedule(T schedule, ScheduleTiming timing = {})
      : Component(std::in_place, std::move(schedule)), timing_(timing), calls_(&calls_of<T>) {}

  void declare(Options& options);

  const ScheduleTiming& timing() const { return timing_; }
  /// Returns each Length among the options, with its key. The pointers point into this schedule.
  std::vector<std::pair<std::string, Length*>> lengths();
  /// Turns epochs and shares of the run into steps, and sets `total_steps` unless it is set.
  void fix_lengths(RunLength run);
  bool lacks_length() const { return !timing_.total_steps && calls_->needs_length(*this); }

  /// The factor on the learning rate. After the schedule's last step, it stays at that step's
  /// value.
  double factor(Clock clock, std::span<const float> state = {}) const;

  std::vector<float> initial_state() const { return calls_->initial_state(*this); }
  void observe(double loss, std::span<float> state) const { calls_->observe(*this, loss, state); }

  static Registry<Schedule>& registry();

 private:
  struct Calls {
    double (*factor)(const Schedule&, const SchedulePoint&);
    bool (*needs_length)(const Schedule&);
    std::vector<float> (*initial_state)(const Schedule&);
    void (*observe)(const Schedule&, double, std::span<float>);
  };

  template <class T>
  static const Calls calls_of;

  ScheduleTiming timing_;
  const Calls* calls_;
};

template <class T>
const Schedule::Calls Schedule::calls_of{
    [](const Schedule& self, const SchedulePoint& point) -> double {
      return self.held<T>().factor(point);
    },
    []([[maybe_unused]] const Schedule& self) {
      if constexpr (requires { &T::needs_length; }) {
        return self.held<T>().needs_length();
      }
      return false;
    },
    []([[maybe_unused]] const Schedule& self) {
      if constexpr (requires { &T::initial_state; }) {
        return self.held<T>().initial_state();
      }
      return std::vector<float>();
    },
    []([[maybe_unused]] const Schedule& self, [[maybe_unused]] double loss,
       [[maybe_unused]] std::span<float> state) {
      if constexpr (requires { &T::observe; }) {
        self.held<T>().observe(loss, state);
      }
    }};

}  // namespace descent

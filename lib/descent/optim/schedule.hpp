#pragma once

#include <optional>
#include <span>
#include <vector>

#include "descent/core/component.hpp"
#include "descent/optim/clock.hpp"
#include "descent/optim/length.hpp"

namespace descent {

/// Where a schedule stands.
struct SchedulePoint {
  /// Steps since the warm-up ended.
  double t = 0;
  /// Steps from the warm-up's end to the schedule's; 0 if that is not known.
  double length = 0;
  Clock clock;
  /// Empty unless the schedule has `initial_state()`.
  std::span<const float> state;
};

/// A struct that gives the factor on the learning rate. When that is asked for, the `amount` of
/// each Length among its options counts steps. It may also have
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

/// Any schedule with its warm-up, by value.
class Schedule : public Component {
 public:
  /// Constant.
  Schedule();

  template <ScheduleType T>
  Schedule(T schedule, ScheduleTiming timing = {})
      : Component(std::in_place, std::move(schedule)), timing_(timing), calls_(&calls_of<T>) {}

  void declare(Options& options);

  const ScheduleTiming& timing() const { return timing_; }
  /// Each Length among the options, with its key. They point into this schedule.
  std::vector<std::pair<std::string, Length*>> lengths();
  /// Turns epochs and shares of the run into steps, and sets `total_steps` unless it is set.
  void fix_lengths(RunLength run);
  bool lacks_length() const { return !timing_.total_steps && calls_->needs_length(*this); }

  /// Past the last step, that step's factor holds.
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

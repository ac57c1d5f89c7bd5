#include "descent/optim/schedules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace descent::schedule {
namespace {

void declare_drop(Options& options, double& drop) {
  options.add("factor", drop, "What each drop multiplies the rate by.").at_least(0);
}

void declare_end_factor(Options& options, double& end_factor) {
  options.add("end_factor", end_factor, "The factor at the end.").at_least(0);
}

void declare_decay(Options& options, Length& steps, double& rate, bool& staircase) {
  options.add("decay_steps", steps, "The length of one period of decay.").at_least(1);
  options.add("decay_rate", rate, "The decay in one period.").at_least(0);
  options.add("staircase", staircase, "Count whole periods only.");
}

double periods(const SchedulePoint& point, const Length& period, bool whole) {
  const double count = point.t / static_cast<double>(period.steps_in({}));
  return whole ? std::floor(count) : count;
}

/// Half a cosine, from `start` at progress 0 to `end` at progress 1.
double ease(double start, double end, double progress) {
  return end + (start - end) * (1 + std::cos(std::numbers::pi * progress)) / 2;
}

/// The places in ReduceOnPlateau's state.
enum PlateauState : std::uint8_t { drops, best_loss, bad_observations, cooldown_left };

}  // namespace

void Step::declare(Options& options) {
  options.add("step_size", step_size, "The length between drops.").at_least(1);
  declare_drop(options, drop);
}

double Step::factor(const SchedulePoint& point) const {
  return std::pow(drop, periods(point, step_size, true));
}

void Multistep::declare(Options& options) {
  options.add("milestones", milestones, "When the rate drops.").at_least(0).required();
  declare_drop(options, drop);
}

double Multistep::factor(const SchedulePoint& point) const {
  const auto is_passed = [&](const Length& milestone) {
    return static_cast<double>(milestone.steps_in({})) <= point.t;
  };
  return std::pow(drop, static_cast<double>(std::ranges::count_if(milestones, is_passed)));
}

void Exponential::declare(Options& options) {
  declare_decay(options, decay_steps, decay_rate, staircase);
}

double Exponential::factor(const SchedulePoint& point) const {
  return std::pow(decay_rate, periods(point, decay_steps, staircase));
}

void InverseTime::declare(Options& options) {
  declare_decay(options, decay_steps, decay_rate, staircase);
  options.add("power", power, "The exponent of the divisor.").at_least(0);
}

double InverseTime::factor(const SchedulePoint& point) const {
  return std::pow(1 + decay_rate * periods(point, decay_steps, staircase), -power);
}

void Polynomial::declare(Options& options) {
  options.add("power", power, "The exponent of the share of steps that is left.").at_least(0);
  declare_end_factor(options, end_factor);
}

double Polynomial::factor(const SchedulePoint& point) const {
  return std::lerp(end_factor, 1.0, std::pow(1 - point.t / point.length, power));
}

void Linear::declare(Options& options) {
  options.add("start_factor", start_factor, "The factor at the start.").at_least(0);
  declare_end_factor(options, end_factor);
}

double Linear::factor(const SchedulePoint& point) const {
  return std::lerp(start_factor, end_factor, point.t / point.length);
}

void Cosine::declare(Options& options) { declare_end_factor(options, end_factor); }

double Cosine::factor(const SchedulePoint& point) const {
  return ease(1, end_factor, point.t / point.length);
}

void CosineRestarts::declare(Options& options) {
  options.add("period", period, "The length of the first cosine.").at_least(1);
  options
      .add("period_mult", period_mult, "Each cosine is this many times as long as the one before.")
      .at_least(1);
  options
      .add("peak_mult", peak_mult,
           "Each cosine starts this many times as far above `end_factor` as the one before.")
      .at_least(0);
  declare_end_factor(options, end_factor);
}

double CosineRestarts::factor(const SchedulePoint& point) const {
  auto length = static_cast<double>(period.steps_in({}));
  double restarts = period_mult == 1 ? std::floor(point.t / length) : 0;
  double t = point.t - restarts * length;
  while (t >= length) {
    t -= length;
    length *= period_mult;
    ++restarts;
  }
  return std::lerp(end_factor, 1.0, ease(std::pow(peak_mult, restarts), 0, t / length));
}

void OneCycle::declare(Options& options) {
  options.add("peak_at", peak_at, "The share of the steps spent rising.").at_least(0).below(1);
  options.add("start_factor", start_factor, "The factor at the start.").at_least(0);
  declare_end_factor(options, end_factor);
}

double OneCycle::factor(const SchedulePoint& point) const {
  const double peak = peak_at * point.length - 1;
  if (point.t < peak) {
    return ease(start_factor, 1, point.t / peak);
  }
  return ease(1, end_factor, (point.t - peak) / (point.length - 1 - peak));
}

void ReduceOnPlateau::declare(Options& options) {
  options.add("factor", drop, "What each drop multiplies the rate by.").above(0).below(1);
  options
      .add("patience", patience,
           "The rate drops after more than this many epochs without improvement.")
      .at_least(0);
  options.add("threshold", threshold, "The least relative gain that is an improvement.")
      .at_least(0);
  options.add("cooldown", cooldown, "Epochs after a drop that do not count towards the patience.")
      .at_least(0);
  options.add("min_factor", min_factor, "The factor never falls below this.")
      .at_least(0)
      .at_most(1);
}

std::vector<float> ReduceOnPlateau::initial_state() {
  return {0, std::numeric_limits<float>::max(), 0, 0};
}

void ReduceOnPlateau::observe(double loss, std::span<float> state) const {
  const auto seen = static_cast<float>(loss);
  if (seen < state[best_loss] - threshold * std::abs(state[best_loss])) {
    state[best_loss] = seen;
    state[bad_observations] = 0;
  } else {
    ++state[bad_observations];
  }
  if (state[cooldown_left] > 0) {
    --state[cooldown_left];
    state[bad_observations] = 0;
  }
  if (state[bad_observations] > static_cast<float>(patience.amount)) {
    ++state[drops];
    state[cooldown_left] = static_cast<float>(cooldown.amount);
    state[bad_observations] = 0;
  }
}

double ReduceOnPlateau::factor(const SchedulePoint& point) const {
  return std::max(min_factor, std::pow(drop, point.state.empty() ? 0.0 : point.state[drops]));
}

}  // namespace descent::schedule

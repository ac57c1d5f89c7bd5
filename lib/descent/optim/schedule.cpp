#include "descent/optim/schedule.hpp"

#include <algorithm>

#include "descent/optim/schedules.hpp"

namespace descent {

Schedule::Schedule() : Schedule(schedule::Constant{}) {}

Registry<Schedule>& Schedule::registry() {
  static auto types = Registry<Schedule>()
                          .add<schedule::None>()
                          .add<schedule::Constant>()
                          .add<schedule::Step>()
                          .add<schedule::Multistep>()
                          .add<schedule::Exponential>()
                          .add<schedule::InverseTime>()
                          .add<schedule::Polynomial>()
                          .add<schedule::Linear>()
                          .add<schedule::Cosine>()
                          .add<schedule::CosineRestarts>()
                          .add<schedule::OneCycle>()
                          .add<schedule::ReduceOnPlateau>();
  return types;
}

void Schedule::declare(Options& options) {
  if (type() == schedule::None::type) {
    return;
  }
  Component::declare(options);
  options
      .add("warmup_steps", timing_.warmup_steps, "The factor first rises linearly for this long.")
      .at_least(0);
  options
      .add("total_steps", timing_.total_steps,
           "The schedule's length, including the warm-up; by default the run's length. After it, "
           "the factor stays at its last value.")
      .at_least(1);
}

std::vector<std::pair<std::string, Length*>> Schedule::lengths() {
  Options options;
  declare(options);
  return options.members<Length>();
}

void Schedule::fix_lengths(RunLength run) {
  Options options;
  declare(options);
  for (const auto& [key, length] : options.members<Length>()) {
    length->fix(run);
  }
  for (const auto& [key, epochs] : options.members<Epochs>()) {
    epochs->fix(run);
  }
  if (!timing_.total_steps && run.steps > 0) {
    timing_.total_steps = run.steps;
  }
}

double Schedule::factor(Clock clock, std::span<const float> state) const {
  const std::int64_t warmup = timing_.warmup_steps.steps_in({});
  const std::optional<std::int64_t> total =
      timing_.total_steps ? std::optional(timing_.total_steps->steps_in({})) : std::nullopt;
  const std::int64_t step = total ? std::min(clock.step, *total - 1) : clock.step;
  if (step < warmup) {
    return static_cast<double>(step + 1) / static_cast<double>(warmup);
  }
  return calls_->factor(*this, {.t = static_cast<double>(step - warmup),
                                .length = total ? static_cast<double>(*total - warmup) : 0,
                                .clock = clock,
                                .state = state});
}

}  // namespace descent

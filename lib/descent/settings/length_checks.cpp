#include "descent/settings/length_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/text.hpp"

namespace descent {
namespace {

/// Whether the factor has fallen by `step`, and stays as it is until the run's end.
bool has_ended_by(const Schedule& schedule, std::int64_t step, RunLength run) {
  const double last = schedule.factor({.step = run.steps - 1});
  constexpr std::int64_t probes = 16;
  for (std::int64_t i = 0; i < probes; ++i) {
    if (std::abs(schedule.factor({.step = step + (run.steps - step) / probes * i}) - last) > 1e-4) {
      return false;
    }
  }
  return last < 0.99 * schedule.factor({.step = schedule.timing().warmup_steps.steps_in(run)});
}

/// Whether the factor is tiny halfway through the run, and still falls geometrically.
bool dies_away(const Schedule& schedule, RunLength run) {
  const double halfway = schedule.factor({.step = run.steps / 2});
  return halfway < 1e-3 && schedule.factor({.step = run.steps - 1}) < halfway / 100;
}

}  // namespace

void check_schedule_lengths(const Config& config, RunLength run, Problems& problems) {
  // With early stopping, the epochs may be only a generous limit.
  const std::optional<EarlyStopping>& stopping = config.run.train.early_stopping;
  const std::int64_t whole = (run.steps - 1) / run.steps_per_epoch + 1;
  const std::int64_t epochs =
      stopping && stopping->patience < whole / 10 ? 10 * stopping->patience : whole;
  Recipe recipe = config.run.recipe;
  for (const auto& [section, schedule] : recipe.schedules()) {
    Schedule fixed = *schedule;
    fixed.fix_lengths(run);
    if (run.steps_per_epoch == 1 ||
        !(has_ended_by(fixed, run.steps / 3, run) || dies_away(fixed, run))) {
      continue;
    }
    for (const auto& [key, length] : schedule->lengths()) {
      if (length->unit == Length::Unit::none && key != "warmup_steps" && length->amount > 0 &&
          length->amount <= static_cast<double>(epochs)) {
        config.report(
            problems, fmt::format("{}.{}", section, key),
            fmt::format(
                "a bare number counts steps, and an epoch has {0}, so the schedule would be spent "
                "in the first half of the run; write `{1} epochs`, or `{1} steps` if that is meant",
                run.steps_per_epoch, length->amount));
      }
    }
  }
}

}  // namespace descent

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

}  // namespace

void check_schedule_lengths(const Config& config, RunLength run, Problems& problems) {
  const std::int64_t epochs = (run.steps - 1) / run.steps_per_epoch + 1;
  // With early stopping, a run is only sure to last as long as its patience.
  const std::optional<EarlyStopping>& stopping = config.run.train.early_stopping;
  const std::int64_t early =
      std::min(run.steps / 3,
               stopping ? std::min(stopping->patience, epochs) * run.steps_per_epoch : run.steps);
  Recipe recipe = config.run.recipe;
  for (const auto& [section, schedule] : recipe.schedules()) {
    Schedule fixed = *schedule;
    fixed.fix_lengths(run);
    if (run.steps_per_epoch == 1 || !has_ended_by(fixed, early, run)) {
      continue;
    }
    for (const auto& [key, length] : schedule->lengths()) {
      if (length->unit == Length::Unit::none && key != "warmup_steps" && length->amount > 0 &&
          length->amount <= static_cast<double>(epochs)) {
        config.report(
            problems, fmt::format("{}.{}", section, key),
            fmt::format("a bare number counts steps, and an epoch has {0}, so the schedule would "
                        "be over within {1} of the run's {2} steps; write `{3} epochs`, or `{3} "
                        "steps` if that is meant",
                        run.steps_per_epoch, early, run.steps, length->amount));
      }
    }
  }
}

}  // namespace descent

#pragma once

#include "descent/core/problems.hpp"
#include "descent/optim/length.hpp"
#include "descent/settings/config.hpp"

namespace descent {

/// Refuses a bare number in a schedule that must have been meant as epochs, as in PyTorch: it fits
/// the run's epochs, and as steps it would spend the schedule early in the run.
void check_schedule_lengths(const Config& config, RunLength run, Problems& problems);

}  // namespace descent

#pragma once

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

namespace descent::foreign {

/// Keras's schedule gives the rate itself, and ours a factor on it.
struct ScheduledRate {
  Value learning_rate;
  Value schedule;
};

/// Both are null if the schedule could not be read.
ScheduledRate read_keras_schedule(const Value& json, const Place& place);

Value write_keras_schedule(ScheduledRate rate, const Place& place);

}  // namespace descent::foreign

#pragma once

#include <cstdint>

namespace descent {

/// The step and the epoch at which an update happens. Both count from 0.
struct Clock {
  std::int64_t step = 0;
  std::int64_t epoch = 0;
};

}  // namespace descent

#pragma once

#include "descent/core/value.hpp"

namespace descent {

/// Saved settings hold absolute paths, so those of an unchanged config differ once its folder has
/// moved. Returns `saved` with each path that has moved along with the training file as it is
/// `now`. Whether the data is the same is for the caller to check.
Value follow_moved_files(Value saved, const Value& now);

}  // namespace descent

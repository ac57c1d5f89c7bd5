#pragma once

#include <string>
#include <vector>

#include "descent/core/value.hpp"

namespace descent {

/// A setting that two trees disagree on. One that lacks it has null.
struct Difference {
  /// Such as "params.0.lr_mult".
  std::string key;
  Value first;
  Value second;
};

std::vector<Difference> differences(const Value& first, const Value& second);

/// The tree as one map of dotted keys. Lists of scalars stay whole.
Value flatten(const Value& tree);

}  // namespace descent

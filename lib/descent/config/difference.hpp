#pragma once

#include <functional>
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

/// A line for each difference whose key may not change; empty if there is none.
std::string describe_changes(const Value& before, const Value& now,
                             const std::function<bool(std::string_view key)>& may_change);

/// Calls `edit(scalar, twin)` for each scalar of the tree that has one at the same key in `other`.
void for_twins(Value& tree, const Value& other,
               const std::function<void(Value& scalar, const Value& twin)>& edit);

/// The tree as one map of dotted keys. Lists of scalars stay whole.
Value flatten(const Value& tree);

}  // namespace descent

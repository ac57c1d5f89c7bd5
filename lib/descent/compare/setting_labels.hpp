#pragma once

#include <string>
#include <vector>

#include "descent/core/value.hpp"

// Each `settings` here is a map by dotted keys.
namespace descent {

/// A value on one line: a scalar as it is, `none` for null, and anything else as JSON.
std::string setting_text(const Value& value);

/// The keys that tell the settings apart. Those that merely come with a section's `type` are left
/// out.
std::vector<std::string> varying_keys(const std::vector<Value>& settings);

/// "optimizer=sgd learning_rate=0.1". Keys go by their last parts, as far as those differ.
std::string label_of(const Value& settings, const std::vector<std::string>& keys);

/// A sentence for each number of `best` that is at an end of the three or more that were tried with
/// the same type, or in their outer twentieth. A better value may then lie beyond.
std::vector<std::string> describe_edges(const Value& best, const std::vector<Value>& tried);

}  // namespace descent

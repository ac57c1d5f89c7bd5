#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "descent/core/value.hpp"

// The presets take their members from one ordered list, portfolio.yaml. An entry has the member's
// `settings`, and its `cost`: the time that it takes, relative to the first member's.
namespace descent {

extern const std::string_view portfolio_text;

/// The numbers that follow a table's shape, by name. A setting such as "2 epochs" in the list is
/// twice the size of that name. It is rounded if the size is an integer.
using NamedSizes = std::map<std::string, Value>;

/// The settings of the first members, as many as cost at most `budget` together. There is at least
/// one.
std::vector<Value> portfolio_head(double budget, const NamedSizes& sizes);

/// Rounds to two digits, so that a saved config is easy to read.
double with_two_digits(double number);

}  // namespace descent

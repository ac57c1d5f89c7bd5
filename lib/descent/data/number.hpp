#pragma once

#include <optional>
#include <string_view>

#include "descent/data/spelling.hpp"

namespace descent {

/// The number that the whole text spells, whatever the locale. It may be infinite, but not NaN.
/// Thousands may be grouped, a percent or currency sign is dropped, and parentheses negate.
/// A `mark` of `automatic` is a point.
std::optional<double> parse_number(std::string_view text, Decimal mark = Decimal::point);

/// 1 for `true` or `yes`, and 0 for `false` or `no`, in any letter case.
std::optional<double> parse_truth(std::string_view text);

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace descent

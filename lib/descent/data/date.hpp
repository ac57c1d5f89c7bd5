#pragma once

#include <optional>
#include <string_view>

namespace descent {

inline constexpr double seconds_per_day = 86'400;

/// Unix seconds under each order of day and month. They are equal where the text shows the order,
/// and both absent if it is no date.
struct DateReadings {
  std::optional<double> day_first = std::nullopt;
  std::optional<double> month_first = std::nullopt;
};

/// Reads a date with an optional time. A time without a zone is taken as UTC.
DateReadings parse_date(std::string_view text);

}  // namespace descent

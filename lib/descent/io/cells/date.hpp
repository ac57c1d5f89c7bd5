#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace descent {

inline constexpr double seconds_per_day = 86'400;

enum class DateOrder : std::uint8_t { automatic, day_first, month_first, year_first };
std::vector<std::string> choice_names(DateOrder);

/// A date as it is written.
struct Date {
  std::int16_t year = 1970;
  std::uint8_t month = 1;
  std::uint8_t day = 1;
  /// Whether `year` is just the last two digits.
  bool lacks_century = false;
  /// Seconds from that day's midnight in UTC.
  double time = 0;
  /// Whether the text names a zone or an offset.
  bool has_zone = false;

  /// Unix seconds. A year without its century lies within 100 years from `first_year` on.
  double seconds(std::int64_t first_year) const;

  bool operator==(const Date&) const = default;
};

/// The date that a text means under each order of day, month and year. The readings are equal if
/// the text shows its order.
struct DateReadings {
  std::optional<Date> day_first = std::nullopt;
  std::optional<Date> month_first = std::nullopt;
  std::optional<Date> year_first = std::nullopt;
  /// Whether the text is written like `05/03/24`, with no field of four digits or of letters.
  bool is_short = false;
  /// Whether it has a day, a month and a year with separators between, and no zone by name.
  bool is_basic = true;

  /// Empty if the text is no date.
  const std::optional<Date>& any() const {
    return day_first ? day_first : month_first ? month_first : year_first;
  }
  /// The date under this order. For `automatic`, there is a date only if all readings agree.
  std::optional<Date> in(DateOrder order) const;
};

/// Reads a date, or a year and a month, with an optional time. A time without a zone is in UTC.
DateReadings parse_date(std::string_view text);

/// `format` is `unix_seconds`, `unix_milliseconds`, or has the codes of strptime(3), and `%f` for
/// the decimals of a second.
DateReadings parse_date(std::string_view text, const std::string& format);

/// Why parse_date cannot use the format; empty if it can.
std::string date_format_fault(const std::string& format);

/// The date that a number spells as YYYYMM, YYYYMMDD or YYYYMMDDhhmmss.
std::optional<Date> date_of_digits(double number);
/// Whether a number means "no date" in a column of such numbers, as 0 and 99999999 do.
bool is_digit_placeholder(double number);

}  // namespace descent

#include "descent/data/date.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <string>

#include "descent/core/text.hpp"
#include "descent/data/number.hpp"

namespace descent {
namespace {

constexpr std::array<std::string_view, 12> month_names{
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> weekday_names{
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

/// A number or a month's name.
struct DateField {
  int value = 0;
  std::size_t digits = 0;
  bool is_name = false;

  bool is_short() const { return digits == 1 || digits == 2; }
};

/// Takes pieces off the front of a lower-case text.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }

  bool take(std::string_view word) {
    const bool found = rest_.starts_with(word);
    rest_.remove_prefix(found ? word.size() : 0);
    return found;
  }

  std::string_view take_any(std::string_view letters) {
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of(letters));
    rest_.remove_prefix(run.size());
    return run;
  }

  DateField number(std::size_t most_digits) {
    DateField field;
    for (; field.digits < most_digits && !done() && is_digit(rest_.front()); ++field.digits) {
      field.value = 10 * field.value + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    return field;
  }

  /// The place, from 1, of the name whose first three or more letters come next; or 0.
  int name(std::span<const std::string_view> names) {
    const auto is_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    for (std::size_t place = 0; word.size() >= 3 && place < names.size(); ++place) {
      if (names[place].starts_with(word)) {
        rest_.remove_prefix(word.size());
        return static_cast<int>(place) + 1;
      }
    }
    return 0;
  }

 private:
  std::string_view rest_;
};

DateField scan_field(DateScanner& scanner) {
  if (const int month = scanner.name(month_names); month > 0) {
    return {.value = month, .is_name = true};
  }
  const DateField field = scanner.number(4);
  for (const std::string_view ordinal : {"st", "nd", "rd", "th"}) {
    scanner.take(ordinal);
  }
  return field;
}

/// Seconds ahead of UTC.
std::optional<int> scan_zone(DateScanner& scanner) {
  for (const std::string_view utc : {"z", "utc", "gmt"}) {
    scanner.take(utc);
  }
  const bool behind = scanner.take("-");
  if (!behind && !scanner.take("+")) {
    return 0;
  }
  const DateField hours = scanner.number(2);
  scanner.take(":");
  const DateField minutes = scanner.number(2);
  if (hours.digits == 0 || hours.value > 14 || minutes.value > 59) {
    return std::nullopt;
  }
  return (behind ? -60 : 60) * (60 * hours.value + minutes.value);
}

double scan_seconds(DateScanner& scanner) {
  double seconds = scanner.take(":") ? scanner.number(2).value : 0;
  if (scanner.take(".") || scanner.take(",")) {
    double unit = 1;
    for (const char digit : scanner.take_any("0123456789")) {
      unit /= 10;
      seconds += unit * (digit - '0');
    }
  }
  return seconds;
}

/// Seconds from midnight UTC, if all that is left is a time or nothing.
std::optional<double> scan_time(DateScanner& scanner) {
  if (scanner.done()) {
    return 0;
  }
  const bool parted = scanner.take("t") || scanner.take(":") || !scanner.take_any(", ").empty();
  const DateField hour = scanner.number(2);
  const DateField minute = scanner.take(":") ? scanner.number(2) : DateField{};
  const double seconds = scan_seconds(scanner);
  for (const std::string_view space : {" ", "\u00A0", "\u202F"}) {
    scanner.take(space);
  }
  const bool afternoon = scanner.take("pm");
  const bool of_twelve = afternoon || scanner.take("am");
  scanner.take(" ");
  const std::optional<int> zone = scan_zone(scanner);
  const bool in_range = hour.value <= (of_twelve ? 12 : 24) && minute.value < 60 && seconds < 61;
  if (!parted || hour.digits == 0 || minute.digits != 2 || !in_range || !zone || !scanner.done()) {
    return std::nullopt;
  }
  const int hours = of_twelve ? hour.value % 12 + (afternoon ? 12 : 0) : hour.value;
  return 3600 * hours + 60 * minute.value - *zone + seconds;
}

std::optional<double> moment_of(DateField year, DateField month, DateField day, double time) {
  if ((year.digits != 2 && year.digits != 4) || !day.is_short() ||
      (!month.is_name && !month.is_short())) {
    return std::nullopt;
  }
  if (year.digits == 2) {
    // As POSIX has it.
    year.value += year.value < 69 ? 2000 : 1900;
  }
  const auto date = std::chrono::year(year.value) / month.value / day.value;
  if (!date.ok()) {
    return std::nullopt;
  }
  const auto days = std::chrono::sys_days(date).time_since_epoch().count();
  return static_cast<double>(days) * seconds_per_day + time;
}

}  // namespace

DateReadings parse_date(std::string_view text) {
  constexpr std::size_t shortest = 6;
  constexpr std::size_t longest = 64;
  if (text.size() < shortest || text.size() > longest || std::ranges::none_of(text, is_digit)) {
    return {};
  }
  const std::string lower = lowercase(text);
  DateScanner scanner(lower);
  if (scanner.name(weekday_names) > 0) {
    scanner.take_any(",. ");
  }
  const DateField first = scan_field(scanner);
  const std::string_view gap = scanner.take_any("-/., ");
  const DateField second = scan_field(scanner);
  const std::string_view second_gap = scanner.take_any("-/., ");
  const DateField third = scan_field(scanner);
  const std::optional<double> time = scan_time(scanner);

  const bool named = first.is_name || second.is_name;
  const bool evenly_parted = gap == second_gap && gap.find_first_of("-/.") == 0;
  // 1.2.10 is a version.
  const bool terse = first.digits + second.digits + third.digits < 6 && gap != "/";
  if (!time || (!named && (!evenly_parted || terse))) {
    return {};
  }
  if (first.digits == 4) {
    const auto moment = moment_of(first, second, third, *time);
    return {moment, moment};
  }
  const auto day_first = moment_of(third, second, first, *time);
  const auto month_first = moment_of(third, first, second, *time);
  if (named) {
    const auto moment = first.is_name ? month_first : day_first;
    return {moment, moment};
  }
  return {day_first, month_first};
}

}  // namespace descent

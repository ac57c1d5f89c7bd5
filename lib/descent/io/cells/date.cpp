#include "descent/io/cells/date.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <span>
#include <utility>

#include "descent/core/text.hpp"
#include "descent/io/cells/number.hpp"

namespace descent {
namespace {

constexpr std::array<std::string_view, 12> month_names{
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> weekday_names{
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

struct Zone {
  std::string_view name;
  double hours = 0;
};

/// CST is North America's, IST India's and BST Britain's.
constexpr auto named_zones = std::to_array<Zone>(
    {{"est", -5}, {"edt", -4},   {"cst", -6},    {"cdt", -5},  {"mst", -7},  {"mdt", -6},
     {"pst", -8}, {"pdt", -7},   {"akst", -9},   {"akdt", -8}, {"hst", -10}, {"ast", -4},
     {"adt", -3}, {"brt", -3},   {"wet", 0},     {"west", 1},  {"bst", 1},   {"cet", 1},
     {"cest", 2}, {"mez", 1},    {"mesz", 2},    {"eet", 2},   {"eest", 3},  {"msk", 3},
     {"sast", 2}, {"ist", 5.5},  {"sgt", 8},     {"hkt", 8},   {"awst", 8},  {"jst", 9},
     {"kst", 9},  {"acst", 9.5}, {"acdt", 10.5}, {"aest", 10}, {"aedt", 11}, {"nzst", 12},
     {"nzdt", 13}});

/// A number, or a month's name.
struct DateField {
  int value = 0;
  int digits = 0;
  bool is_name = false;

  bool is_short() const { return digits == 1 || digits == 2; }
};

struct TimeOfDay {
  /// From midnight in UTC.
  double seconds = 0;
  bool has_zone_name = false;
  bool has_zone = false;
};

/// The place, from 1, of the name whose first three or more letters come next; or 0.
int scan_name(Scanner& scanner, std::span<const std::string_view> names) {
  Scanner ahead = scanner;
  const std::string_view word = ahead.letters();
  for (std::size_t place = 0; word.size() >= 3 && place < names.size(); ++place) {
    if (names[place].starts_with(word)) {
      scanner = ahead;
      return static_cast<int>(place) + 1;
    }
  }
  return 0;
}

DateField scan_field(Scanner& scanner) {
  if (const int month = scan_name(scanner, month_names); month > 0) {
    return {.value = month, .is_name = true};
  }
  const Digits digits = scanner.digits(4);
  for (const std::string_view ordinal : {"st", "nd", "rd", "th"}) {
    scanner.take(ordinal);
  }
  return {digits.value, digits.count};
}

/// Takes the zone, if there is one, and moves the time to UTC. False if it is unknown.
bool scan_zone(Scanner& scanner, TimeOfDay& time) {
  time.has_zone = !scanner.done();
  const std::string_view name = scanner.letters();
  if (!name.empty() && name != "z" && name != "utc" && name != "gmt") {
    const auto zone = std::ranges::find(named_zones, name, &Zone::name);
    time.has_zone_name = zone != named_zones.end();
    time.seconds -= time.has_zone_name ? 3600 * zone->hours : 0;
    return time.has_zone_name;
  }
  const bool behind = scanner.take("-");
  if (!behind && !scanner.take("+")) {
    return true;
  }
  const Digits hours = scanner.digits(2);
  scanner.take(":");
  const Digits minutes = scanner.digits(2);
  time.seconds -= (behind ? -60 : 60) * (60 * hours.value + minutes.value);
  return hours && hours.value <= 14 && minutes.value <= 59;
}

/// All that is left must be a time or nothing. `colon` stands between its fields.
std::optional<TimeOfDay> scan_time(Scanner& scanner, std::string_view colon) {
  if (scanner.done()) {
    return TimeOfDay{};
  }
  const bool separated = scanner.take("t") || scanner.take(":") || !scanner.take_any(", ").empty();
  const Digits hours = scanner.digits(2);
  const Digits minutes = scanner.take(":") || colon.empty() ? scanner.digits(2) : Digits{};
  const int whole = scanner.take(":") || colon.empty() ? scanner.digits(2).value : 0;
  const double seconds = whole + scanner.fraction().value_or(0);
  const std::optional<int> hour = scanner.twelve_hour(hours.value);
  scanner.take(" ");
  TimeOfDay time{3600.0 * hour.value_or(0) + 60 * minutes.value};
  const bool in_range = hour && *hour <= 24 && minutes.value < 60 && seconds < 61;
  if (!separated || !hours || minutes.count != 2 || !in_range || !scan_zone(scanner, time) ||
      !scanner.done()) {
    return std::nullopt;
  }
  time.seconds += seconds;
  return time;
}

std::optional<Date> date_of(DateField year, DateField month, DateField day, TimeOfDay time = {}) {
  if ((year.digits != 2 && year.digits != 4) || !day.is_short() ||
      (!month.is_name && !month.is_short())) {
    return std::nullopt;
  }
  const bool lacks_century = year.digits == 2;
  if (!(std::chrono::year(year.value + (lacks_century ? 2000 : 0)) / month.value / day.value)
           .ok()) {
    return std::nullopt;
  }
  return Date{static_cast<std::int16_t>(year.value),
              static_cast<std::uint8_t>(month.value),
              static_cast<std::uint8_t>(day.value),
              lacks_century,
              time.seconds,
              time.has_zone};
}

DateReadings only_reading(const std::optional<Date>& date, bool is_basic) {
  return {.day_first = date, .month_first = date, .year_first = date, .is_basic = is_basic};
}

/// `20240305` and `20240305T143000Z`.
DateReadings read_compact(Scanner scanner) {
  const std::string_view digits = scanner.take_any("0123456789");
  std::optional<Date> date = date_of_digits(parse_number(digits).value_or(0));
  // pandas writes whole numbers as `20240305.0` in a column with gaps.
  const bool is_whole = scanner.fraction().value_or(0) == 0;
  const std::optional<TimeOfDay> time = scan_time(scanner, "");
  if (!date || !is_whole || !time) {
    return {};
  }
  date->time += time->seconds;
  date->has_zone = time->has_zone;
  return only_reading(date, false);
}

/// `2024-03`, `3/2024`, `2024, March`, `2024M03`, and a spreadsheet's `Mar-24`.
DateReadings read_month(DateField first, std::string_view gap, DateField second) {
  constexpr DateField first_day{1, 1};
  const bool named = first.is_name || second.is_name;
  if (!named && gap != "-" && gap != "/" && gap != "m") {
    return {};
  }
  if (first.digits == 4 && (second.is_name || second.digits == 2 || gap != "-")) {
    return only_reading(date_of(first, second, first_day), false);
  }
  const bool has_year = second.digits == 4 || (first.is_name && gap == "-");
  return has_year ? only_reading(date_of(second, first, first_day), false) : DateReadings{};
}

DateReadings read_fields(Scanner scanner) {
  const DateField first = scan_field(scanner);
  const bool is_period = first.digits == 4 && scanner.rest().size() <= 3 && scanner.take("m");
  const std::string_view gap = is_period ? "m" : scanner.take_any("-/., ");
  const DateField second = scan_field(scanner);
  if (scanner.done()) {
    return read_month(first, gap, second);
  }
  const std::string_view second_gap = scanner.take_any("-/., ");
  const DateField third = scan_field(scanner);
  const std::optional<TimeOfDay> time = scan_time(scanner, ":");
  const bool named = first.is_name || second.is_name;
  const bool evenly_separated = gap == second_gap && gap.find_first_of("-/.") == 0;
  // 1.2.10 is a version.
  const bool terse = first.digits + second.digits + third.digits < 6 && gap != "/";
  if (!time || (!named && (!evenly_separated || terse))) {
    return {};
  }
  if (first.digits == 4 && first.value + second.value + third.value == 0) {
    // MySQL's 0000-00-00.
    return only_reading(Date{.year = 0}, false);
  }
  const auto year_first = date_of(first, second, third, *time);
  const auto day_first = date_of(third, second, first, *time);
  const auto month_first = date_of(third, first, second, *time);
  if (first.digits == 4 || named) {
    return only_reading(first.digits == 4 ? year_first
                        : first.is_name   ? month_first
                                          : day_first,
                        !time->has_zone_name);
  }
  return {day_first, month_first, year_first, third.digits != 4,
          !time->has_zone_name && (day_first || month_first)};
}

std::optional<Date> date_of_unix_time(double seconds) {
  constexpr double year_10000 = 253'402'300'800;
  if (std::abs(seconds) >= year_10000) {
    return std::nullopt;
  }
  const double days = std::floor(seconds / seconds_per_day);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(static_cast<int>(days)))};
  return Date{static_cast<std::int16_t>(int{date.year()}),
              static_cast<std::uint8_t>(unsigned{date.month()}),
              static_cast<std::uint8_t>(unsigned{date.day()}), false,
              seconds - days * seconds_per_day};
}

/// strptime(3) lacks `%f` and discards `%Z`, so it gets the parts of the format between those.
std::optional<Date> date_in_format(const std::string& text, std::string_view format) {
  std::tm fields{};
  fields.tm_year = 70;
  fields.tm_mday = 1;
  TimeOfDay time;
  const char* rest = text.c_str();
  for (std::string_view left = format; rest != nullptr && !left.empty();) {
    const std::size_t length = std::min({left.find("%f"), left.find("%Z"), left.size()});
    if (length > 0) {
      rest = strptime(rest, std::string(left.substr(0, length)).c_str(), &fields);
      left.remove_prefix(length);
      continue;
    }
    const std::string lower = lowercase(rest);
    Scanner scanner(lower);
    const bool is_fraction = left.starts_with("%f");
    time.seconds += is_fraction ? scanner.decimals() : 0;
    rest = is_fraction || scan_zone(scanner, time) ? rest + lower.size() - scanner.rest().size()
                                                   : nullptr;
    left.remove_prefix(2);
  }
  if (rest == nullptr || *rest != '\0') {
    return std::nullopt;
  }
  time.seconds += static_cast<double>(3600 * fields.tm_hour + 60 * fields.tm_min + fields.tm_sec -
                                      fields.tm_gmtoff);
  time.has_zone = time.has_zone || format.find("%z") != std::string_view::npos;
  const int year = 1900 + fields.tm_year;
  const bool lacks_century =
      format.find("%y") != std::string_view::npos || format.find("%D") != std::string_view::npos;
  return date_of(lacks_century ? DateField{year % 100, 2} : DateField{year, 4},
                 {fields.tm_mon + 1, 2}, {fields.tm_mday, 2}, time);
}

}  // namespace

std::vector<std::string> choice_names(DateOrder) {
  return {"auto", "day_first", "month_first", "year_first"};
}

double Date::seconds(std::int64_t first_year) const {
  const std::int64_t whole =
      lacks_century ? first_year + ((year - first_year) % 100 + 100) % 100 : year;
  const std::chrono::sys_days date = std::chrono::year(static_cast<int>(whole)) / month / day;
  return static_cast<double>(date.time_since_epoch().count()) * seconds_per_day + time;
}

std::optional<Date> DateReadings::in(DateOrder order) const {
  if (order != DateOrder::automatic) {
    return order == DateOrder::day_first     ? day_first
           : order == DateOrder::month_first ? month_first
                                             : year_first;
  }
  const auto agrees = [&](const std::optional<Date>& other) { return !other || other == any(); };
  return agrees(month_first) && agrees(year_first) ? any() : std::nullopt;
}

DateReadings parse_date(std::string_view text) {
  constexpr std::size_t shortest = 6;
  constexpr std::size_t longest = 64;
  if (text.size() < shortest || text.size() > longest || std::ranges::none_of(text, is_digit)) {
    return {};
  }
  const std::string lower = lowercase(text);
  Scanner scanner(lower);
  if (std::ranges::all_of(text.substr(0, shortest), is_digit)) {
    return read_compact(scanner);
  }
  if (scan_name(scanner, weekday_names) > 0) {
    scanner.take_any(",. ");
  }
  return read_fields(scanner);
}

DateReadings parse_date(std::string_view text, const std::string& format) {
  if (!format.starts_with("unix_")) {
    return only_reading(date_in_format(std::string(text), format), true);
  }
  const std::optional<double> count = parse_number(text);
  const double per_second = format == "unix_seconds" ? 1 : 1000;
  return only_reading(count ? date_of_unix_time(*count / per_second) : std::nullopt, true);
}

std::string date_format_fault(const std::string& format) {
  if (format == "unix_seconds" || format == "unix_milliseconds") {
    return {};
  }
  // Not %s, %c, %x or %X, which follow the machine's zone or locale.
  constexpr std::string_view known = "aAbBCdDefFhHIjklmMnprRStTuUwWyYzZ%";
  std::string codes;
  for (std::size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
    at += format.compare(at + 1, 1, "-") == 0 ? 2 : 1;
    if (at >= format.size() || known.find(format[at]) == std::string_view::npos) {
      return "the code " + quote("%" + format.substr(at, 1)) + " is not supported";
    }
    codes += format[at];
  }
  // strptime(3) would ignore the week.
  if (codes.find_first_of("UW") != std::string::npos &&
      codes.find_first_of("aAuwdeDFj") == std::string::npos) {
    return "a week (%U or %W) needs a weekday beside it (%a, %u or %w)";
  }
  return codes.empty() || format.starts_with("unix_")
             ? "expected codes such as \"%d.%m.%Y %H:%M\", `unix_seconds` or `unix_milliseconds`"
             : "";
}

bool is_digit_placeholder(double number) {
  return number == 0 || number == 999'912 || number == 999'999 || number == 99'999'999 ||
         number == 99'999'999'999'999;
}

std::optional<Date> date_of_digits(double number) {
  if (!(number >= 1e5 && number < 1e14) || number != std::floor(number)) {
    return std::nullopt;
  }
  auto digits = static_cast<std::int64_t>(number < 1e6 ? 100 * number + 1 : number);
  const auto take_two = [&] { return static_cast<int>(std::exchange(digits, digits / 100) % 100); };
  std::array<int, 3> time{};
  if (number >= 1e13) {
    time = {take_two(), take_two(), take_two()};
  }
  const auto [second, minute, hour] = time;
  const int day = take_two();
  const int month = take_two();
  // Other years are more likely other numbers.
  const bool is_likely = (digits >= 1800 && digits < 2200) || (digits == 9999 && number > 1e6);
  if (!is_likely || hour > 23 || minute > 59 || second > 59) {
    return std::nullopt;
  }
  return date_of({static_cast<int>(digits), 4}, {month, 2}, {day, 2},
                 {3600.0 * hour + 60 * minute + second});
}

}  // namespace descent

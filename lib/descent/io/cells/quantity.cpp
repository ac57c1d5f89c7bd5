#include "descent/io/cells/quantity.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "descent/core/text.hpp"
#include "descent/io/cells/scanner.hpp"

namespace descent {
namespace {

struct NamedFactor {
  std::string_view name;
  double factor = 1;
};

std::optional<double> factor_named(std::span<const NamedFactor> factors, std::string_view name) {
  const auto found = std::ranges::find(factors, name, &NamedFactor::name);
  return found == factors.end() ? std::nullopt : std::optional(found->factor);
}

std::string canonical_sign(std::string_view sign) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> synonyms{{{"USD", "$"},
                                                                                   {"US$", "$"},
                                                                                   {"EUR", "€"},
                                                                                   {"GBP", "£"},
                                                                                   {"JPY", "¥"},
                                                                                   {"kr.", "kr"},
                                                                                   {"A$", "AUD"}}};
  const auto found = std::ranges::find(synonyms, sign, [](const auto& pair) { return pair.first; });
  return std::string(found == synonyms.end() ? sign : found->second);
}

/// Letter case counts only where it tells milli from mega, and a plural never does.
std::string canonical_unit(std::string_view written) {
  written.remove_suffix(written.ends_with('.') ? 1 : 0);
  const bool case_counts =
      written.size() <= 1 || !is_letter(written[0]) ||
      (written.size() <= 3 && written[0] == 'M' && lowercase(written) != "min");
  std::string unit = case_counts ? std::string(written) : lowercase(written);
  if (unit.size() > 2 && unit.ends_with('s') && is_letter(unit[unit.size() - 2])) {
    unit.pop_back();
  }
  return unit;
}

std::optional<Quantity> parse_signed(std::string_view text, Decimal mark) {
  const std::optional<SignedNumber> number = parse_signed_number(text, mark);
  if (!number) {
    return std::nullopt;
  }
  return Quantity{number->sign == units::percent ? number->value / 100 : number->value,
                  canonical_sign(number->sign)};
}

/// `[N days] H:MM[:SS][.fraction] [am|pm]`, or `H am|pm`.
std::optional<Quantity> scan_clock(Scanner scanner) {
  double days = 0;
  if (Scanner ahead = scanner; const Digits count = ahead.digits(6)) {
    if (ahead.take(" day")) {
      ahead.take_any("s, +");
      days = count.value;
      scanner = ahead;
    }
  }
  const Digits first = scanner.digits(4);
  const bool has_second = scanner.take(":");
  const Digits second = has_second ? scanner.digits(2) : Digits{};
  const bool has_third = scanner.take(":");
  const Digits third = has_third ? scanner.digits(2) : Digits{};
  const std::optional<double> fraction = has_second ? scanner.fraction() : std::nullopt;
  const bool is_twelve_hour = !scanner.done();
  const std::optional<int> hour = scanner.twelve_hour(first.value);
  if (!first || (has_second ? second.count != 2 : !is_twelve_hour) || second.value > 59 ||
      third.count != (has_third ? 2 : 0) || third.value > 59 || !hour || !scanner.done()) {
    return std::nullopt;
  }
  const double whole = 3600 * (24 * days + *hour) + 60.0 * second.value + third.value;
  const std::string_view unit = is_twelve_hour           ? units::twelve_hour
                                : has_third || days > 0  ? units::duration
                                : fraction || *hour > 24 ? units::minutes_seconds
                                                         : units::hours_minutes;
  return Quantity{whole + (has_third ? 1 : 60) * fraction.value_or(0), std::string(unit)};
}

/// `1h 30min`, or ISO 8601's `P1DT2H`.
std::optional<Quantity> scan_compound(Scanner scanner) {
  const bool is_iso = scanner.take("p");
  bool in_time = !is_iso;
  double seconds = 0;
  std::size_t parts = 0;
  for (; !scanner.done(); ++parts) {
    in_time = (is_iso && scanner.take("t")) || in_time;
    const Digits whole = scanner.digits(9);
    const double count = whole.value + scanner.fraction().value_or(0);
    scanner.take(" ");
    const std::string_view unit = is_iso ? scanner.take_any("dhms") : scanner.letters();
    const std::optional<double> length = seconds_in(canonical_unit(unit));
    // Before the T, an M counts months.
    if (!whole || !length || (!in_time && unit != "d")) {
      return std::nullopt;
    }
    seconds += count * *length;
    scanner.take_any(", ");
  }
  const bool is_whole = is_iso ? in_time && parts > 0 : parts > 1;
  return is_whole ? std::optional(Quantity{seconds, std::string(units::duration)}) : std::nullopt;
}

std::optional<Quantity> parse_duration(std::string_view text) {
  const std::string lower = lowercase(text);
  Scanner scanner(lower);
  // pandas writes -1 hour as `-1 days +23:00:00`, where the sign is the days' alone.
  const bool negative = lower.find("day") == std::string::npos && scanner.take("-");
  auto duration = scan_clock(scanner);
  duration = duration ? duration : scan_compound(scanner);
  if (duration && negative) {
    duration->value = -duration->value;
  }
  return duration;
}

/// Where the digits and marks that follow the first digit end.
std::size_t end_of_digits(std::string_view text) {
  std::size_t end = text.find_first_of("0123456789");
  for (std::size_t next = end; next < text.size(); ++next) {
    if (is_digit(text[next])) {
      end = next + 1;
    } else if (const bool is_exponent = (text[next] == 'e' || text[next] == 'E') && next == end;
               is_letter(text[next]) && !is_exponent) {
      break;
    }
  }
  return end;
}

/// `$56.7M`, `3 million €` or `5K`. Without a currency, `5 K` and `5m` have units instead.
std::optional<Quantity> parse_magnitude(std::string_view number, std::string_view rest,
                                        Decimal mark) {
  static constexpr auto magnitudes = std::to_array<NamedFactor>({{"k", 1e3},
                                                                 {"m", 1e6},
                                                                 {"b", 1e9},
                                                                 {"t", 1e12},
                                                                 {"mm", 1e6},
                                                                 {"mn", 1e6},
                                                                 {"bn", 1e9},
                                                                 {"mio", 1e6},
                                                                 {"thousand", 1e3},
                                                                 {"million", 1e6},
                                                                 {"billion", 1e9},
                                                                 {"trillion", 1e12}});
  Scanner scanner(rest);
  const bool is_spaced = scanner.take_blank();
  const std::string_view word = scanner.letters();
  const std::optional<double> factor = factor_named(magnitudes, lowercase(word));
  const bool ends_number = std::ranges::none_of(scanner.rest(), is_digit);
  auto amount = factor && ends_number
                    ? parse_signed(std::string(number).append(scanner.rest()), mark)
                    : std::nullopt;
  if (!amount || amount->unit == units::percent) {
    return std::nullopt;
  }
  if (amount->unit.empty()) {
    const bool is_attached =
        !is_spaced && (word == "K" || word == "k" || word == "M" || word == "B");
    if (!is_attached && word.size() < 3 && word != "bn") {
      return std::nullopt;
    }
    amount->unit = units::magnitude;
  }
  amount->value *= *factor;
  return amount;
}

/// `kg`, `°C`, `m/s2` or `sq ft`, but not the rest of an address or a range.
bool is_unit(std::string_view text) {
  constexpr std::size_t longest = 12;
  if (text.size() > 1 && text[text.size() - 2] != ' ' &&
      (text.back() == '2' || text.back() == '3')) {
    text.remove_suffix(1);
  }
  const auto is_word_byte = [](char byte) { return is_letter(byte) || (byte & 0x80) != 0; };
  const auto fits = [&](char byte) {
    return is_word_byte(byte) || std::string_view("/.^ ").find(byte) != std::string_view::npos;
  };
  constexpr std::string_view dashes_and_quotes = "\xE2\x80";
  return !text.empty() && text.size() <= longest && is_word_byte(text.front()) &&
         !text.starts_with(dashes_and_quotes) && std::ranges::all_of(text, fits) &&
         std::ranges::count(text, ' ') < 2;
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text, Decimal mark) {
  constexpr std::size_t longest = 40;
  if (auto number = parse_signed(text, mark)) {
    return number;
  }
  const std::size_t end = text.size() <= longest ? end_of_digits(text) : std::string_view::npos;
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  if (auto duration = parse_duration(text)) {
    return duration;
  }
  // `4K7` and `1M2` are codes, while `70m2` is an area.
  if (end + 1 < text.size() && is_digit(text[end + 1]) &&
      std::string_view("KkMB").find(text[end]) != std::string_view::npos) {
    return std::nullopt;
  }
  if (auto amount = parse_magnitude(text.substr(0, end), text.substr(end), mark)) {
    return amount;
  }
  Scanner unit(text.substr(end));
  unit.take_blank();
  const auto number = is_unit(unit.rest()) ? parse_signed(text.substr(0, end), mark) : std::nullopt;
  if (!number || !number->unit.empty()) {
    return std::nullopt;
  }
  return Quantity{number->value, canonical_unit(unit.rest())};
}

bool is_short_code(std::string_view text) {
  Scanner scanner(text);
  return scanner.digits(2) && scanner.letters().size() == 1 && scanner.done();
}

std::optional<double> written_number(std::string_view text, Decimal mark) {
  if (const std::optional<double> number = parse_number(text, mark)) {
    return number;
  }
  const auto quantity = is_short_code(text) ? std::nullopt : parse_quantity(text, mark);
  return quantity && !is_time_notation(quantity->unit) ? std::optional(quantity->value)
                                                       : std::nullopt;
}

bool is_sign(std::string_view unit) {
  return unit == units::magnitude || std::ranges::count(number_signs(), unit) > 0;
}

std::optional<double> seconds_in(std::string_view unit) {
  static constexpr auto lengths = std::to_array<NamedFactor>({{"s", 1},
                                                              {"sec", 1},
                                                              {"second", 1},
                                                              {"m", 60},
                                                              {"min", 60},
                                                              {"minute", 60},
                                                              {"h", 3600},
                                                              {"hr", 3600},
                                                              {"hour", 3600},
                                                              {"d", 86'400},
                                                              {"day", 86'400}});
  return is_time_notation(unit) ? 1 : factor_named(lengths, unit);
}

std::optional<double> value_in_unit(const Quantity& quantity, std::string_view unit) {
  const auto& [value, own] = quantity;
  if ((unit == units::minutes_seconds && (own == unit || own == units::hours_minutes)) ||
      (unit == units::duration && own == units::minutes_seconds)) {
    return value / 60;
  }
  const auto is_amount = [](std::string_view sign) {
    return is_sign(sign) && sign != units::percent;
  };
  const bool is_multiplied = own == units::magnitude;
  if (own.empty() || own == unit ||
      (is_multiplied ? is_amount(unit)
                     : is_amount(own) && (unit.empty() || unit == units::magnitude))) {
    return value;
  }
  const bool are_times =
      is_time_notation(unit) && (unit != units::minutes_seconds || own != units::twelve_hour);
  const std::optional<double> seconds = are_times ? seconds_in(own) : std::nullopt;
  return seconds ? std::optional(value * *seconds) : std::nullopt;
}

}  // namespace descent

#include "descent/data/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>

#include "descent/core/text.hpp"

namespace descent {
namespace {

using namespace std::string_view_literals;
using Signs = std::span<const std::string_view>;

constexpr std::array blanks{" "sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv};
constexpr std::array apostrophes{"'"sv, "’"sv};
constexpr std::array minus_signs{"-"sv, "\u2212"sv, "\u2013"sv};
constexpr auto unit_signs = std::to_array<std::string_view>(
    {"%",   "$",   "€",   "£",   "¥",   "¢",   "₹",   "₩",  "₽",   "₺",   "₪",   "₫",
     "₴",   "₦",   "₱",   "฿",   "R$",  "US$", "A$",  "C$", "USD", "EUR", "GBP", "CHF",
     "JPY", "AUD", "CAD", "DKK", "NOK", "SEK", "kr.", "kr", "zł",  "Kč"});

std::optional<double> parse_plain(std::string_view text, char mark) {
  const char* end = text.data() + text.size();
  double number = 0;
  const fast_float::parse_options form(fast_float::chars_format::general, mark);
  const auto [stop, error] = fast_float::from_chars_advanced(text.data(), end, number, form);
  if (error != std::errc() || stop != end || std::isnan(number)) {
    return std::nullopt;
  }
  return number;
}

bool drop_prefix(std::string_view& text, Signs signs) {
  for (const std::string_view sign : signs) {
    if (text.starts_with(sign)) {
      text.remove_prefix(sign.size());
      return true;
    }
  }
  return false;
}

bool drop_suffix(std::string_view& text, Signs signs) {
  const auto found = std::ranges::find_if(signs, [&](auto sign) { return text.ends_with(sign); });
  if (found != signs.end()) {
    text.remove_suffix(found->size());
  }
  return found != signs.end();
}

/// Takes a sign or parentheses off the text; returns its factor, or 0 if there is none.
double drop_sign(std::string_view& text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
    return -1;
  }
  if (drop_prefix(text, minus_signs) || drop_suffix(text, minus_signs)) {
    return -1;
  }
  return drop_prefix(text, std::array{"+"sv}) ? 1 : 0;
}

/// Takes at most one sign and one unit off the text, in either order; returns the sign's factor.
double drop_ornaments(std::string_view& text) {
  const auto is_bare = [&] {
    return text.empty() || (is_digit(text.front()) && is_digit(text.back()));
  };
  double sign = 0;
  bool has_unit = false;
  while (!is_bare()) {
    const std::size_t before = text.size();
    drop_prefix(text, blanks);
    drop_suffix(text, blanks);
    sign = sign == 0 ? drop_sign(text) : sign;
    has_unit = has_unit || drop_prefix(text, unit_signs) || drop_suffix(text, unit_signs);
    if (text.size() == before) {
      break;
    }
  }
  return sign < 0 ? -1 : 1;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// The text without the separators of its thousands, or nothing if they are out of place.
std::optional<std::string> ungrouped(std::string_view text, std::string_view separator) {
  std::string digits(take_digits(text));
  const bool can_lead = !digits.empty() && digits.size() <= 3 && digits.front() != '0';
  std::size_t last_group = 3;
  while (drop_prefix(text, {&separator, 1}) || drop_prefix(text, blanks) ||
         drop_prefix(text, apostrophes)) {
    const std::string_view group = take_digits(text);
    // India groups in twos above the thousands: 12,34,567.
    const bool is_indian = group.size() == 2 && separator == "," && text.starts_with(',');
    if (!can_lead || (group.size() != 3 && !is_indian)) {
      return std::nullopt;
    }
    digits += group;
    last_group = group.size();
  }
  return last_group == 3 ? std::optional(digits.append(text)) : std::nullopt;
}

/// A spreadsheet's accounting format writes zero as a dash beside the currency sign.
bool is_accounting_zero(std::string_view text) {
  const bool has_dash = text.starts_with('-') || text.ends_with('-');
  if (!has_dash || text.ends_with('%') ||
      !(drop_prefix(text, unit_signs) || drop_suffix(text, unit_signs))) {
    return false;
  }
  while (drop_prefix(text, blanks) || drop_suffix(text, blanks)) {
  }
  return text == "-";
}

std::optional<double> parse_ornate(std::string_view text, char mark) {
  if (std::ranges::none_of(text, is_digit)) {
    if (is_accounting_zero(text)) {
      return 0;
    }
    const bool is_infinite = text.ends_with("∞") || text == "+inf" || text == "+Inf";
    return is_infinite ? std::optional(drop_sign(text) < 0 ? -HUGE_VAL : HUGE_VAL) : std::nullopt;
  }
  const double sign = drop_ornaments(text);
  if (text.empty() || (!is_digit(text.front()) && text.front() != mark)) {
    return std::nullopt;
  }
  const auto plain = ungrouped(text, mark == '.' ? "," : ".");
  const auto number = plain ? parse_plain(*plain, mark) : std::nullopt;
  return number ? std::optional(sign * *number) : std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, Decimal mark) {
  const char letter = mark == Decimal::comma ? ',' : '.';
  const auto number = parse_plain(text, letter);
  return number ? number : parse_ornate(text, letter);
}

std::optional<double> parse_truth(std::string_view text) {
  const std::string word = lowercase(text);
  if (word == "true" || word == "yes") {
    return 1;
  }
  return word == "false" || word == "no" ? std::optional(0.0) : std::nullopt;
}

}  // namespace descent

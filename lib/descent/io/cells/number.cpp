#include "descent/io/cells/number.hpp"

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

/// These return what they took off the text, which is empty if there was none.
std::string_view take_prefix(std::string_view& text, Signs signs) {
  const auto found = std::ranges::find_if(signs, [&](auto sign) { return text.starts_with(sign); });
  const std::string_view taken = found == signs.end() ? std::string_view() : *found;
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view take_suffix(std::string_view& text, Signs signs) {
  const auto found = std::ranges::find_if(signs, [&](auto sign) { return text.ends_with(sign); });
  const std::string_view taken = found == signs.end() ? std::string_view() : *found;
  text.remove_suffix(taken.size());
  return taken;
}

bool drop_prefix(std::string_view& text, Signs signs) { return !take_prefix(text, signs).empty(); }
bool drop_suffix(std::string_view& text, Signs signs) { return !take_suffix(text, signs).empty(); }

std::string_view take_unit_sign(std::string_view& text) {
  const std::string_view sign = take_prefix(text, unit_signs);
  return sign.empty() ? take_suffix(text, unit_signs) : sign;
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

/// Takes at most one sign and one unit off the text, in either order. The value is 1 or -1.
SignedNumber take_signs(std::string_view& text) {
  const auto is_bare = [&] {
    return text.empty() || (is_digit(text.front()) && is_digit(text.back()));
  };
  double sign = 0;
  std::string_view unit;
  while (!is_bare()) {
    const std::size_t before = text.size();
    drop_prefix(text, blanks);
    drop_suffix(text, blanks);
    sign = sign == 0 ? drop_sign(text) : sign;
    unit = unit.empty() ? take_unit_sign(text) : unit;
    if (text.size() == before) {
      break;
    }
  }
  return {sign < 0 ? -1.0 : 1.0, unit};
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
  if (!has_dash || text.ends_with('%') || take_unit_sign(text).empty()) {
    return false;
  }
  while (drop_prefix(text, blanks) || drop_suffix(text, blanks)) {
  }
  return text == "-";
}

std::optional<SignedNumber> parse_formatted(std::string_view text, char mark) {
  if (std::ranges::none_of(text, is_digit)) {
    if (is_accounting_zero(text)) {
      return SignedNumber{0, take_unit_sign(text)};
    }
    if (!text.ends_with("∞") && text != "+inf" && text != "+Inf") {
      return std::nullopt;
    }
    return SignedNumber{drop_sign(text) < 0 ? -HUGE_VAL : HUGE_VAL, {}};
  }
  const auto [factor, sign] = take_signs(text);
  if (text.empty() || (!is_digit(text.front()) && text.front() != mark)) {
    return std::nullopt;
  }
  const auto plain = ungrouped(text, mark == '.' ? "," : ".");
  const auto number = plain ? parse_plain(*plain, mark) : std::nullopt;
  return number ? std::optional(SignedNumber{factor * *number, sign}) : std::nullopt;
}

}  // namespace

std::vector<std::string> choice_names(Decimal) { return {"auto", "point", "comma"}; }

std::span<const std::string_view> number_signs() { return unit_signs; }

std::optional<SignedNumber> parse_signed_number(std::string_view text, Decimal mark) {
  const char letter = mark == Decimal::comma ? ',' : '.';
  const auto number = parse_plain(text, letter);
  return number ? SignedNumber{*number, {}} : parse_formatted(text, letter);
}

std::optional<double> parse_number(std::string_view text, Decimal mark) {
  const std::optional<SignedNumber> number = parse_signed_number(text, mark);
  return number ? std::optional(number->value) : std::nullopt;
}

std::span<const std::array<std::string_view, 2>> boolean_spellings() {
  // The last are what spreadsheets write in German, French and Spanish.
  static constexpr auto spellings =
      std::to_array<std::array<std::string_view, 2>>({{"false", "true"},
                                                      {"no", "yes"},
                                                      {"0", "1"},
                                                      {"f", "t"},
                                                      {"n", "y"},
                                                      {"off", "on"},
                                                      {"0.0", "1.0"},
                                                      {"falsch", "wahr"},
                                                      {"faux", "vrai"},
                                                      {"falso", "verdadero"}});
  return spellings;
}

std::optional<bool> parse_boolean(std::string_view text) {
  constexpr std::size_t longest = 9;
  const std::string word = lowercase(text.substr(0, longest + 1));
  for (const auto& [no, yes] : boolean_spellings()) {
    if (word == no || word == yes) {
      return word == yes;
    }
  }
  return std::nullopt;
}

}  // namespace descent

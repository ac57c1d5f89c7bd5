#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "descent/io/cells/scanner.hpp"

namespace descent {

enum class Decimal : std::uint8_t { automatic, point, comma };
std::vector<std::string> choice_names(Decimal);

struct SignedNumber {
  double value = 0;
  /// The percent or currency sign, which is one of `number_signs`. It is empty if there is none.
  std::string_view sign;
};

/// The percent sign and the currency signs.
std::span<const std::string_view> number_signs();

/// Parses the whole text as a number, whatever the locale. The result may be infinite, but not NaN.
/// Thousands may be grouped, a sign may stand at either end, and parentheses negate the number. A
/// `mark` of `automatic` means a decimal point.
std::optional<SignedNumber> parse_signed_number(std::string_view text, Decimal mark);

/// Like `parse_signed_number`, but returns only the value.
std::optional<double> parse_number(std::string_view text, Decimal mark = Decimal::point);

/// Whether the text is a number with either decimal mark.
inline bool spells_number(std::string_view text) {
  return parse_number(text, Decimal::point) || parse_number(text, Decimal::comma);
}

/// The usual spellings of false and of true, in lower case.
std::span<const std::array<std::string_view, 2>> boolean_spellings();
/// Accepts any of those spellings, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

struct ShortDecimal {
  double number = 0;
  /// The number of digits before the decimal mark, and after it. Without a mark, `decimals` is 0.
  std::size_t whole_digits = 0;
  std::size_t decimals = 0;
};

/// A fast parse_number for the commonest spelling, such as `-12.5`, of up to 15 characters. The
/// digits and the power of ten are exact doubles, so one division rounds correctly.
inline std::optional<ShortDecimal> parse_short_decimal(std::string_view text, Decimal mark) {
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (text.empty() || text.size() > powers.size() || !is_digit(text.back())) {
    return std::nullopt;
  }
  std::int64_t digits = 0;
  const auto take_digits = [&](std::size_t place) {
    for (; place < text.size() && is_digit(text[place]); ++place) {
      digits = 10 * digits + (text[place] - '0');
    }
    return place;
  };
  const auto first = static_cast<std::size_t>(text.front() == '-');
  const std::int64_t sign = 1 - 2 * static_cast<std::int64_t>(first);
  const std::size_t whole = take_digits(first);
  if (whole == text.size()) {
    return ShortDecimal{static_cast<double>(sign * digits), whole - first, 0};
  }
  if (text[whole] != (mark == Decimal::comma ? ',' : '.') || take_digits(whole + 1) < text.size()) {
    return std::nullopt;
  }
  const std::size_t decimals = text.size() - whole - 1;
  return ShortDecimal{static_cast<double>(sign * digits) / powers[decimals], whole - first,
                      decimals};
}

}  // namespace descent

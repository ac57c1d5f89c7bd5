#include "descent/config/yaml_scalar.hpp"

#include <charconv>
#include <limits>
#include <optional>

#include "descent/core/text.hpp"

namespace descent::detail {
namespace {

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number number{};
  const char* end = std::to_address(text.end());
  const auto result = std::from_chars(std::to_address(text.begin()), end, number);
  return result.ec == std::errc() && result.ptr == end ? std::optional(number) : std::nullopt;
}

std::optional<Value> plain_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view magnitude = text.substr(negative || text.starts_with('+') ? 1 : 0);
  if (magnitude == ".inf") {
    return (negative ? -1 : 1) * std::numeric_limits<double>::infinity();
  }
  if (text == ".nan") {
    return std::numeric_limits<double>::quiet_NaN();
  }
  // from_chars refuses a plus sign, and would take the words `inf` and `nan`.
  if (magnitude.find_first_of("0123456789.") != 0) {
    return std::nullopt;
  }
  const std::string_view digits = negative ? text : magnitude;
  if (const auto integer = whole_text_as<std::int64_t>(digits)) {
    return *integer;
  }
  if (const auto real = whole_text_as<double>(digits)) {
    return *real;
  }
  return std::nullopt;
}

}  // namespace

Value plain_scalar(const std::string& spelling) {
  const std::string word = lowercase(spelling);
  if (word.empty() || word == "~" || word == "null") {
    return {};
  }
  if (word == "true" || word == "false") {
    return Value(word == "true").spelt(spelling);
  }
  return plain_number(word).value_or(spelling).spelt(spelling);
}

}  // namespace descent::detail

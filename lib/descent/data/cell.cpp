#include "descent/data/cell.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "descent/core/text.hpp"

namespace descent {
namespace {

/// The length of the UTF-8 character at the front, or 0 if none is there (RFC 3629).
std::size_t utf8_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    return lead == 0 ? 0 : 1;
  }
  if (length == 1 || length > 4 || length > bytes.size()) {
    return 0;
  }
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char byte : bytes.substr(1, length - 1)) {
    const auto follower = static_cast<unsigned char>(byte);
    if (std::countl_one(follower) != 1) {
      return 0;
    }
    code = (code << 6U) | (follower & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 5> least_code{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least_code.at(length) || code > 0x10FFFF || surrogate ? 0 : length;
}

}  // namespace

CellParser::CellParser(const std::vector<std::string>& missing_markers)
    : missing_texts_{"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "?"} {
  for (const std::string& marker : missing_markers) {
    if (const auto number = parse_number(trim(marker))) {
      missing_numbers_.push_back(*number);
    } else {
      missing_texts_.emplace_back(trim(marker));
    }
  }
}

Cell CellParser::parse(std::string_view text) const {
  std::optional<double> number = parse_number(text);
  if (!number) {
    // Only a quoted cell still has spaces around it.
    const std::string_view bare = trim(text);
    number = bare.size() == text.size() ? std::nullopt : parse_number(bare);
    text = bare;
  }
  if (number) {
    const bool marker = std::ranges::find(missing_numbers_, *number) != missing_numbers_.end();
    return marker ? Cell{} : Cell{Cell::Kind::number, *number};
  }
  const bool marker = std::ranges::find(missing_texts_, text) != missing_texts_.end();
  return marker ? Cell{} : Cell{Cell::Kind::text};
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  const char* end = text.data() + text.size();
  double number = 0;
  const auto [stop, error] = fast_float::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) {
    return std::nullopt;
  }
  return number;
}

bool is_utf8_text(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t length = utf8_length(bytes);
    if (length == 0) {
      return false;
    }
    bytes.remove_prefix(length);
  }
  return true;
}

}  // namespace descent

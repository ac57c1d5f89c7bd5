#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// What a cell's text stands for.
struct Cell {
  enum class Kind : std::uint8_t { missing, number, text };

  Kind kind = Kind::missing;
  double number = 0;
};

/// Tells numbers, text and missing cells apart, whatever the locale.
class CellParser {
 public:
  /// The markers add to the usual ones. One that is a number matches any spelling of it.
  explicit CellParser(const std::vector<std::string>& missing_markers);

  Cell parse(std::string_view text) const;

 private:
  std::vector<std::string> missing_texts_;
  std::vector<double> missing_numbers_;
};

/// The finite number that the whole text spells.
std::optional<double> parse_number(std::string_view text);

/// Whether the bytes are UTF-8 without a NUL.
bool is_utf8_text(std::string_view bytes);

}  // namespace descent

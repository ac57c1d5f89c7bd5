#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "descent/data/spelling.hpp"

namespace descent {

/// What a cell's text stands for.
struct Cell {
  /// A filler, such as `-` or `None`, is a gap among numbers or dates but a category among texts.
  enum class Kind : std::uint8_t { missing, number, filler, text };

  Kind kind = Kind::missing;
  double number = 0;
};

/// Whether the text is one of the usual markers of a missing cell, or a filler.
bool marks_a_gap(std::string_view text);

/// Tells the numbers, texts and missing cells of one file apart.
class CellParser {
 public:
  /// The markers add to the usual ones. One that is a number matches any spelling of it.
  CellParser(const std::vector<std::string>& missing_markers, Decimal mark);

  Decimal mark() const { return mark_; }
  /// The usual ones and the given ones.
  std::vector<std::string> missing_markers() const;
  Cell parse(std::string_view text) const;
  /// For a text that is known to spell this number.
  Cell of_text(std::string_view text, double number) const {
    return missing_texts_.empty() ? Cell{Cell::Kind::number, number} : parse(text);
  }
  /// For a number that a file stores as such; NaN is missing.
  Cell of_number(double number) const;

 private:
  Decimal mark_;
  std::vector<std::string> missing_texts_;
  std::vector<double> missing_numbers_;
};

}  // namespace descent

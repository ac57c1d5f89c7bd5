#include "descent/data/cell.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "descent/core/text.hpp"
#include "descent/data/number.hpp"

namespace descent {
namespace {

constexpr auto usual_markers = std::to_array<std::string_view>(
    {"", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN", "-nan", "-NaN", "NaT",
     "null", "Null", "NULL", "\\N", "?"});

constexpr auto fillers = std::to_array<std::string_view>(
    {"-",  "--",   "–",    "—",       ".",       "..",      "None",  "none",  "NONE",   "nil",
     "na", "n.a.", "N.A.", "missing", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!", "#NV"});

template <class Range, class Item>
bool lists(const Range& range, const Item& item) {
  return std::ranges::find(range, item) != range.end();
}

}  // namespace

bool marks_a_gap(std::string_view text) {
  return lists(usual_markers, text) || lists(fillers, text);
}

CellParser::CellParser(const std::vector<std::string>& missing_markers, Decimal mark)
    : mark_(mark == Decimal::comma ? mark : Decimal::point) {
  for (const std::string& marker : missing_markers) {
    const std::string& text = missing_texts_.emplace_back(trim(marker));
    const auto plain = parse_number(text);
    if (const auto number = plain ? plain : parse_number(text, mark)) {
      missing_numbers_.push_back(*number);
    }
  }
}

std::vector<std::string> CellParser::missing_markers() const {
  std::vector<std::string> markers = missing_texts_;
  markers.insert(markers.end(), usual_markers.begin(), usual_markers.end());
  return markers;
}

Cell CellParser::parse(std::string_view text) const {
  if (text.empty() || lists(missing_texts_, text)) {
    return {};
  }
  if (const auto number = parse_number(text, mark_)) {
    return of_number(*number);
  }
  if (lists(usual_markers, text)) {
    return {};
  }
  return {lists(fillers, text) ? Cell::Kind::filler : Cell::Kind::text};
}

Cell CellParser::of_number(double number) const {
  // Adding zero turns -0 into 0.
  return std::isnan(number) || lists(missing_numbers_, number)
             ? Cell{}
             : Cell{Cell::Kind::number, number + 0.0};
}

}  // namespace descent

#include "descent/io/cells/markers.hpp"

#include <algorithm>
#include <array>

namespace descent {

std::span<const std::string_view> usual_markers() {
  static constexpr auto markers = std::to_array<std::string_view>(
      {"", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN", "-nan", "-NaN", "NaT",
       "null", "Null", "NULL", "\\N", "?"});
  return markers;
}

bool is_usual_marker(std::string_view text) {
  return std::ranges::count(usual_markers(), text) > 0;
}

bool is_filler(std::string_view text) {
  static constexpr auto fillers = std::to_array<std::string_view>(
      {"-",  "--",   "–",    "—",       ".",       "..",      "None",  "none",  "NONE",   "nil",
       "na", "n.a.", "N.A.", "missing", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!", "#NV"});
  return std::ranges::count(fillers, text) > 0;
}

}  // namespace descent

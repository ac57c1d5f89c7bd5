#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "descent/table/schema.hpp"

// An odd cell is one that has no value in a column of numbers or dates, such as `<LOD`, `10 - 20`,
// a number of another unit, or a -999 that stands for none. Its form is a category beside the
// value.
namespace descent {

/// So many odd cells in a column are no typing errors.
inline constexpr std::size_t min_odd_cells = 3;

/// The text in lower case, with `#` for each number and the spaces around it: `10 - 20` and `5-7.5`
/// have the form `#-#`.
std::string form_of(std::string_view text);

/// Whether a form that training never saw is no sign of a mistake: the column has many forms, or
/// this one extends the words of a known one, as `#kg,lbs` extends `#lbs`.
bool is_to_be_expected(std::string form, const Column& column);

/// What a model keeps of a rare form. It tells the form again, but not what its words were.
std::string hidden_form(std::string_view form);

/// An odd cell is stored as a NaN whose payload is the place of its form among the column's. So it
/// is a missing cell to all code that does not ask for its form.
inline float cell_of_form(std::size_t place) {
  constexpr std::uint32_t quiet_nan = 0x7FC0'0000;
  return std::bit_cast<float>(quiet_nan + 1 + static_cast<std::uint32_t>(place));
}

/// Empty for a value, and for a cell that is just missing.
inline std::optional<std::size_t> form_in(float cell) {
  const std::uint32_t payload =
      std::isnan(cell) ? std::bit_cast<std::uint32_t>(cell) & 0x3F'FFFFU : 0;
  return payload > 0 ? std::optional<std::size_t>(payload - 1) : std::nullopt;
}

/// A form that is a number, such as `-999`, is a sentinel. This is the cell that it would have as a
/// value, and empty for any other form.
std::optional<float> sentinel_cell(const Column& column, std::string_view form);

/// Finds the places of a column's forms.
class FormIndex {
 public:
  FormIndex() = default;
  explicit FormIndex(const Column& column);

  std::optional<std::size_t> find(const std::string& form) const;
  void add(const std::string& form, std::size_t place) { places_.emplace(form, place); }
  /// Turns each sentinel among every `stride`th cell into its form.
  void replace_sentinels(std::span<float> cells, std::size_t stride) const;

 private:
  std::unordered_map<std::string, std::size_t> places_;
  /// Each a cell as a value, and as a form.
  std::vector<std::pair<float, float>> sentinels_;
};

}  // namespace descent

#include "descent/data/convert.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

/// The difference of any two such numbers is still a float.
constexpr double largest_cell = 1e38;

[[noreturn]] void refuse_cell(const LabelledRows& rows, std::size_t column,
                              std::string_view fault) {
  throw InputError(fmt::format("{}: {} {}", rows.where(column), quote(rows.text(column)), fault));
}

}  // namespace

Converter::Converter(std::vector<Column>& columns, bool numeric_classes)
    : columns_(columns), spellings_(columns.size()), numeric_classes_(numeric_classes) {}

void Converter::convert(const LabelledRows& rows, std::span<float> cells) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (columns_[column].kind != ColumnKind::ignored) {
      cells[columns_[column].slot] = convert_cell(rows, column);
    }
  }
}

float Converter::convert_cell(const LabelledRows& rows, std::size_t column) {
  const Cell cell = rows.cell(column);
  if (cell.kind == Cell::Kind::missing) {
    return std::numeric_limits<float>::quiet_NaN();
  }
  if (columns_[column].kind == ColumnKind::categorical) {
    return static_cast<float>(category_of(rows, column, cell));
  }
  if (cell.kind == Cell::Kind::text) {
    refuse_cell(rows, column,
                "is not a number, unlike this column's training cells; mend it, or add it to "
                "data.missing");
  }
  if (std::abs(cell.number) > largest_cell) {
    refuse_cell(rows, column,
                "is too large for 32-bit arithmetic; rescale the column, or add it to "
                "data.missing");
  }
  return static_cast<float>(cell.number - columns_[column].offset);
}

std::size_t Converter::category_of(const LabelledRows& rows, std::size_t column, const Cell& cell) {
  Dictionary& spellings = spellings_[column];
  if (const auto found = spellings.find(rows.text(column)); found != spellings.end()) {
    return found->second;
  }
  const std::size_t fresh = columns_[column].categories.size();
  std::size_t category = fresh;
  if (numeric_classes_ && columns_[column].role == Role::target &&
      cell.kind == Cell::Kind::number) {
    category = class_of_number_.emplace(cell.number, fresh).first->second;
  }
  if (category == fresh) {
    add_category(rows, column);
  }
  spellings.emplace(rows.text(column), category);
  return category;
}

void Converter::add_category(const LabelledRows& rows, std::size_t column) {
  const std::string text(rows.text(column));
  const bool is_class = columns_[column].role == Role::target;
  std::vector<std::string>& categories = columns_[column].categories;
  if (!is_utf8_text(text)) {
    throw InputError(rows.where(column) + ": the cell is not UTF-8 text; save the table as UTF-8");
  }
  if (is_class && classes_closed_) {
    refuse_cell(rows, column, "is no class of the training file; " + suggest(text, categories));
  }
  if (categories.size() == most_categories) {
    throw InputError(
        fmt::format("{}: the column has more than {} distinct values; {}", rows.where(column),
                    format_count(most_categories),
                    is_class ? "check data.target and data.task" : "list it in data.ignore"));
  }
  categories.push_back(text);
}

}  // namespace descent

#include "descent/data/converter.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/date.hpp"
#include "descent/data/evidence.hpp"
#include "descent/data/number.hpp"
#include "descent/data/unicode.hpp"

namespace descent {
namespace {

constexpr float missing_cell = std::numeric_limits<float>::quiet_NaN();
/// The difference of any two such numbers is still a float.
constexpr double largest_cell = 1e38;

[[noreturn]] void refuse_text(const RawRow& row, std::size_t column, Decimal mark) {
  const Decimal other = mark == Decimal::comma ? Decimal::point : Decimal::comma;
  if (parse_number(row.text(column), other)) {
    row.refuse(column, fmt::format("is a number only with a decimal {}, but the file is read with "
                                   "a decimal {}; mend it, or pass --set data.decimal={}",
                                   name_of(other), name_of(mark), name_of(other)));
  }
  row.refuse(column,
             "is not a number, unlike this column's training cells; mend it, or add it to "
             "data.missing (--set 'data.missing=[TEXT]')");
}

float label_of(const RawRow& row, std::size_t column, const Cell& cell) {
  const auto label = cell.kind == Cell::Kind::number ? cell.number : parse_truth(row.text(column));
  if (label != 0.0 && label != 1.0) {
    row.refuse(column, "is not 0, 1, true, false, yes or no, as a multilabel target must be");
  }
  return static_cast<float>(*label);
}

/// Unix seconds, or NaN.
double seconds_of(const RawRow& row, std::size_t column, const FileSpelling& spelling,
                  bool kind_is_fixed) {
  const Cell::Kind kind = row.cell(column, spelling.parser).kind;
  if (kind == Cell::Kind::missing || kind == Cell::Kind::filler) {
    return missing_cell;
  }
  const auto [day_first, month_first] = parse_date(row.text(column));
  const DateOrder order = spelling.date_orders[column];
  if (!day_first && !month_first) {
    row.refuse(column, kind_is_fixed
                           ? "is not a date, unlike this column's training cells; mend it, or add "
                             "it to data.missing (--set 'data.missing=[TEXT]')"
                           : "is not a date, unlike the column's other cells; mend it, add it to "
                             "data.missing, or list the column in data.categorical or data.ignore");
  }
  if (order == DateOrder::automatic) {
    if (day_first && month_first && day_first != month_first) {
      row.refuse(column,
                 "may have the day or the month first, and no other date tells; pass --set "
                 "data.date_order=day_first or month_first");
    }
    return day_first ? *day_first : *month_first;
  }
  const auto seconds = order == DateOrder::day_first ? day_first : month_first;
  if (!seconds) {
    row.refuse(column,
               fmt::format("is no date with the {} first, as the column is read; mend it, "
                           "or pass --set data.date_order={}_first",
                           first_part(order), order == DateOrder::day_first ? "month" : "day"));
  }
  return *seconds;
}

void write_date(double seconds, std::span<float> cells) {
  const double days = std::floor(seconds / seconds_per_day);
  cells[0] = static_cast<float>(days);
  if (cells.size() > 1) {
    cells[1] = static_cast<float>(seconds - days * seconds_per_day);
  }
}

/// A hash that a float holds exactly. Two groups that share one stay together, which leaks nothing.
float group_of(const RawRow& row, std::size_t column, const CellParser& parser) {
  if (row.cell(column, parser).kind == Cell::Kind::missing) {
    return missing_cell;
  }
  return static_cast<float>(hash_of_text(composed(row.text(column))) >> 40U);
}

}  // namespace

Converter::Converter(TableLayout& layout, bool numeric_classes)
    : columns_(layout.columns),
      width_(layout.width()),
      task_(layout.task),
      spellings_(columns_.size()),
      unseen_(columns_.size()),
      numeric_classes_(numeric_classes) {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    for (std::size_t code = 0; code < column.categories.size(); ++code) {
      spellings_[index].add(column.categories[code], static_cast<float>(code));
      const auto number = parse_number(column.categories[code], layout.reading.decimal);
      if (column.role == Role::target && number) {
        class_of_number_.emplace(*number, static_cast<float>(code));
      }
    }
  }
}

void Converter::convert(const RawRow& row, const FileSpelling& spelling, std::span<float> cells) {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    convert_cell(row, index, spelling, cells);
  }
}

void Converter::convert(RawRows& rows, const FileSpelling& spelling, std::span<float> cells) {
  try {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (columns_[index].kind != ColumnKind::ignored) {
        convert_column(rows, index, spelling, cells);
      }
    }
  } catch (const InputError&) {
    // A later column may have a fault in an earlier row.
    for (std::size_t row = 0; row < rows.size(); ++row) {
      convert(rows[row], spelling, cells.subspan(row * width_, width_));
    }
    throw;
  }
}

/// Takes a short cut for an input's ordinary numbers, and for a category that was looked up before.
void Converter::convert_column(RawRows& rows, std::size_t index, const FileSpelling& spelling,
                               std::span<float> cells) {
  const Column& column = columns_[index];
  const std::span<const RawCell> raws = rows.column(index).cells;
  const std::span<const RawWord> words = rows.column(index).words;
  const bool holds_numbers = column.kind == ColumnKind::numeric && column.role == Role::input;
  const double offset = column.offset;
  const std::size_t slot = column.slot;
  const std::size_t width = width_;
  for (std::size_t row = 0; row < raws.size(); ++row) {
    const RawCell& raw = raws[row];
    if (holds_numbers && raw.kind == Cell::Kind::number && std::abs(raw.number) <= largest_cell) {
      cells[row * width + slot] = static_cast<float>(raw.number - offset);
    } else if (raw.word != RawCell::no_word && words[raw.word].category) {
      cells[row * width + slot] = *words[raw.word].category;
    } else {
      convert_cell(rows[row], index, spelling, cells.subspan(row * width, width));
    }
  }
}

void Converter::convert_cell(const RawRow& row, std::size_t index, const FileSpelling& spelling,
                             std::span<float> cells) {
  const Column& column = columns_[index];
  switch (column.kind) {
    case ColumnKind::numeric:
      cells[column.slot] = number_of(row, index, spelling.parser);
      break;
    case ColumnKind::categorical:
      cells[column.slot] = column.role == Role::group ? group_of(row, index, spelling.parser)
                                                      : category_of(row, index, spelling.parser);
      break;
    case ColumnKind::date:
      write_date(seconds_of(row, index, spelling, categories_closed_),
                 cells.subspan(column.slot, column.width()));
      break;
    case ColumnKind::ignored:
      break;
  }
}

float Converter::number_of(const RawRow& row, std::size_t column, const CellParser& parser) const {
  const Cell cell = row.cell(column, parser);
  const Role role = columns_[column].role;
  if (role == Role::target && task_ == Task::multilabel) {
    return label_of(row, column, cell);
  }
  if (cell.kind != Cell::Kind::number) {
    const bool may_be_filler = role == Role::input || role == Role::time;
    if (cell.kind == Cell::Kind::missing || (cell.kind == Cell::Kind::filler && may_be_filler)) {
      return missing_cell;
    }
    refuse_text(row, column, parser.mark());
  }
  if (std::abs(cell.number) > largest_cell) {
    row.refuse(column, std::isinf(cell.number)
                           ? "is infinite; mend it, or add it to data.missing"
                           : "is too large for 32-bit arithmetic; rescale the column, or add it to "
                             "data.missing");
  }
  if (role == Role::weight && cell.number < 0) {
    row.refuse(column, "is no weight; give each row a number of 0 or more");
  }
  return static_cast<float>(cell.number - columns_[column].offset);
}

float Converter::category_of(const RawRow& row, std::size_t column, const CellParser& parser) {
  RawWord* word = row.word(column);
  if (word != nullptr && word->category) {
    return *word->category;
  }
  if (const auto known = spellings_[column].find(row.text(column))) {
    if (word != nullptr) {
      word->category = known;
    }
    return *known;
  }
  const Cell cell = row.cell(column, parser);
  if (cell.kind == Cell::Kind::missing) {
    // With a mark it might read otherwise, should a stream's decimal mark be decided later.
    if (word != nullptr && !row.has_mark(column)) {
      word->category = missing_cell;
    }
    return missing_cell;
  }
  if (const auto known = spellings_[column].find(composed(row.text(column)))) {
    spellings_[column].add(row.text(column), *known);
    return *known;
  }
  if (columns_[column].role == Role::target) {
    return class_of(row, column, cell);
  }
  if (!categories_closed_) {
    return new_category(row, column);
  }
  if (unseen_[column].count++ == 0) {
    unseen_[column].first = row.text(column);
  }
  return static_cast<float>(columns_[column].categories.size());
}

float Converter::class_of(const RawRow& row, std::size_t column, const Cell& cell) {
  // From here on, different whole numbers share a double.
  constexpr double inexact = 0x1p53;
  const bool by_number =
      numeric_classes_ && cell.kind == Cell::Kind::number && std::abs(cell.number) < inexact;
  if (const auto found = class_of_number_.find(cell.number);
      by_number && found != class_of_number_.end()) {
    return found->second;
  }
  const std::vector<std::string>& classes = columns_[column].categories;
  if (classes_closed_) {
    row.refuse(column, fmt::format("is no class of the training file (--set 'data.rename={{OLD: "
                                   "NEW}}' can make it one); {}",
                                   suggest(row.text(column), classes)));
  }
  if (classes.size() == most_classes) {
    row.refuse(column, fmt::format("is one class more than the limit of {}; check data.target and "
                                   "data.task",
                                   format_count(most_classes)));
  }
  const float code = new_category(row, column);
  if (by_number) {
    class_of_number_.emplace(cell.number, code);
  }
  return code;
}

float Converter::new_category(const RawRow& row, std::size_t column) {
  std::vector<std::string>& categories = columns_[column].categories;
  if (categories.size() == most_categories) {
    row.refuse(column, fmt::format("is one category more than the limit of {}; list the column in "
                                   "data.ignore",
                                   format_count(most_categories)));
  }
  const auto code = static_cast<float>(categories.size());
  categories.push_back(composed(row.text(column)));
  spellings_[column].add(categories.back(), code);
  return code;
}

}  // namespace descent

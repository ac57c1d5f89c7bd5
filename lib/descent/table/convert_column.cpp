#include "descent/table/convert_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "descent/core/text.hpp"
#include "descent/io/cells/markers.hpp"
#include "descent/io/unicode.hpp"

namespace descent {
namespace {

constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();
/// The difference of any two such numbers is still a float.
constexpr double largest_cell = 1e38;

/// A cell's value, or why it has none.
struct Converted {
  double value = missing_value;
  std::string fault = {};
  /// Whether it is of another form than the column's values.
  bool is_odd = false;
  /// Whether it could have several values, as other cells of its column may too.
  bool is_ambiguous = false;

  ColumnFault at(std::size_t row) const { return {row, fault, is_ambiguous}; }
};

Converted refused(std::string fault) { return {.fault = std::move(fault)}; }

Converted ambiguous(std::string fault) { return {.fault = std::move(fault), .is_ambiguous = true}; }
Converted odd(std::string fault) { return {.fault = std::move(fault), .is_odd = true}; }

class ColumnConverter {
 public:
  ColumnConverter(const Schema& schema, std::size_t index, ParsedChunk& chunk, DateOrder order,
                  const CategoryIndex* categories)
      : schema_(&schema),
        column_(&schema.columns[index]),
        parsed_(&chunk.column(index)),
        is_absent_(chunk.is_absent(index)),
        mark_(chunk.mark()),
        order_(order == DateOrder::automatic ? column_->date.order : order),
        categories_(categories) {
    if (column_->kind == ColumnKind::date) {
      placeholders_ = column_->date.placeholders(schema.rules);
    }
    if (column_->unit == units::percent) {
      largest_bare_ = std::clamp(2 * training_magnitude(), 1.0, largest_cell);
    }
  }

  ColumnOutcome convert(std::span<float> cells, std::size_t width,
                        const FormFinder& find_form) const {
    ColumnOutcome outcome;
    if (parsed_->rows_without_entry > 0) {
      outcome.fault = convert_numbers(cells, width);
    }
    std::vector<std::array<float, 2>> values;
    values.reserve(parsed_->dictionary.size());
    for (const DictionaryEntry& entry : parsed_->dictionary) {
      const Converted converted = convert_entry(entry);
      const std::optional<std::size_t> form = converted.is_odd && column_->role == Role::input
                                                  ? find_form(entry, converted.fault)
                                                  : std::nullopt;
      if (!form && is_refused(entry, converted)) {
        if (entry.first_row < outcome.fault.row) {
          outcome.fault = converted.at(entry.first_row);
        }
        return outcome;
      }
      values.push_back(form ? std::array{cell_of_form(*form), NAN} : cells_of(converted.value));
      if (is_unknown(entry, converted.value)) {
        outcome.unknown.add(entry.text, entry.rows);
      } else if (!form && (!converted.fault.empty() || is_unreadable(entry))) {
        outcome.invalid.add(entry.text, entry.rows);
      }
    }
    for (std::size_t part = 0; !values.empty() && part < column_->width(); ++part) {
      for (std::size_t row = 0; row < parsed_->entry_of.size(); ++row) {
        if (const std::uint32_t entry = parsed_->entry_of[row]; entry != ParsedColumn::no_entry) {
          cells[row * width + part] = values[entry][part];
        }
      }
    }
    return outcome;
  }

 private:
  /// For a cell that has none of the column's forms.
  bool is_refused(const DictionaryEntry& entry, const Converted& converted) const {
    return !tolerated(converted).fault.empty() &&
           !(converted.is_odd && is_to_be_expected(form_of(entry.text), *column_));
  }

  /// Whether it is a category that the column lacks, or a time that has gained or lost its zone.
  bool is_unknown(const DictionaryEntry& entry, double value) const {
    if (column_->kind == ColumnKind::date) {
      return !std::isnan(value) && column_->date.has_zone &&
             parsed_->dates[entry.date].any()->has_zone != column_->date.has_zone;
    }
    return categories_ != nullptr && column_->kind != ColumnKind::text &&
           value == static_cast<double>(column_->categories.size());
  }

  /// Under `invalid: missing`, parsing has made such a cell a missing one already.
  static bool is_unreadable(const DictionaryEntry& entry) {
    return entry.kind == DictionaryEntry::Kind::missing && !is_usual_marker(entry.text) &&
           !is_filler(entry.text);
  }

  /// For the cells that have no entry.
  ColumnFault convert_numbers(std::span<float> cells, std::size_t width) const {
    const std::span<const double> numbers = parsed_->numbers;
    const bool is_bounded = column_->role == Role::weight || is_label();
    const double offset = column_->offset;
    const double largest = largest_bare_;
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      double number = numbers[row];
      if ((is_bounded || std::abs(number) > largest) &&
          parsed_->entry_of[row] == ParsedColumn::no_entry) [[unlikely]] {
        const Converted converted = tolerated(checked_bare(number));
        if (!converted.fault.empty()) {
          return converted.at(row);
        }
        number = converted.value;
      }
      cells[row * width] = static_cast<float>(number - offset);
    }
    return {};
  }

  /// Only a date with a time takes the second cell.
  std::array<float, 2> cells_of(double value) const {
    if (column_->kind != ColumnKind::date) {
      return {static_cast<float>(value - column_->offset)};
    }
    const double days = std::floor(value / seconds_per_day);
    return {static_cast<float>(days), static_cast<float>(value - days * seconds_per_day)};
  }

  /// Infinite while the training range is unknown.
  double training_magnitude() const {
    return std::max(std::abs(column_->lowest_cell.value_or(HUGE_VAL) + column_->offset),
                    std::abs(column_->highest_cell.value_or(HUGE_VAL) + column_->offset));
  }

  bool is_label() const {
    return column_->role == Role::target && schema_->task != Task::regression;
  }
  bool may_have_gaps() const { return column_->role == Role::input || column_->role == Role::time; }

  Converted tolerated(Converted converted) const {
    return column_->invalid == InvalidCells::missing && may_have_gaps() ? Converted{converted.value}
                                                                        : converted;
  }

  Converted convert_entry(const DictionaryEntry& entry) const {
    if (column_->role == Role::weight && entry.kind != DictionaryEntry::Kind::number &&
        !is_absent_) {
      return checked(-1);
    }
    if (entry.is_missing_in(*column_)) {
      return {};
    }
    if (column_->has_categories()) {
      return {category_of(entry)};
    }
    if (may_have_gaps() && (entry.kind == DictionaryEntry::Kind::filler ||
                            std::ranges::count(column_->missing, entry.text) > 0)) {
      return {};
    }
    return column_->kind == ColumnKind::date ? seconds_of(entry) : number_of(entry);
  }

  double category_of(const DictionaryEntry& entry) const {
    if (column_->role == Role::group) {
      // A hash that a float holds exactly. Two groups that share one stay together, which leaks
      // nothing.
      return static_cast<double>(hash_of_text(schema_->format == current_format
                                                  ? loose_spelling(entry.text, mark_)
                                                  : composed(entry.text)) >>
                                 40U);
    }
    const std::size_t among_unknown =
        column_->kind == ColumnKind::text ? &entry - parsed_->dictionary.data() : 0;
    return static_cast<double>(
        categories_->find(entry.text, mark_).value_or(column_->categories.size() + among_unknown));
  }

  Converted number_of(const DictionaryEntry& entry) const {
    if (entry.kind != DictionaryEntry::Kind::number) {
      const bool holds_booleans = column_->lowest_cell == 0.0 && column_->highest_cell == 1.0;
      if (const auto boolean = parse_boolean(entry.text);
          boolean && (holds_booleans || is_label())) {
        return {*boolean ? 1.0 : 0.0};
      }
      // A unit without its number, as in `bhp`, is what a template leaves of a missing one.
      if (const auto bare = column_->unit.empty() || !may_have_gaps()
                                ? std::nullopt
                                : parse_quantity("1 " + std::string(entry.text), mark_);
          bare && bare->unit == column_->unit && bare->value == 1) {
        return {};
      }
      return is_label() ? checked(-1) : unreadable("a number");
    }
    return std::isnan(entry.quantity.value)
               ? Converted{.fault = mark_fault(), .is_ambiguous = mark_ == Decimal::automatic}
               : in_unit(entry.quantity);
  }

  Converted in_unit(const Quantity& quantity) const {
    const std::string& unit = column_->unit;
    if (quantity.unit.empty()) {
      return checked_bare(quantity.value);
    }
    // Among larger numbers, 80% may as well mean 80.
    if (quantity.unit == units::percent && unit.empty() && training_magnitude() <= 1) {
      return checked(quantity.value);
    }
    if (const std::string_view fault = time_fault(quantity); !fault.empty()) {
      return ambiguous(std::string(fault));
    }
    if (const std::optional<double> value = value_in_unit(quantity, unit)) {
      return checked(*value);
    }
    if (quantity.unit == units::magnitude && unit.empty()) {
      return unreadable("a number");
    }
    return odd(fmt::format(
        "has the unit {}, but the column's numbers have {}; write them all in one unit, or add it "
        "to data.missing",
        quote(quantity.unit), unit.empty() ? "none" : quote(unit)));
  }

  /// Two fields may be hours and minutes or minutes and seconds, which matters beside three.
  std::string_view time_fault(const Quantity& time) const {
    if (time.unit == units::hours_minutes && column_->unit == units::duration) {
      return "may be hours and minutes or minutes and seconds, beside times with three fields; "
             "write all the column's times as h:mm:ss";
    }
    if (time.unit != units::duration || column_->unit != units::hours_minutes) {
      return {};
    }
    const double earliest = std::min(3600.0, column_->lowest_cell.value_or(0) + column_->offset);
    return std::fmod(time.value, 60) == 0 && time.value >= earliest
               ? ""
               : "does not fit the training times, whose two fields were read as hours and "
                 "minutes; write it as those were, or train on times written as h:mm:ss";
  }

  Converted checked_bare(double number) const {
    if (std::abs(number) > largest_bare_ && std::abs(number) <= largest_cell) {
      return refused(
          "has no percent sign, unlike the column's cells, of which 38% is 0.38; add "
          "the sign, or divide it by 100");
    }
    return checked(number);
  }

  std::string mark_fault() const {
    if (mark_ == Decimal::automatic) {
      return "may have a decimal mark or a mark between thousands, and the other cells do not "
             "tell; set data.decimal to comma or point";
    }
    const std::string other = name_of(mark_ == Decimal::comma ? Decimal::point : Decimal::comma);
    return fmt::format(
        "is a number only with a decimal {0}, but the file is read with a decimal {1}; fix the "
        "cell, or if all in a CSV file are written so, pass --set data.decimal={0}",
        other, name_of(mark_));
  }

  Converted checked(double number) const {
    if (is_label() && schema_->has_class_columns()) {
      return number >= 0 && number <= 1
                 ? Converted{number}
                 : refused("is no probability from 0 to 1, as a class's column must hold");
    }
    if (is_label() && number != 0 && number != 1) {
      return refused("is not 0, 1, true, false, yes or no, as a multilabel target must be");
    }
    if (std::abs(number) > largest_cell) {
      return refused(std::isinf(number) ? "is infinite; fix the cell, or add it to data.missing"
                                        : "is too large for 32-bit arithmetic; rescale the column, "
                                          "or add it to data.missing");
    }
    if (column_->role == Role::weight && number < 0) {
      return refused("is no weight; give each row a number of 0 or more");
    }
    return {number};
  }

  Converted seconds_of(const DictionaryEntry& entry) const {
    if (entry.kind != DictionaryEntry::Kind::date) {
      if (schema_->rules == InferenceRules::full &&
          is_digit_placeholder(parse_number(entry.text, mark_).value_or(missing_value))) {
        return {};
      }
      const std::string& pattern = column_->date.pattern;
      return unreadable(pattern.empty() ? "a date" : "a date of the format " + quote(pattern));
    }
    const DateReadings& readings = parsed_->dates[entry.date];
    const std::optional<Date> date = readings.in(order_);
    if (!date) {
      return Converted{.fault = order_fault(readings),
                       .is_ambiguous = order_ == DateOrder::automatic};
    }
    const double seconds = date->seconds(column_->date.first_year);
    const auto holds = [&](const TimeSpan& span) {
      return seconds >= span.from && seconds < span.until;
    };
    return {std::ranges::any_of(placeholders_, holds) ? missing_value : seconds};
  }

  std::string order_fault(const DateReadings& readings) const {
    if (order_ != DateOrder::automatic) {
      return fmt::format(
          "is no date in the column's order, {}; write all its dates in one order, and name that "
          "in data.date_order",
          name_of(order_));
    }
    return fmt::format(
        "may have the {}, and the other dates do not tell; set data.date_order to day_first{}, or "
        "give the column a format in data.columns",
        readings.year_first ? "year first or last" : "day or the month first",
        readings.year_first ? ", month_first or year_first" : " or month_first");
  }

  Converted unreadable(std::string_view what) const {
    if (column_->role == Role::target) {
      return odd(fmt::format(
          "is not {}, as the target must be; fix the cell or add it to data.missing, or if the "
          "target holds classes, train with data.task: classification",
          what));
    }
    return odd(fmt::format(
        "is not {0}, as the column's cells must be; fix the cell, add it to data.missing, or read "
        "all such as missing with data.columns: {{{1}: {{type: {2}, invalid: missing}}}}. In "
        "training, data.categorical or data.ignore can take the column instead",
        what, quote(column_->name), name_of(column_->kind)));
  }

  const Schema* schema_;
  const Column* column_;
  const ParsedColumn* parsed_;
  bool is_absent_;
  Decimal mark_;
  DateOrder order_;
  const CategoryIndex* categories_;
  std::vector<TimeSpan> placeholders_;
  double largest_bare_ = largest_cell;
};

}  // namespace

ColumnOutcome convert_column(const Schema& schema, std::size_t index, ParsedChunk& chunk,
                             DateOrder order, const CategoryIndex* categories,
                             const FormFinder& find_form, std::span<float> cells,
                             std::size_t width) {
  return ColumnConverter(schema, index, chunk, order, categories).convert(cells, width, find_form);
}

}  // namespace descent

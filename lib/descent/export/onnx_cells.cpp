#include "descent/export/onnx_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "descent/core/text.hpp"
#include "descent/io/cells/markers.hpp"
#include "descent/io/cells/quantity.hpp"
#include "descent/io/unicode.hpp"
#include "descent/table/categories.hpp"
#include "descent/table/forms.hpp"

namespace descent::onnx {
namespace {

constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();

std::vector<std::string> markers_of(const Column& column, const Schema& schema) {
  std::vector<std::string> markers = schema.missing;
  markers.insert(markers.end(), column.missing.begin(), column.missing.end());
  std::ranges::transform(markers, markers.begin(), trim);
  for (const std::string_view marker : usual_markers()) {
    if (!column.takes_as_category(marker)) {
      markers.emplace_back(marker);
    }
  }
  return markers;
}

/// The number, or for a date the seconds, that a text spells in this column.
std::optional<double> spelt_value(const std::string& text, const Column& column,
                                  const Schema& schema) {
  if (column.kind == ColumnKind::date) {
    const std::string& pattern = column.date.pattern;
    const auto date =
        (pattern.empty() ? parse_date(text) : parse_date(text, pattern)).in(column.date.order);
    return date ? std::optional(date->seconds(column.date.first_year)) : std::nullopt;
  }
  const Decimal mark = parse_number(text) ? Decimal::point : schema.decimal;
  if (schema.rules == InferenceRules::basic) {
    return parse_number(text, mark);
  }
  const std::optional<Quantity> quantity = parse_quantity(text, mark);
  return quantity ? value_in_unit(*quantity, column.unit) : std::nullopt;
}

/// The values of a column of numbers or dates that are read as others; NaN is a missing cell.
std::map<double, double> replacements_in(const Column& column, const Schema& schema) {
  const std::vector<std::string> markers = markers_of(column, schema);
  std::map<double, double> replacements;
  for (const std::string& marker : markers) {
    if (const auto value = spelt_value(marker, column, schema)) {
      replacements[*value] = missing_number;
    }
    // A marker matches the number as it is written, with or without the column's unit.
    const auto number =
        parse_number(marker, parse_number(marker) ? Decimal::point : schema.decimal);
    if (number && column.kind == ColumnKind::numeric) {
      replacements[*number] = missing_number;
      replacements[column.unit == units::percent ? *number / 100 : *number] = missing_number;
    }
  }
  const std::map<double, double> missing = replacements;
  for (const auto& [before, after] : schema.rename.of(column.name)) {
    const auto from = spelt_value(before, column, schema);
    const auto to = spelt_value(after, column, schema);
    const bool is_gap =
        is_filler(after) || std::ranges::count(markers, after) > 0 || (to && missing.contains(*to));
    if (from && (to || is_gap)) {
      replacements[*from] = is_gap ? missing_number : *to;
    }
  }
  return replacements;
}

/// [rows, 1].
Name read_values(Builder& graph, const Name& input, const Column& column, const Schema& schema) {
  Name values = input;
  for (const auto& [before, after] : replacements_in(column, schema)) {
    const Name matches = graph.apply("Equal", {input, graph.scalar(before)});
    values = graph.apply("Where", {matches, graph.scalar(after), values});
  }
  return graph.reshape(values, {1});
}

/// Adds the column's forms to the cells, and returns its values without the sentinels.
Name read_forms(Builder& graph, Name values, const Column& column, Cells& cells) {
  if (column.forms.empty()) {
    return values;
  }
  const Name stored =
      graph.cast(graph.apply("Sub", {values, graph.scalar(column.offset)}), Type::float32);
  const Name never = graph.apply("Less", {stored, stored});
  for (const std::string& form : column.forms) {
    const std::optional<float> cell = sentinel_cell(column, form);
    const Name& matches = cells.forms[{column.name, form}] =
        cell ? graph.apply("Equal", {stored, graph.scalar(*cell)}) : never;
    values = cell ? graph.apply("Where", {matches, graph.scalar(missing_number), values}) : values;
  }
  return values;
}

/// A table keeps whole days and perhaps, as a float, the seconds since midnight.
Name stored_seconds(Builder& graph, Name seconds, const DateFormat& format, InferenceRules rules) {
  for (const auto [from, until] : format.placeholders(rules)) {
    const Name within =
        graph.apply("And", {graph.apply("GreaterOrEqual", {seconds, graph.scalar(from)}),
                            graph.apply("Less", {seconds, graph.scalar(until)})});
    seconds = graph.apply("Where", {within, graph.scalar(missing_number), seconds});
  }
  const Name day = graph.scalar(seconds_per_day);
  const Name days = graph.apply("Floor", {graph.apply("Div", {seconds, day})});
  Name midnight = graph.apply("Mul", {days, day});
  if (!format.has_time) {
    return midnight;
  }
  const Name time = graph.cast(graph.apply("Sub", {seconds, midnight}), Type::float32);
  return graph.apply("Add", {midnight, graph.cast(time, Type::float64)});
}

/// Other ways in which programs write a category.
std::vector<std::string> usual_spellings(const std::string& category) {
  std::vector<std::string> stems{category, normalized(category)};
  if (const std::optional<double> value = parse_number(category)) {
    stems.push_back(format_number(*value));
    stems.push_back(fmt::format("{:.1f}", *value));
  }
  if (const std::optional<bool> boolean = parse_boolean(category)) {
    for (const auto& spellings : boolean_spellings()) {
      stems.emplace_back(spellings.at(*boolean ? 1 : 0));
    }
  }
  std::vector<std::string> spellings = stems;
  for (const std::string& stem : stems) {
    for (const Capitals capitals :
         {Capitals::all, Capitals::each_word, Capitals::first_word, Capitals::none}) {
      spellings.push_back(with_capitals(stem, capitals));
    }
  }
  spellings.push_back(decomposed(category));
  return spellings;
}

/// A graph can only look texts up, so this lists the usual spellings of each category and marker,
/// with the place that `predict` finds for them.
std::map<std::string, std::int64_t> places_of_texts(const Column& column, const Schema& schema) {
  const std::int64_t unseen = std::ssize(column.categories);
  const std::int64_t missing = unseen + 1;
  const CategoryIndex index(column, schema);
  const auto place_of = [&](const std::string& text) {
    return static_cast<std::int64_t>(index.find(text, Decimal::point).value_or(unseen));
  };
  std::map<std::string, std::int64_t> written;
  for (const std::string& category : column.categories) {
    for (const std::string& spelling : usual_spellings(category)) {
      written.emplace(spelling, place_of(spelling));
    }
  }
  for (const std::string& marker : markers_of(column, schema)) {
    written[marker] = missing;
    if (const std::optional<double> number = parse_number(marker)) {
      for (const std::string& spelling : usual_spellings(format_number(*number))) {
        written[parse_number(spelling) ? spelling : marker] = missing;
      }
    }
  }
  std::map<std::string, std::int64_t> places = written;
  for (const auto& [before, after] : schema.rename.of(column.name)) {
    const auto known = written.find(after);
    for (const std::string& spelling : {before, composed(before), decomposed(before)}) {
      places[spelling] = known != written.end() ? known->second : place_of(after);
    }
  }
  std::erase_if(places, [&](const auto& entry) { return entry.second == unseen; });
  return places;
}

Name read_places(Builder& graph, const Name& input, const Column& column, const Schema& schema) {
  std::vector<std::string> texts;
  Integers places;
  for (const auto& [text, place] : places_of_texts(column, schema)) {
    texts.push_back(text);
    places.push_back(place);
  }
  const std::int64_t unseen = std::ssize(column.categories);
  return graph.apply(
      "LabelEncoder", {input},
      {{"keys_strings", texts}, {"values_int64s", places}, {"default_int64", unseen}});
}

Name read_texts(Builder& graph, const Name& input, const Name& places, const Column& column) {
  std::vector<std::string> known = column.categories;
  known.resize(known.size() + 2);
  const Name is_unseen =
      graph.apply("Equal", {places, graph.scalar<std::int64_t>(std::ssize(column.categories))});
  return graph.apply("Where",
                     {is_unseen, input, graph.apply("Gather", {graph.list(known), places})});
}

}  // namespace

Cells add_inputs(Builder& graph, const Schema& schema, bool as_matrix) {
  std::map<std::size_t, std::pair<const Column*, Name>> by_slot;
  const std::size_t count = std::ranges::count_if(schema.columns, &Column::is_given_to_predict);
  const Name matrix =
      as_matrix ? graph.cast(graph.input("inputs", Type::float32, count), Type::float64) : "";
  for (std::size_t place = 0; const Column& column : schema.columns) {
    if (column.is_input()) {
      by_slot[column.slot] = {&column, as_matrix ? graph.column(matrix, place) : ""};
    }
    place += column.is_given_to_predict() ? 1 : 0;
  }
  for (auto& [column, input] : by_slot | std::views::values) {
    input = as_matrix ? input
                      : graph.input(column->name,
                                    column->has_categories() ? Type::string : Type::float64);
  }
  Cells cells;
  std::vector<Name> numbers;
  std::vector<double> offsets;
  for (const auto& [column, input] : by_slot | std::views::values) {
    if (column->has_categories()) {
      const Name& places = cells.by_column[column->name] =
          read_places(graph, input, *column, schema);
      if (column->kind == ColumnKind::text) {
        cells.texts[column->name] = read_texts(graph, input, places, *column);
      }
    } else if (column->kind == ColumnKind::date) {
      const Name seconds =
          read_forms(graph, read_values(graph, input, *column, schema), *column, cells);
      cells.by_column[column->name] = stored_seconds(graph, seconds, column->date, schema.rules);
    } else {
      numbers.push_back(
          read_forms(graph, read_values(graph, input, *column, schema), *column, cells));
      offsets.push_back(column->offset);
    }
  }
  if (!numbers.empty()) {
    const Name shifted = graph.apply("Sub", {graph.join(numbers), graph.list(offsets)});
    cells.numbers = graph.cast(shifted, Type::float32);
  }
  return cells;
}

}  // namespace descent::onnx

#include "descent/model/onnx_cells.hpp"

#include <cmath>
#include <limits>

#include "descent/data/cell.hpp"
#include "descent/data/date.hpp"
#include "descent/data/number.hpp"
#include "descent/data/unicode.hpp"

namespace descent::onnx {
namespace {

/// The number, or for a date the seconds, that a text spells in this column.
std::optional<double> spelt_value(const std::string& text, const Column& column,
                                  const Reading& reading) {
  if (column.kind == ColumnKind::numeric) {
    const auto plain = parse_number(text);
    return plain ? plain : parse_number(text, reading.decimal);
  }
  const auto [day_first, month_first] = parse_date(text);
  const bool prefers_month = reading.date_order.of(column.name) == DateOrder::month_first;
  return prefers_month || !day_first ? month_first : day_first;
}

/// The values of a column of numbers or dates that are read as others; NaN is a missing cell.
std::map<double, double> replacements_in(const Column& column, const Reading& reading) {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  std::map<double, double> replacements;
  const auto replace = [&](const std::string& text, std::optional<double> after) {
    const auto before = spelt_value(text, column, reading);
    if (before && !std::isnan(*before) && after) {
      replacements[*before] = *after;
    }
  };
  const CellParser parser(reading.missing, reading.decimal);
  for (const std::string& marker : parser.missing_markers()) {
    replace(marker, missing);
  }
  for (const auto& [before, after] : reading.rename.of(column.name)) {
    const Cell::Kind kind = parser.parse(after).kind;
    const bool is_gap = kind == Cell::Kind::missing || kind == Cell::Kind::filler;
    replace(before, is_gap ? missing : spelt_value(after, column, reading));
  }
  return replacements;
}

/// [rows, 1].
Name read_values(Builder& graph, const Name& input, const Column& column, const Reading& reading) {
  Name values = input;
  for (const auto& [before, after] : replacements_in(column, reading)) {
    const Name matches = graph.apply("Equal", {input, graph.scalar(before)});
    values = graph.apply("Where", {matches, graph.scalar(after), values});
  }
  return graph.reshape(values, {1});
}

/// A table keeps whole days and perhaps, as a float, the seconds since midnight.
Name stored_seconds(Builder& graph, const Name& seconds, bool has_time) {
  const Name day = graph.scalar(seconds_per_day);
  const Name days = graph.apply("Floor", {graph.apply("Div", {seconds, day})});
  Name midnight = graph.apply("Mul", {days, day});
  if (!has_time) {
    return midnight;
  }
  const Name time = graph.cast(graph.apply("Sub", {seconds, midnight}), Type::float32);
  return graph.apply("Add", {midnight, graph.cast(time, Type::float64)});
}

/// Every text that is known to stand for a category or a missing cell, and its place.
std::map<std::string, std::int64_t> places_of_texts(const Column& column, const Reading& reading) {
  const std::int64_t unseen = std::ssize(column.categories);
  const std::int64_t missing = unseen + 1;
  const CellParser parser(reading.missing, reading.decimal);
  std::map<std::string, std::int64_t> written;
  for (std::int64_t place = 0; place < unseen; ++place) {
    written.emplace(column.categories[place], place);
    written.emplace(decomposed(column.categories[place]), place);
  }
  for (const std::string& marker : parser.missing_markers()) {
    written.emplace(marker, missing);
  }

  std::map<std::string, std::int64_t> places = written;
  for (const auto& [before, after] : reading.rename.of(column.name)) {
    std::int64_t place = parser.parse(after).kind == Cell::Kind::missing ? missing : unseen;
    if (const auto known = written.find(composed(after)); known != written.end()) {
      place = known->second;
    }
    for (const std::string& spelling : {before, composed(before), decomposed(before)}) {
      places[spelling] = place;
    }
  }
  return places;
}

Name read_places(Builder& graph, const Name& input, const Column& column, const Reading& reading) {
  std::vector<std::string> texts;
  Integers places;
  for (const auto& [text, place] : places_of_texts(column, reading)) {
    texts.push_back(text);
    places.push_back(place);
  }
  const std::int64_t unseen = std::ssize(column.categories);
  return graph.apply(
      "LabelEncoder", {input},
      {{"keys_strings", texts}, {"values_int64s", places}, {"default_int64", unseen}});
}

}  // namespace

Cells add_inputs(Builder& graph, const TableLayout& layout) {
  std::map<std::string, Name> inputs;
  for (const Column& column : layout.columns) {
    const bool is_text = column.kind == ColumnKind::categorical;
    inputs[column.name] = graph.input(column.name, is_text ? Type::string : Type::float64);
  }

  Cells cells;
  std::vector<Name> numbers;
  std::vector<double> offsets;
  for (const Column& column : layout.columns) {
    const Name& input = inputs[column.name];
    if (column.kind == ColumnKind::categorical) {
      cells.by_column[column.name] = read_places(graph, input, column, layout.reading);
    } else if (column.kind == ColumnKind::date) {
      const Name seconds = read_values(graph, input, column, layout.reading);
      cells.by_column[column.name] = stored_seconds(graph, seconds, column.has_time);
    } else {
      numbers.push_back(read_values(graph, input, column, layout.reading));
      offsets.push_back(column.offset);
    }
  }
  if (!numbers.empty()) {
    const Name shifted = graph.apply("Sub", {graph.join(numbers), graph.list(offsets)});
    cells.numbers = graph.cast(shifted, Type::float32);
  }
  return cells;
}

}  // namespace descent::onnx

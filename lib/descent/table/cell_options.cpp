#include "descent/table/cell_options.hpp"

namespace descent {

std::vector<std::string> choice_names(ColumnKind) {
  return {"auto", "numeric", "categorical", "date", "text", "ignored"};
}

std::vector<std::string> choice_names(InvalidCells) { return {"error", "missing"}; }

void ColumnOptions::declare(Options& options) {
  options.add("type", type, "What the column holds.");
  options
      .add("format", format,
           "The format of a date column: strftime's codes, `unix_seconds` or `unix_milliseconds`.")
      .sparse();
  options.add("missing", missing, "What marks a missing cell in this column alone.");
  options.add(
      "invalid", invalid,
      "Whether a cell that cannot be read as the column's type is an error, or counts as missing.");
  options.check(
      "format", [this] { return !format || type == ColumnKind::date; }, "needs `type: date`");
  options.check(
      "invalid",
      [this] {
        return invalid == InvalidCells::error || type == ColumnKind::numeric ||
               type == ColumnKind::date;
      },
      "needs `type: numeric` or `type: date`");
}

void Codec<ColumnOptions>::read(const Value& value, ColumnOptions& target, const Place& place) {
  if (!value.is_map()) {
    Codec<ColumnKind>::read(value, target.type, place);
    return;
  }
  Options options;
  target.declare(options);
  options.read(value, place);
  if (const std::string fault = target.format ? date_format_fault(*target.format) : "";
      !fault.empty()) {
    const Value* format = value.find("format");
    (place / "format").report(format != nullptr ? *format : value, fault);
  }
}

Value Codec<ColumnOptions>::write(ColumnOptions source) {
  Options options;
  source.declare(options);
  return options.write();
}

Value Codec<ColumnOptions>::schema(ColumnOptions fallback) {
  Options options;
  fallback.declare(options);
  return any_of({Codec<ColumnKind>::schema(fallback.type), options.schema()});
}

void CellOptions::declare(Options& options) {
  options.add("columns", columns,
              "Maps a column's name to its type, or to a map that also says how to read it.");
  options.add("missing", missing, "What marks a missing cell, besides the usual markers.");
  options.add("rename", rename,
              "Replaces cell values on reading: {old: new} in all columns, or {column: {old: new}} "
              "in one.");
  options.add("decimal", decimal, "The decimal mark; `auto` decides it for each file.");
  options.add("date_order", date_order,
              "How to read 01/02/24, in all columns or as {column: order}.");
}

void Codec<DateOrders>::read(const Value& value, DateOrders& target, const Place& place) {
  target = {};
  if (value.is_map()) {
    Codec<decltype(target.columns)>::read(value, target.columns, place);
  } else {
    Codec<DateOrder>::read(value, target.everywhere, place);
  }
}

Value Codec<DateOrders>::write(const DateOrders& source) {
  return source.columns.empty() ? Codec<DateOrder>::write(source.everywhere)
                                : Codec<decltype(source.columns)>::write(source.columns);
}

Value Codec<DateOrders>::schema(const DateOrders& fallback) {
  return any_of({Codec<DateOrder>::schema(fallback.everywhere),
                 Codec<decltype(fallback.columns)>::schema(fallback.columns)});
}

Renames::Pairs Renames::of(const std::string& column) const {
  const auto found = columns.find(column);
  Pairs pairs = found == columns.end() ? Pairs() : found->second;
  pairs.insert(everywhere.begin(), everywhere.end());
  return pairs;
}

void Codec<Renames>::read(const Value& value, Renames& target, const Place& place) {
  target = {};
  if (!value.is_map()) {
    place.report(value, "expected {old: new} or {column: {old: new}}, got " + value.describe());
    return;
  }
  for (const auto& [key, item] : value.entries()) {
    if (item.is_map()) {
      Codec<Renames::Pairs>::read(item, target.columns[key], place / key);
    } else if (!item.is_null()) {
      Codec<std::string>::read(item, target.everywhere[key], place / key);
    }
  }
}

Value Codec<Renames>::write(const Renames& source) {
  Value entries = Codec<Renames::Pairs>::write(source.everywhere);
  for (const auto& [column, pairs] : source.columns) {
    entries.set(column, Codec<Renames::Pairs>::write(pairs));
  }
  return entries;
}

Value Codec<Renames>::schema(const Renames&) {
  const Value entry = any_of({Codec<std::string>::schema({}), Codec<Renames::Pairs>::schema({})});
  return Value::map({{"type", "object"}, {"additionalProperties", entry}});
}

}  // namespace descent

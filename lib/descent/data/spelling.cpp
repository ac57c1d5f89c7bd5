#include "descent/data/spelling.hpp"

namespace descent {

std::vector<std::string> choice_names(Decimal) { return {"auto", "point", "comma"}; }
std::vector<std::string> choice_names(DateOrder) { return {"auto", "day_first", "month_first"}; }

DateOrder DateOrders::of(const std::string& column) const {
  const auto found = columns.find(column);
  return found == columns.end() ? everywhere : found->second;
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

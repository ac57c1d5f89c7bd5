#include "descent/table/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/table/name_index.hpp"

namespace descent {
namespace {

/// A wide table's schema stays small if each column has only the keys that are of use to it.
Value without_defaults(Value map, const Value& defaults) {
  std::erase_if(map.entries(),
                [&](const Value::Entry& entry) { return entry.value == defaults.at(entry.key); });
  return map;
}

void check_saved_schema(const Schema& schema) {
  const std::set<std::string> names(schema.layout.names.begin(), schema.layout.names.end());
  const std::set<std::string> targets(schema.targets.begin(), schema.targets.end());
  const auto is_unsound = [&](const Column& column) {
    return column.kind == ColumnKind::automatic ||
           (column.role == Role::target) != targets.contains(column.name);
  };
  if (names.size() != schema.columns.size() || targets.size() != schema.targets.size() ||
      targets.empty() || !std::ranges::includes(names, targets) ||
      std::ranges::any_of(schema.columns, is_unsound) || schema.layout.separator.size() != 1 ||
      schema.task == Task::automatic) {
    throw InputError("the saved schema is damaged");
  }
}

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

void apply_to_column(const ColumnOptions& options, Column& column) {
  if (options.type != ColumnKind::automatic && column.kind != options.type) {
    if (column.kind != ColumnKind::automatic) {
      throw InputError(fmt::format("data.columns: {} was {} in training, which cannot change",
                                   quote(column.name), name_of(column.kind)));
    }
    column.kind = options.type;
  }
  append(column.missing, options.missing);
  column.invalid = options.invalid == InvalidCells::missing ? options.invalid : column.invalid;
  column.date.pattern = options.format.value_or(column.date.pattern);
}

}  // namespace

std::vector<std::string> choice_names(Role) {
  return {"input", "target", "weight", "group", "time"};
}

void DateFormat::declare(Options& options) {
  options.add("pattern", pattern, "The declared format.");
  options.add("order", order, "The order of its fields.");
  options.add("order_is_given", order_is_given, "Whether a key set that.");
  options.add("first_year", first_year, "Of two-digit years.").at_least(-100).at_most(9999);
  options.add("has_time", has_time, "Whether the time of day counts.");
  options.add("has_early_dates", has_early_dates, "Whether 1900-01-01 is a date.");
  options.add("has_late_dates", has_late_dates, "Whether 2099-12-31 is a date.");
  options.add("has_zone", has_zone, "Whether its times name their zone.").sparse();
}

std::vector<TimeSpan> DateFormat::placeholders(InferenceRules rules) const {
  if (rules == InferenceRules::basic) {
    return {};
  }
  const auto start_of = [](std::int16_t year, std::uint8_t month, std::uint8_t day) {
    return Date{year, month, day}.seconds(0);
  };
  std::vector<TimeSpan> spans{{-HUGE_VAL, start_of(2, 1, 1)}, {start_of(2999, 1, 1), HUGE_VAL}};
  // A zone may move each by a day.
  if (!has_early_dates) {
    spans.push_back({start_of(1752, 12, 31), start_of(1753, 1, 2)});
    spans.push_back({start_of(1899, 12, 29), start_of(1900, 1, 2)});
  }
  if (!has_late_dates) {
    spans.push_back({start_of(2099, 12, 30), start_of(2999, 1, 1)});
  }
  return spans;
}

void Column::declare(Options& options) {
  options.add("name", name, "Its name.");
  options.add("kind", kind, "What it holds.");
  options.add("role", role, "What it is for.");
  options.add("missing", missing, "Its own markers of a missing cell.");
  options.add("invalid", invalid, "What an unreadable cell is.");
  options.add("unit", unit, "The unit of its numbers.");
  options.add("offset", offset, "A number is its cell plus this.");
  options.add("date", date, "How its dates are read.");
  options.add("categories", categories, "The categories that are known.");
  options.add("na_is_category", na_is_category, "Whether NA is one.");
  options.add("literal_markers", literal_markers, "Other markers that are categories.");
  options.add("has_few_categories", has_few_categories, "In training.");
  options.add("forms", forms, "Of its odd cells.");
  options.add("gives_target_away", gives_target_away, "In training.");
  options.add("lowest_cell", lowest_cell, "In training.");
  options.add("highest_cell", highest_cell, "In training.");
  options.add("is_id", is_id, "Whether it names the row.");
  options.add("is_also_input", is_also_input, "Whether a target is an input too.");
  options.add("is_mostly_filled", is_mostly_filled, "In training.");
}

std::size_t Column::width() const {
  if (kind == ColumnKind::ignored) {
    return 0;
  }
  return kind == ColumnKind::date && date.has_time ? 2 : 1;
}

double Column::value_in(std::span<const float> cells) const {
  if (kind != ColumnKind::date) {
    return cells[slot] + offset;
  }
  return cells[slot] * seconds_per_day + (date.has_time ? cells[slot + 1] : 0);
}

Value Schema::to_value() const {
  const Value defaults = descent::to_value(Column{});
  Value saved = Value::list();
  for (const Column& column : columns) {
    saved.push_back(without_defaults(descent::to_value(column), defaults));
  }
  return Value::map({{"columns", std::move(saved)},
                     {"targets", Value::list_of(targets)},
                     {"task", name_of(task)},
                     {"inference", name_of(rules)},
                     {"missing", Value::list_of(missing)},
                     {"rename", descent::to_value(rename)},
                     {"decimal", name_of(decimal)},
                     {"decimal_is_given", decimal_is_given},
                     {"layout", descent::to_value(layout)}});
}

Schema Schema::from_value(const Value& value) {
  const auto read = [&]<class T>(const std::string& key, T& member) {
    member = descent::from_value<T>(value.at(key), "schema." + key);
  };
  Schema schema;
  read("columns", schema.columns);
  read("targets", schema.targets);
  read("task", schema.task);
  read("inference", schema.rules);
  read("missing", schema.missing);
  read("rename", schema.rename);
  read("decimal", schema.decimal);
  read("decimal_is_given", schema.decimal_is_given);
  read("layout", schema.layout);
  schema.layout.names = names_of(schema.columns);
  check_saved_schema(schema);
  schema.assign_slots();
  return schema;
}

const Column* Schema::id() const {
  const auto found = std::ranges::find(columns, true, &Column::is_id);
  return found == columns.end() ? nullptr : &*found;
}

std::size_t Schema::width() const {
  std::size_t cells = 0;
  for (const Column& column : columns) {
    cells += column.width();
  }
  return cells;
}

void Schema::assign_slots() {
  std::size_t slot = 0;
  for (const ColumnKind kind :
       {ColumnKind::numeric, ColumnKind::date, ColumnKind::categorical, ColumnKind::text}) {
    for (Column& column : columns) {
      if (column.role != Role::target && column.kind == kind) {
        column.slot = std::exchange(slot, slot + column.width());
      }
    }
  }
  std::map<std::string_view, Column*> by_name;
  for (Column& column : columns) {
    if (column.role == Role::target) {
      by_name[column.name] = &column;
    }
  }
  for (const std::string& name : targets) {
    if (Column* target = by_name[name]) {
      target->slot = std::exchange(slot, slot + target->width());
    }
  }
}

void Schema::apply(const CellOptions& options) {
  const NameIndex index(layout.names);
  const auto named = [&](std::string_view key, const std::string& name) -> Column& {
    const auto place = index.find(name);
    if (!place) {
      throw InputError(fmt::format("data.{}: the model knows no column {}; {}", key, quote(name),
                                   suggest(name, layout.names)));
    }
    return columns[*place];
  };
  const auto give_order = [](Column& column, DateOrder order) {
    if (order != DateOrder::automatic) {
      std::tie(column.date.order, column.date.order_is_given) = std::pair(order, true);
    }
  };
  append(missing, options.missing);
  if (options.decimal != Decimal::automatic) {
    std::tie(decimal, decimal_is_given) = std::pair(options.decimal, true);
  }
  for (const auto& [before, after] : options.rename.everywhere) {
    rename.everywhere[before] = after;
  }
  for (const auto& [name, pairs] : options.rename.columns) {
    for (const auto& [before, after] : pairs) {
      rename.columns[named("rename", name).name][before] = after;
    }
  }
  for (Column& column : columns) {
    give_order(column, options.date_order.everywhere);
  }
  for (const auto& [name, order] : options.date_order.columns) {
    give_order(named("date_order", name), order);
  }
  for (const auto& [name, own] : options.columns) {
    apply_to_column(own, named("columns", name));
  }
}

bool Schema::converts_like(const Schema& other) const {
  const auto conversion = [](const Column& column) {
    return std::tie(column.kind, column.role, column.missing, column.unit, column.offset,
                    column.na_is_category, column.literal_markers, column.date.order,
                    column.date.first_year, column.date.has_time, column.date.has_early_dates,
                    column.date.has_late_dates);
  };
  return task == other.task &&
         std::ranges::equal(columns, other.columns, {}, conversion, conversion);
}

Expected Schema::expected() const {
  Expected known{layout, targets, missing};
  for (const Column& column : columns) {
    if (column.kind != ColumnKind::text) {
      append(known.known_words, column.categories);
    }
  }
  return known;
}

std::vector<std::string> names_of(const std::vector<Column>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) {
    names.push_back(column.name);
  }
  return names;
}

}  // namespace descent

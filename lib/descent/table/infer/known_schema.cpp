#include "descent/table/infer/known_schema.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/table/name_index.hpp"

namespace descent {
namespace {

Column unused_column(const std::string& name) {
  Column column;
  column.name = name;
  column.kind = ColumnKind::ignored;
  column.note = "model.init_from does not take it";
  return column;
}

void merge_column(Column& known, const Column& wanted, bool keeps_targets) {
  if (known.is_input() &&
      (!wanted.is_input() || (wanted.kind != ColumnKind::automatic && wanted.kind != known.kind))) {
    throw InputError(fmt::format(
        "column {} is a {} input of model.init_from, but this config reads it otherwise; remove "
        "that, or set model.fresh_encoders: true",
        quote(known.name), name_of(known.kind)));
  }
  if (wanted.role != Role::input && !(wanted.role == Role::target && keeps_targets)) {
    const std::string name = known.name;
    known = wanted;
    known.name = name;
  }
  known.role = wanted.role;
  known.is_id = wanted.is_id;
  known.is_also_input = wanted.is_also_input;
}

}  // namespace

Schema with_known_inputs(const Schema& requested, const Schema& known, const CellOptions& options,
                         Log& log) {
  const bool keeps_targets = requested.targets == known.targets &&
                             (requested.task == Task::automatic || requested.task == known.task);
  Schema schema = known;
  schema.task = keeps_targets ? known.task : requested.task;
  schema.targets = requested.targets;
  for (Column& column : schema.columns) {
    if (!column.is_input() && !(column.role == Role::target && keeps_targets)) {
      column = unused_column(column.name);
    }
  }
  const NameIndex index(known.layout.names);
  for (const Column& wanted : requested.columns) {
    if (const std::optional<std::size_t> place = index.find(wanted.name)) {
      merge_column(schema.columns[*place], wanted, keeps_targets);
      std::ranges::replace(schema.targets, wanted.name, schema.columns[*place].name);
      continue;
    }
    schema.columns.push_back(wanted);
    if (wanted.is_input()) {
      schema.columns.back().kind = ColumnKind::ignored;
      log.warn(fmt::format("column {} is ignored: model.init_from does not take it",
                           quote(wanted.name)));
    }
  }
  schema.layout.names = names_of(schema.columns);
  CellOptions spellings = options;
  for (auto& [name, column] : spellings.columns) {
    column.type = ColumnKind::automatic;
  }
  schema.apply(spellings);
  return schema;
}

void restore_known_columns(Schema& inferred, const Schema& requested) {
  for (std::size_t index = 0; index < inferred.columns.size(); ++index) {
    const Column& known = requested.columns[index];
    if (known.is_input() || !known.categories.empty()) {
      inferred.columns[index] = known;
    }
  }
  inferred.assign_slots();
}

void widen_ranges(Schema& summarized, const Schema& requested) {
  for (std::size_t index = 0; index < summarized.columns.size(); ++index) {
    Column& column = summarized.columns[index];
    if (const Column& known = requested.columns[index]; known.is_input() && known.lowest_cell) {
      column.lowest_cell = std::min(column.lowest_cell, known.lowest_cell);
      column.highest_cell = std::max(column.highest_cell, known.highest_cell);
    }
  }
}

}  // namespace descent

#include "descent/data/model_rows.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/data/number.hpp"

namespace descent {
namespace {

std::vector<std::string> known_categories(std::span<const Encoder> encoders,
                                          const std::string& column) {
  std::set<std::string> known;
  for (const Encoder& encoder : encoders) {
    for (const CategoryEncoding& encoding : encoder.categories()) {
      if (encoding.name == column) {
        known.insert(encoding.categories.begin(), encoding.categories.end());
        known.insert(encoding.pooled.begin(), encoding.pooled.end());
      }
    }
  }
  return {known.begin(), known.end()};
}

bool has_numeric_classes(const TableLayout& layout) {
  const auto target = std::ranges::find(layout.columns, Role::target, &Column::role);
  return target != layout.columns.end() &&
         std::ranges::all_of(target->categories, [&](const std::string& label) {
           return parse_number(label, layout.reading.decimal).has_value();
         });
}

}  // namespace

TableLayout layout_for(std::span<const Encoder> encoders, bool with_targets) {
  if (encoders.empty()) {
    throw InputError("a table cannot be read without an encoder");
  }
  const Encoder& first = encoders.front();
  TableLayout layout{.columns = {}, .task = first.task(), .reading = first.reading()};
  const auto add = [&](const std::string& name, ColumnKind kind, Role role) -> Column& {
    Column& column = layout.columns.emplace_back();
    column.name = name;
    column.kind = kind;
    column.role = role;
    return column;
  };
  for (const NumberEncoding& encoding : first.numbers()) {
    add(encoding.name, ColumnKind::numeric, Role::input).offset = encoding.offset;
  }
  for (const DateEncoding& encoding : first.dates()) {
    add(encoding.name, ColumnKind::date, Role::input).has_time = encoding.has_time;
  }
  for (const CategoryEncoding& encoding : first.categories()) {
    add(encoding.name, ColumnKind::categorical, Role::input).categories =
        known_categories(encoders, encoding.name);
  }
  if (with_targets) {
    const ColumnKind kind = first.classes().empty() ? ColumnKind::numeric : ColumnKind::categorical;
    for (const NumberEncoding& encoding : first.targets()) {
      Column& target = add(encoding.name, kind, Role::target);
      target.offset = encoding.offset;
      target.categories = first.classes();
    }
    if (!first.weights().column.empty()) {
      add(first.weights().column, ColumnKind::numeric, Role::weight);
    }
  }
  std::size_t slot = 0;
  for (Column& column : layout.columns) {
    column.slot = std::exchange(slot, slot + column.width());
  }
  return layout;
}

Converter closed_converter(TableLayout& layout) {
  Converter converter(layout, has_numeric_classes(layout));
  converter.close_classes();
  converter.close_categories();
  return converter;
}

ModelRows::ModelRows(const TableLayout& layout) : width_(layout.width()), table_(layout, nullptr) {}

void ModelRows::reset(std::size_t most_rows) {
  cells_->resize(most_rows * width_);
  rows_ = 0;
  finish();
}

}  // namespace descent

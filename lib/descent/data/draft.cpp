#include "descent/data/draft.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"

namespace descent {

bool Conversion::gives_same_cells(const Conversion& other) const {
  const auto plan_of = [](const Column& column) {
    return std::tie(column.kind, column.role, column.slot, column.offset, column.has_time);
  };
  return std::ranges::equal(layout.columns, other.layout.columns, {}, plan_of, plan_of) &&
         layout.task == other.layout.task && numeric_classes == other.numeric_classes &&
         spelling.parser.mark() == other.spelling.parser.mark() &&
         spelling.date_orders == other.spelling.date_orders;
}

Draft::Draft(Conversion guess, CellStore& cells)
    : guess_(std::move(guess)),
      cells_(&cells),
      width_(guess_.layout.width()),
      // The store may reserve twice what it holds, and the table may yet be refused as too large.
      most_cells_(static_cast<std::size_t>(usable_memory()) / 3 / sizeof(float)),
      converter_(std::in_place, guess_.layout, guess_.numeric_classes) {}

void Draft::add(RawRows& rows) {
  if (!converter_) {
    return;
  }
  if (cells_->size() > most_cells_ || has_many_categories()) {
    give_up();
    return;
  }
  try {
    converter_->convert(rows, guess_.spelling, cells_->extend(rows.size() * width_));
  } catch (const InputError&) {
    give_up();
  }
}

/// Such a column may turn out to be free text, on which no memory must be spent.
bool Draft::has_many_categories() const {
  constexpr std::size_t many = 10'000;
  return std::ranges::any_of(guess_.layout.columns,
                             [](const Column& column) { return column.categories.size() > many; });
}

std::optional<std::vector<Column>> Draft::confirm(const Conversion& truth) && {
  if (converter_ && guess_.gives_same_cells(truth)) {
    return std::move(guess_.layout.columns);
  }
  give_up();
  return std::nullopt;
}

void Draft::give_up() {
  converter_.reset();
  cells_->clear();
}

}  // namespace descent

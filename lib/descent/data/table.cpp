#include "descent/data/table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/date.hpp"

namespace descent {
namespace {

/// Each piece's hash seeds the next, so moving a boundary between pieces changes the result.
class ChainedHash {
 public:
  void add_text(std::string_view text) { add_bytes(text.data(), text.size()); }
  void add_number(double number) { add_bytes(&number, sizeof number); }
  void add_count(std::uint64_t count) { add_bytes(&count, sizeof count); }
  void add_bytes(const void* data, std::size_t size) {
    value_ = XXH3_64bits_withSeed(data, size, value_);
  }

  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace

std::vector<std::string> choice_names(ColumnKind) {
  return {"numeric", "categorical", "date", "ignored"};
}

std::vector<std::string> choice_names(Role) {
  return {"input", "target", "weight", "group", "time"};
}

std::size_t Column::width() const {
  if (kind == ColumnKind::ignored) {
    return 0;
  }
  return has_time ? 2 : 1;
}

double Column::value_in(std::span<const float> cells) const {
  if (kind != ColumnKind::date) {
    return cells[slot] + offset;
  }
  return cells[slot] * seconds_per_day + (has_time ? cells[slot + 1] : 0);
}

std::vector<std::string> names_of(const std::vector<Column>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) {
    names.push_back(column.name);
  }
  return names;
}

std::size_t TableLayout::width() const {
  std::size_t cells = 0;
  for (const Column& column : columns) {
    cells += column.width();
  }
  return cells;
}

Table::Table(TableLayout layout, std::shared_ptr<const float> cells,
             std::optional<std::uint64_t> cells_hash)
    : layout_(std::move(layout)),
      names_(names_of(layout_.columns)),
      width_(layout_.width()),
      cells_(std::move(cells)),
      cells_hash_(cells_hash) {}

const Column& Table::at(const std::string& name) const {
  const auto place = names_.find(name);
  if (!place) {
    throw InputError("the table has no column " + quote(name));
  }
  return columns()[*place];
}

std::vector<const Column*> Table::targets() const {
  auto found = select(
      Role::target, task() == Task::classification ? ColumnKind::categorical : ColumnKind::numeric);
  std::ranges::sort(found, {}, &Column::slot);
  return found;
}

std::vector<const Column*> Table::select(Role role, ColumnKind kind) const {
  std::vector<const Column*> selected;
  for (const Column& column : columns()) {
    if (column.role == role && column.kind == kind) {
      selected.push_back(&column);
    }
  }
  return selected;
}

std::uint64_t Table::fingerprint() const {
  ChainedHash hash;
  for (const Column& column : columns()) {
    if (column.kind == ColumnKind::ignored) {
      continue;
    }
    hash.add_text(column.name);
    hash.add_count(column.slot);
    hash.add_number(column.offset);
    hash.add_count(column.categories.size());
    for (const std::string& category : column.categories) {
      hash.add_text(category);
    }
  }
  hash.add_count(file_rows().train);
  hash.add_count(file_rows().validation);
  hash.add_count(cells_hash_ ? *cells_hash_
                             : XXH3_64bits(cells_.get(), rows() * width_ * sizeof(float)));
  return hash.value();
}

}  // namespace descent

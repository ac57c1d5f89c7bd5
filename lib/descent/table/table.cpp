#include "descent/table/table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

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

Table::Table(Schema schema, RowCounts file_rows, std::shared_ptr<const float> cells,
             RowLabels labels, std::optional<std::uint64_t> cells_hash)
    : schema_(std::make_shared<const Schema>(std::move(schema))),
      names_(std::make_shared<const NameIndex>(schema_->layout.names)),
      labels_(std::make_shared<const RowLabels>(std::move(labels))),
      width_(schema_->width()),
      file_rows_(file_rows),
      cells_(std::move(cells)),
      cells_hash_(cells_hash) {}

const Column& Table::at(const std::string& name) const {
  const auto place = names_->find(name);
  if (!place) {
    throw InputError("the table has no column " + quote(name));
  }
  return columns()[*place];
}

std::vector<const Column*> Table::targets() const {
  auto found = select(Role::target, task() == Task::classification && !schema_->has_class_columns()
                                        ? ColumnKind::categorical
                                        : ColumnKind::numeric);
  std::ranges::sort(found, {}, &Column::slot);
  return found;
}

const std::vector<std::string>& Table::classes() const {
  return schema_->has_class_columns() ? schema_->targets : at(schema_->targets.front()).categories;
}

std::size_t Table::class_in(std::span<const float> cells) const {
  // The targets are the last cells of a row.
  const std::span<const float> own = cells.last(schema_->targets.size());
  return own.size() > 1 ? std::ranges::max_element(own) - own.begin()
                        : static_cast<std::size_t>(own.front());
}

std::vector<const Column*> Table::inputs() const {
  std::vector<const Column*> found;
  for (const Column& column : columns()) {
    found.insert(found.end(), column.is_input() ? 1 : 0, &column);
  }
  return found;
}

std::vector<const Column*> Table::select(Role role, ColumnKind kind) const {
  std::vector<const Column*> selected;
  for (const Column& column : columns()) {
    if ((role == Role::input ? column.is_input() : column.role == role) && column.kind == kind) {
      selected.push_back(&column);
    }
  }
  return selected;
}

std::string_view Table::text_in(const Column& column, std::span<const float> cells) const {
  if (std::isnan(cells[column.slot])) {
    return {};
  }
  const auto place = static_cast<std::size_t>(cells[column.slot]);
  const std::size_t known = column.categories.size();
  return place < known ? column.categories[place] : unknown_texts_.at(column.slot)[place - known];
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

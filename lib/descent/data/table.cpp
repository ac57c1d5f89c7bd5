#include "descent/data/table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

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

std::vector<std::string> choice_names(ColumnKind) {
  return {"numeric", "categorical", "date", "ignored"};
}

std::vector<std::string> choice_names(Role) { return {"input", "target"}; }

Table::Table(std::vector<Column> columns, RowCounts file_rows, Tensor cells)
    : columns_(std::move(columns)), file_rows_(file_rows), cells_(std::move(cells)) {
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    places_.emplace(columns_[place].name, place);
  }
}

const Column& Table::at(std::string_view name) const {
  const auto found = places_.find(name);
  if (found == places_.end()) {
    throw InputError("the table has no column " + quote(name));
  }
  return columns_[found->second];
}

std::vector<const Column*> Table::select(Role role, ColumnKind kind) const {
  std::vector<const Column*> selected;
  for (const Column& column : columns_) {
    if (column.role == role && column.kind == kind) {
      selected.push_back(&column);
    }
  }
  return selected;
}

std::uint64_t Table::fingerprint() const {
  ChainedHash hash;
  for (const Column& column : columns_) {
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
  hash.add_count(file_rows_.train);
  hash.add_count(file_rows_.validation);
  hash.add_bytes(cells_.data(), cells_.values().size_bytes());
  return hash.value();
}

}  // namespace descent

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descent/table/name_index.hpp"
#include "descent/table/row_labels.hpp"
#include "descent/table/schema.hpp"

namespace descent {

/// How many rows came from each kind of file. They lie in the table in this order.
struct RowCounts {
  std::size_t train = 0;
  std::size_t validation = 0;
  std::size_t test = 0;

  std::size_t total() const { return train + validation + test; }
};

/// Rows as one row-major block of floats; NaN is a missing cell. Nothing is scaled or filled in, so
/// that folds and trials can share one table and fit their own encoders. Copies share the cells.
class Table {
 public:
  /// `cells_hash` is the cells' XXH3 hash, if that is known already.
  explicit Table(Schema schema, RowCounts file_rows = {}, std::shared_ptr<const float> cells = {},
                 RowLabels labels = {}, std::optional<std::uint64_t> cells_hash = std::nullopt);

  const Schema& schema() const { return *schema_; }
  const std::vector<Column>& columns() const { return schema_->columns; }
  /// Finds a column, matching its name as in a config (see NameIndex). Throws InputError if there
  /// is none of that name.
  const Column& at(const std::string& name) const;
  /// The columns of this role and kind, in the file's order.
  std::vector<const Column*> select(Role role, ColumnKind kind) const;
  /// The inputs of all kinds, in the file's order.
  std::vector<const Column*> inputs() const;
  /// The target columns, in the order in which the options list them. It is empty if the rows were
  /// read without targets.
  std::vector<const Column*> targets() const;
  /// The categories of the target or, if each class has a column, those columns' names. It is empty
  /// unless the task has classes.
  const std::vector<std::string>& classes() const;
  /// The index in `classes()` of a row's class, or of its likeliest class. The index one past the
  /// end means an unknown class.
  std::size_t class_in(std::span<const float> cells) const;
  Task task() const { return schema_->task; }

  const RowLabels& labels() const { return *labels_; }
  std::size_t rows() const { return file_rows_.total(); }
  const RowCounts& file_rows() const { return file_rows_; }
  /// Starts to load a row into the processor's cache.
  void prefetch(std::size_t index) const {
    constexpr std::size_t cells_per_line = 16;
    const std::span<const float> cells = row(index);
    for (std::size_t cell = 0; cell < cells.size(); cell += cells_per_line) {
      __builtin_prefetch(&cells[cell]);
    }
    __builtin_prefetch(&cells.back());
    // GCC would drop a call that only prefetches.
    asm volatile("");
  }
  std::span<const float> row(std::size_t index) const {
    return {cells_.get() + index * width_, width_};
  }

  /// Replaces the rows with others that have the same columns. A stream does so for each chunk.
  void set_rows(std::shared_ptr<const float> cells, std::size_t count) {
    cells_ = std::move(cells);
    file_rows_ = {.train = count};
    cells_hash_.reset();
  }

  /// The texts in the current rows of a text column that are not among its categories.
  std::vector<std::string>& unknown_texts(const Column& column) {
    return unknown_texts_[column.slot];
  }
  /// Empty for a missing cell.
  std::string_view text_in(const Column& column, std::span<const float> cells) const;

  /// How many threads a pass over all rows may take.
  std::size_t threads() const { return threads_; }
  void set_threads(std::size_t count) { threads_ = count; }

  /// A hash of all the data that training can see. A resumed run uses it to tell whether the data
  /// changed.
  std::uint64_t fingerprint() const;

 private:
  std::shared_ptr<const Schema> schema_;
  std::shared_ptr<const NameIndex> names_;
  std::shared_ptr<const RowLabels> labels_;
  std::size_t width_;
  std::size_t threads_ = 1;
  RowCounts file_rows_;
  std::shared_ptr<const float> cells_;
  std::optional<std::uint64_t> cells_hash_;
  /// By slot.
  std::map<std::size_t, std::vector<std::string>> unknown_texts_;
};

}  // namespace descent

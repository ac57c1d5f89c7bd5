#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "descent/core/codec.hpp"
#include "descent/data/name_index.hpp"
#include "descent/data/options.hpp"
#include "descent/data/reading.hpp"

namespace descent {

enum class ColumnKind : std::uint8_t { numeric, categorical, date, ignored };
std::vector<std::string> choice_names(ColumnKind);

/// `time` is a column that only orders the rows; one that is also learnt from is an input.
enum class Role : std::uint8_t { input, target, weight, group, time };
std::vector<std::string> choice_names(Role);

/// One column of a file, as it was understood. A target of classes is categorical.
struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::numeric;
  Role role = Role::input;
  /// For people: why it is ignored, or its range or categories, and its missing cells.
  std::string note;

  /// Where its cell stands in a row of the table. An ignored column has no cell.
  std::size_t slot = 0;
  /// A number is its cell plus this, so that a float can tell 1700000001 from 1700000002.
  double offset = 0;
  /// What the cells of a categorical column index, in order of appearance.
  /// One past the last is a category that the model never saw. A group's cell is a hash instead.
  std::vector<std::string> categories;
  /// A date's cell counts days from 1970. If this is set, a second cell adds seconds.
  bool has_time = false;

  std::size_t width() const;
  /// Its number in a row of the table, or its date in Unix seconds. NaN if it is missing.
  double value_in(std::span<const float> cells) const;
};

/// How many rows came from each kind of file. They lie in the table in this order.
struct RowCounts {
  std::size_t train = 0;
  std::size_t validation = 0;
  std::size_t test = 0;

  std::size_t total() const { return train + validation + test; }
};

/// All of a table but its cells.
struct TableLayout {
  std::vector<Column> columns;
  RowCounts file_rows = {};
  Task task = Task::automatic;
  Reading reading = {};

  /// The cells in a row.
  std::size_t width() const;
};

/// The cells of a run's files as one row-major block of floats; NaN is a missing cell. Nothing is
/// scaled or filled in, so that folds and trials can share one table and fit their own encoders.
class Table {
 public:
  /// `cells_hash` is the cells' XXH3 hash, if that is known already.
  Table(TableLayout layout, std::shared_ptr<const float> cells,
        std::optional<std::uint64_t> cells_hash = std::nullopt);

  /// Every column of the file, in its order.
  const std::vector<Column>& columns() const { return layout_.columns; }
  /// Matches as a config's names are matched. Throws InputError if there is none of that name.
  const Column& at(const std::string& name) const;
  /// In the file's order.
  std::vector<const Column*> select(Role role, ColumnKind kind) const;
  /// In the order in which the options name them.
  std::vector<const Column*> targets() const;
  Task task() const { return layout_.task; }
  const Reading& reading() const { return layout_.reading; }

  std::size_t rows() const { return layout_.file_rows.total(); }
  const RowCounts& file_rows() const { return layout_.file_rows; }
  std::span<const float> row(std::size_t index) const {
    return {cells_.get() + index * width_, width_};
  }
  /// For a stream, which shows chunk after chunk in one table.
  void set_rows(std::shared_ptr<const float> cells, std::size_t count) {
    cells_ = std::move(cells);
    layout_.file_rows = {.train = count};
  }

  /// A hash of all that training can see, to tell on resuming whether the data changed.
  std::uint64_t fingerprint() const;

 private:
  TableLayout layout_;
  NameIndex names_;
  std::size_t width_;
  std::shared_ptr<const float> cells_;
  std::optional<std::uint64_t> cells_hash_;
};

std::vector<std::string> names_of(const std::vector<Column>& columns);

}  // namespace descent

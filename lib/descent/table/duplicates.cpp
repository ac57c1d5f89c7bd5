#include "descent/table/duplicates.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "descent/table/row_sample.hpp"
#include "descent/table/text_hash.hpp"

namespace descent {
namespace {

/// Reads the cells of the columns of one role as bits, so that missing ones are equal.
class RoleCells {
 public:
  RoleCells(const Table& table, Role role) : table_(&table) {
    for (const Column& column : table.columns()) {
      for (std::size_t part = 0; column.role == role && part < column.width(); ++part) {
        slots_.push_back(column.slot + part);
      }
    }
    cells_.resize(slots_.size());
  }

  /// Valid until the next call.
  std::span<const std::uint32_t> of(std::uint32_t row) {
    const std::span<const float> all = table_->row(row);
    std::ranges::transform(slots_, cells_.begin(), [&](std::size_t slot) {
      return std::bit_cast<std::uint32_t>(all[slot]);
    });
    return cells_;
  }

  std::uint64_t hash_of(std::uint32_t row) {
    const auto bytes = std::as_bytes(of(row));
    return hash_of_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }

 private:
  const Table* table_;
  std::vector<std::size_t> slots_;
  std::vector<std::uint32_t> cells_;
};

/// Each row whose 64-bit hash an earlier one has; the others go to `distinct`.
std::vector<Duplicate> repeated_rows(RoleCells& cells, std::uint32_t rows, Rows& distinct) {
  constexpr std::uint32_t empty = UINT32_MAX;
  std::vector<std::uint64_t> hashes(rows);
  for (std::uint32_t row = 0; row < rows; ++row) {
    hashes[row] = cells.hash_of(row);
  }
  std::vector<std::uint32_t> buckets(std::size_t{rows} * 3 / 2 + 1, empty);
  std::vector<Duplicate> repeated;
  for (std::uint32_t row = 0; row < rows; ++row) {
    std::size_t at = hashes[row] % buckets.size();
    while (buckets[at] != empty && hashes[buckets[at]] != hashes[row]) {
      at = (at + 1) % buckets.size();
    }
    if (buckets[at] == empty) {
      distinct.push_back(buckets[at] = row);
    } else {
      repeated.push_back({row, buckets[at]});
    }
  }
  return repeated;
}

/// For each column, the sorted cells of some of the rows.
std::vector<std::vector<std::uint32_t>> sample_columns(RoleCells& cells, const Rows& rows) {
  constexpr std::size_t max_rows = 2000;
  std::vector<std::vector<std::uint32_t>> columns(cells.of(0).size());
  for (const std::uint32_t row : sample_of_rows(rows, max_rows)) {
    const auto own = cells.of(row);
    for (std::size_t column = 0; column < own.size(); ++column) {
      columns[column].push_back(own[column]);
    }
  }
  std::ranges::for_each(columns, std::ranges::sort);
  return columns;
}

/// The probability of these cells, if each column drew its own.
double chance_of(std::span<const std::uint32_t> row,
                 const std::vector<std::vector<std::uint32_t>>& columns) {
  double chance = 1;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const std::size_t count = std::ranges::equal_range(columns[column], row[column]).size();
    // A fraction that no other row has is one of endlessly many, unlike a category or a count.
    const auto cell = std::bit_cast<float>(row[column]);
    const bool is_unique = count <= 1 && std::abs(cell - std::round(cell)) > 0;
    chance *= is_unique ? 0
                        : static_cast<double>(std::max<std::size_t>(count, 1)) /
                              static_cast<double>(columns[column].size());
  }
  return chance;
}

}  // namespace

std::vector<Duplicate> find_duplicates(const Table& table) {
  const std::size_t rows = table.file_rows().train;
  RoleCells inputs(table, Role::input);
  Rows distinct;
  std::vector<Duplicate> repeated =
      repeated_rows(inputs, static_cast<std::uint32_t>(rows), distinct);
  // Where the usual row recurs this often, or one row is this common, that is the table's nature.
  constexpr std::size_t often = 20;
  if (repeated.empty() || distinct.size() < std::max(often, rows / often)) {
    return {};
  }
  RoleCells targets(table, Role::target);
  std::unordered_map<std::uint32_t, std::size_t> copies;
  std::unordered_set<std::uint32_t> with_other_targets;
  for (const auto [row, original] : repeated) {
    ++copies[original];
    if (targets.hash_of(row) != targets.hash_of(original)) {
      with_other_targets.insert(original);
    }
  }
  // So it is where the same inputs often come with other targets, as no copy does.
  if (with_other_targets.size() > std::max<std::size_t>(2, copies.size() / 5)) {
    return {};
  }
  const auto columns = sample_columns(inputs, distinct);
  constexpr double plausible = 0.01;
  std::erase_if(copies, [&](const auto& entry) {
    return entry.second > std::max(often, rows / 10) ||
           static_cast<double>(rows) * chance_of(inputs.of(entry.first), columns) >= plausible;
  });
  std::erase_if(repeated,
                [&](const Duplicate& duplicate) { return !copies.contains(duplicate.original); });
  return repeated;
}

}  // namespace descent

#include "descent/table/split/duplicates.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "descent/core/thread_pool.hpp"
#include "descent/table/split/row_hash.hpp"
#include "descent/table/split/row_sample.hpp"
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
    are_adjacent_ =
        !slots_.empty() && std::ranges::max(slots_) - std::ranges::min(slots_) < slots_.size();
    first_slot_ = are_adjacent_ ? std::ranges::min(slots_) : 0;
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
    const auto bytes = are_adjacent_
                           ? std::as_bytes(table_->row(row).subspan(first_slot_, slots_.size()))
                           : std::as_bytes(of(row));
    return hash_of_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }

 private:
  const Table* table_;
  std::vector<std::size_t> slots_;
  std::vector<std::uint32_t> cells_;
  /// Then a row is hashed where it lies.
  bool are_adjacent_ = false;
  std::size_t first_slot_ = 0;
};

std::vector<std::uint64_t> hashes_of_rows(const RoleCells& cells, std::size_t rows,
                                          std::size_t threads) {
  constexpr std::size_t block = 50'000;
  std::vector<std::uint64_t> hashes(rows);
  ThreadPool(std::min(threads, rows / block))
      .run_blocks(rows, block, [&](std::size_t first, std::size_t count) {
        RoleCells own = cells;
        for (std::size_t row = first; row < first + count; ++row) {
          hashes[row] = own.hash_of(static_cast<std::uint32_t>(row));
        }
      });
  return hashes;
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

/// A Poisson count reaches k with a probability of at most expected^k / k!.
bool is_plausible(std::size_t copies, double expected) {
  double bound = 1;
  for (std::size_t k = 1; k <= copies; ++k) {
    bound *= expected / static_cast<double>(k);
  }
  return bound >= 0.01;
}

/// Oversampling repeats the rows of some classes far more than those of the largest, and a doubled
/// export leaves hardly a row single. `copies` counts the further rows of each repeated one.
bool looks_resampled(const Table& table, const Rows& distinct,
                     const std::unordered_map<std::uint32_t, std::size_t>& copies) {
  struct Counts {
    double distinct = 0;
    double copies = 0;
  };
  std::vector<Counts> classes(table.classes().size());
  for (const std::uint32_t row : distinct) {
    Counts& own = classes[table.class_in(table.row(row))];
    own.distinct += 1;
    own.copies += copies.contains(row) ? static_cast<double>(copies.at(row)) : 0;
  }
  const Counts largest = std::ranges::max(classes, {}, &Counts::distinct);
  const auto is_repeated_more = [&](const Counts& own) {
    return own.copies > 4 * own.distinct * largest.copies / largest.distinct + 3;
  };
  return 5 * copies.size() > 4 * distinct.size() || std::ranges::any_of(classes, is_repeated_more);
}

/// Rows that repeat by nature are mostly those of common cells, while copies are of any rows. This
/// is a sign test, at three standard deviations.
bool are_common_rows(RoleCells& cells, const Rows& distinct,
                     const std::unordered_map<std::uint32_t, std::size_t>& copies,
                     const std::vector<std::vector<std::uint32_t>>& columns) {
  const auto chance_at = [&](std::uint32_t row) { return chance_of(cells.of(row), columns); };
  std::vector<double> chances;
  std::ranges::transform(sample_of_rows(distinct, 2000), std::back_inserter(chances), chance_at);
  std::ranges::sort(chances);
  const auto above =
      static_cast<double>(std::ranges::count_if(copies | std::views::keys, [&](std::uint32_t row) {
        return chance_at(row) > chances[chances.size() / 2];
      }));
  const auto count = static_cast<double>(copies.size());
  return above > count / 2 + 1.5 * std::sqrt(count);
}

}  // namespace

std::vector<Duplicate> find_duplicates(const Table& table, int format) {
  const std::size_t rows = table.file_rows().train;
  RoleCells inputs(table, Role::input);
  const Rows firsts = first_occurrences(hashes_of_rows(inputs, rows, table.threads()));
  const auto is_first = [&](std::uint32_t row) { return firsts[row] == row; };
  const auto all = std::views::iota(0U, static_cast<std::uint32_t>(rows));
  const auto count = static_cast<std::size_t>(std::ranges::count_if(all, is_first));
  // Where there are so few distinct rows, or one row is this common, that is the table's nature.
  // Runs of earlier formats also took it so where the usual row recurs this often.
  constexpr std::size_t often = 20;
  if (count == rows || count < std::max(often, format < current_format ? rows / often : 0)) {
    return {};
  }
  Rows distinct;
  distinct.reserve(count);
  std::vector<Duplicate> repeated;
  for (const std::uint32_t row : all) {
    is_first(row) ? distinct.push_back(row) : repeated.push_back({row, firsts[row]});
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
  // Classes that are easy to tell apart seldom differ, so for those a few cases are enough.
  const auto columns = sample_columns(inputs, distinct);
  if (format == current_format && table.task() == Task::classification &&
      with_other_targets.size() > std::max<std::size_t>(2, copies.size() / 25) &&
      !looks_resampled(table, distinct, copies) &&
      are_common_rows(inputs, distinct, copies, columns)) {
    return {};
  }
  std::erase_if(copies, [&](const auto& entry) {
    const double expected = static_cast<double>(rows) * chance_of(inputs.of(entry.first), columns);
    return expected > 0 &&
           (entry.second > std::max(often, rows / 10) || is_plausible(entry.second, expected));
  });
  std::erase_if(repeated,
                [&](const Duplicate& duplicate) { return !copies.contains(duplicate.original); });
  return repeated;
}

}  // namespace descent

#pragma once

#include <cstdint>
#include <vector>

#include "descent/table/options.hpp"
#include "descent/table/table.hpp"

namespace descent {

/// Places of rows in a table.
using Rows = std::vector<std::uint32_t>;

/// Each part is in the files' order.
struct Split {
  Rows train{};
  Rows validation{};
  Rows test{};
};

/// Each part has the rows that are in that part of any of the splits.
Split union_of(const std::vector<Split>& splits);

/// Draws the fractions as `options.split` says. Of all seeds, only `split_seed` matters.
Split split_rows(const Table& table, const DataOptions& options);

/// How many groups are left once the test rows are taken, and so how many folds there can be.
std::size_t count_groups(const Table& table, DataOptions options);

/// For cross-validation. The test rows are those of `split_rows`, and each other row is a
/// validation row of exactly one fold. `options.validation` must be empty.
std::vector<Split> split_into_folds(const Table& table, const DataOptions& options,
                                    std::size_t folds);

}  // namespace descent

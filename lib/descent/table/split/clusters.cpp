#include "descent/table/split/clusters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/table/split/row_hash.hpp"

namespace descent {
namespace {

Rows first_rows_of_groups(const Table& table, const Column& column) {
  std::vector<std::uint64_t> hashes(table.file_rows().train);
  const Random random(0, "groups");
  for (std::uint32_t row = 0; row < hashes.size(); ++row) {
    hashes[row] =
        random.fork(static_cast<std::uint64_t>(cell_for_split(table, column, row))).bits();
  }
  return first_occurrences(hashes);
}

/// Copies that chain many groups together would leave nothing to split, so a cluster of several
/// groups has at most a twentieth of the rows, or twice as many as the largest group.
void join_copies(Rows& firsts, const std::vector<Duplicate>& copies, bool has_groups) {
  std::vector<std::size_t> sizes(firsts.size());
  std::ranges::for_each(firsts, [&](std::uint32_t first) { ++sizes[first]; });
  const std::size_t most =
      has_groups ? std::max(firsts.size() / 20, 2 * std::ranges::max(sizes)) : firsts.size();
  const auto root_of = [&](std::uint32_t row) {
    while (firsts[row] != row) {
      row = firsts[row] = firsts[firsts[row]];
    }
    return row;
  };
  for (const auto [row, original] : copies) {
    const auto [low, high] = std::minmax({root_of(row), root_of(original)});
    if (low != high && sizes[low] + sizes[high] <= most) {
      firsts[high] = low;
      sizes[low] += sizes[high];
    }
  }
  for (std::uint32_t& first : firsts) {
    first = firsts[first];
  }
}

}  // namespace

RowSet::Clusters find_clusters(const Table& table, const DataOptions& options,
                               const std::vector<Duplicate>& copies) {
  if (!options.group && copies.empty()) {
    return nullptr;
  }
  Rows firsts = options.group ? first_rows_of_groups(table, table.at(*options.group))
                              : consecutive_rows(0, table.file_rows().train);
  join_copies(firsts, copies, options.group.has_value());
  return std::make_shared<const Rows>(std::move(firsts));
}

double cell_for_split(const Table& table, const Column& column, std::uint32_t row) {
  const double value = column.value_in(table.row(row));
  if (std::isnan(value)) {
    throw SettingError(column.role == Role::group ? "data.group" : "data.time",
                       fmt::format("the split needs a cell of column {} in every row, and row {} "
                                   "of the training rows has none; fill it in, or remove the row",
                                   quote(column.name), table.labels().record_of(row)));
  }
  return value;
}

}  // namespace descent

#include "descent/table/split/format_2.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "descent/core/random.hpp"
#include "descent/table/split/clusters.hpp"
#include "descent/table/split/time_split.hpp"

namespace descent {
namespace {

std::vector<Rows> shuffled_strata(const Table& table, const DataOptions& options,
                                  const RowSet::Clusters& clusters) {
  const Column& target = *table.targets().front();
  const auto target_of = [&](std::uint32_t row) { return table.row(row)[target.slot]; };
  Rows rows = consecutive_rows(0, table.file_rows().train);
  std::vector<Rows> strata(target.categories.size());
  if (options.split_kind() == SplitKind::random) {
    strata = {rows};
  } else if (target.kind == ColumnKind::categorical) {
    std::ranges::for_each(rows, [&](std::uint32_t row) {
      strata[static_cast<std::size_t>(target_of(row))].push_back(row);
    });
  } else {
    std::ranges::stable_sort(rows, {}, target_of);
    strata.resize(std::clamp<std::size_t>(rows.size() / 10, 1, 10));
    for (std::size_t rank = 0; rank < rows.size(); ++rank) {
      strata[rank * strata.size() / rows.size()].push_back(rows[rank]);
    }
  }
  Random random(options.split_seed, "split");
  for (Rows& stratum : strata) {
    std::erase_if(stratum, [&](std::uint32_t row) { return cluster_of(clusters, row) != row; });
    random.shuffle(std::span(stratum));
  }
  return strata;
}

std::vector<Part> parts_by_strata(const Table& table, const DataOptions& options, std::size_t folds,
                                  const RowSet::Clusters& clusters) {
  const std::vector<Rows> whole = shuffled_strata(table, options, clusters);
  std::vector<Rows> strata = whole;
  std::vector<Part> parts(table.file_rows().train, training_part);
  for (const auto& [fraction, part] :
       {std::pair(options.test.fraction, test_part), {options.validation.fraction, 0}}) {
    double owed = 0;
    for (std::size_t i = 0; i < strata.size(); ++i) {
      const double share = fraction * static_cast<double>(whole[i].size());
      const double most = std::min(std::ceil(share), static_cast<double>(strata[i].size() - 1));
      const double count = std::clamp(std::round(owed += share), 0.0, most);
      owed -= count;
      for (auto left = static_cast<std::size_t>(count); left > 0; --left) {
        parts[strata[i].back()] = part;
        strata[i].pop_back();
      }
    }
  }
  for (std::size_t i = 0, dealt = 0; folds > 0 && i < strata.size(); ++i) {
    std::ranges::for_each(
        strata[i], [&](std::uint32_t row) { parts[row] = static_cast<Part>(dealt++ % folds); });
  }
  return parts;
}

std::vector<Split> splits_by_groups(const Table& table, const DataOptions& options,
                                    std::size_t folds) {
  const Column& column = table.at(*options.group);
  const Random random(options.split_seed, "groups");
  std::vector<double> keys(table.file_rows().train);
  for (std::uint32_t row = 0; row < keys.size(); ++row) {
    keys[row] =
        random.fork(static_cast<std::uint64_t>(cell_for_split(table, column, row))).uniform();
  }
  const Split whole = split_by_key(keys, options);
  if (folds == 0) {
    return {whole};
  }
  std::map<double, Rows> groups;
  std::ranges::for_each(whole.train, [&](std::uint32_t row) { groups[keys[row]].push_back(row); });
  std::vector<Part> parts(keys.size(), test_part);
  std::vector<std::size_t> sizes(folds);
  for (const auto& [key, rows] : groups) {
    const auto smallest = std::ranges::min_element(sizes);
    *smallest += rows.size();
    std::ranges::for_each(
        rows, [&](std::uint32_t row) { parts[row] = static_cast<Part>(smallest - sizes.begin()); });
  }
  return splits_of_parts(parts, nullptr, folds);
}

}  // namespace

std::vector<Split> splits_of_format_2(const Table& table, const DataOptions& options,
                                      std::size_t folds) {
  if (options.group) {
    return splits_by_groups(table, options, folds);
  }
  const RowSet::Clusters clusters =
      options.group_duplicates
          ? find_clusters(table, options, find_duplicates(table, options.format))
          : nullptr;
  return splits_of_parts(parts_by_strata(table, options, folds, clusters), clusters, folds);
}

}  // namespace descent

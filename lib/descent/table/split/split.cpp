#include "descent/table/split/split.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/table/setting_error.hpp"
#include "descent/table/split/clusters.hpp"
#include "descent/table/split/format_2.hpp"
#include "descent/table/split/row_hash.hpp"
#include "descent/table/split/row_sample.hpp"
#include "descent/table/split/seen_rows.hpp"
#include "descent/table/split/time_split.hpp"

namespace descent {
namespace {

/// Files take the place of fractions.
DataOptions fractions_to_draw(const Table& table, DataOptions options) {
  options.validation.fraction = table.file_rows().validation > 0 ? 0 : options.validation.fraction;
  options.test.fraction = table.file_rows().test > 0 ? 0 : options.test.fraction;
  return options;
}

void add_held_out_files(const Table& table, const DataOptions& options,
                        std::vector<Split>& splits) {
  const RowCounts& counts = table.file_rows();
  const auto rows_of = [&](std::size_t first, std::size_t count) {
    const Rows all = consecutive_rows(first, count);
    // Unweighted metrics count a row of weight 0 too.
    const Rows weighted = options.weighted_metrics && options.format == current_format
                              ? RowSet(table, all).rows()
                              : all;
    return weighted.empty() ? all : weighted;
  };
  for (Split& split : splits) {
    split.validation =
        counts.validation > 0 ? rows_of(counts.train, counts.validation) : split.validation;
    split.test =
        counts.test > 0 ? rows_of(counts.train + counts.validation, counts.test) : split.test;
  }
}

void draw_holdout(Strata& strata, const DataOptions& options, Part part, std::span<Part> parts) {
  const double fraction = (part == test_part ? options.test : options.validation).fraction;
  if (fraction > 0 && !strata.draw_fraction(fraction, part, parts)) {
    refuse_fraction(part == test_part ? "data.test" : "data.validation", fraction,
                    options.group ? "too few distinct groups among the rows"
                                  : "too few rows, or too few of each class");
  }
}

std::vector<Part> draw_parts(const Table& table, const DataOptions& options, std::size_t folds,
                             const RowSet::Clusters& clusters,
                             std::span<const std::uint64_t> hashes) {
  std::vector<Part> parts(table.file_rows().train, training_part);
  if (folds == 0 && options.validation.fraction + options.test.fraction == 0) {
    return parts;
  }
  Strata strata(table, options, clusters, hashes.first(parts.size()));
  // The test rows come first, so that they stay the same whatever is done with the others.
  draw_holdout(strata, options, test_part, parts);
  if (options.validation_seed) {
    strata.reorder(Random(*options.validation_seed, "validation"));
  }
  draw_holdout(strata, options, 0, parts);
  if (strata.size() < folds) {
    throw SettingError(
        "train.folds",
        fmt::format("{} folds need as many {} to train on, and there are {}; use fewer folds",
                    folds, options.group ? "groups" : "rows", strata.size()));
  }
  strata.draw_folds(folds, parts);
  return parts;
}

std::vector<Duplicate> copies_in(const Table& table, const DataOptions& options) {
  return options.group_duplicates ? find_duplicates(table, options.format)
                                  : std::vector<Duplicate>();
}

}  // namespace

Split union_of(const std::vector<Split>& splits) {
  Split all;
  for (const Split& split : splits) {
    for (const auto part : {&Split::train, &Split::validation, &Split::test, &Split::unscored}) {
      Rows both;
      both.reserve(std::max((all.*part).size(), (split.*part).size()));
      std::ranges::set_union(all.*part, split.*part, std::back_inserter(both));
      all.*part = std::move(both);
    }
  }
  return all;
}

void sample_validation_rows(Split& split, std::size_t most) {
  const Rows all = std::exchange(split.validation, sample_of_rows(split.validation, most));
  const auto before = std::ssize(split.unscored);
  std::ranges::set_difference(all, split.validation, std::back_inserter(split.unscored));
  std::inplace_merge(split.unscored.begin(), split.unscored.begin() + before, split.unscored.end());
}

std::vector<Split> splits_of_parts(std::span<const Part> parts, const RowSet::Clusters& clusters,
                                   std::size_t folds) {
  std::vector<Split> splits(std::max<std::size_t>(folds, 1));
  for (Part fold = 0; Split & split : splits) {
    split.train.reserve(parts.size());
    for (std::uint32_t row = 0; row < parts.size(); ++row) {
      const Part part = parts[cluster_of(clusters, row)];
      (part == test_part ? split.test
       : part == fold    ? split.validation
                         : split.train)
          .push_back(row);
    }
    ++fold;
  }
  return splits;
}

Partition partition_rows(const Table& table, const DataOptions& options, std::size_t folds,
                         Log& log, const std::optional<EarlierTraining>& earlier) {
  const DataOptions drawn = fractions_to_draw(table, options);
  const std::vector<Duplicate> copies = copies_in(table, options);
  const std::vector<std::uint64_t> hashes = hash_rows(table);
  Partition partition{
      {}, find_clusters(table, options, copies), sketch_rows(table, hashes, copies)};
  std::vector<std::uint64_t> placing = hashes;
  if (!options.split_by.empty()) {
    std::ranges::copy(hash_rows_by(table, options.split_by), placing.begin());
  }
  std::ranges::transform(placing, std::back_inserter(partition.row_hashes), [](std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash >> 32U);
  });
  std::vector<Part> parts;
  if (options.split_kind() == SplitKind::time) {
    partition.splits = split_by_time(table, drawn, folds);
  } else if (options.format < current_format) {
    partition.splits = splits_of_format_2(table, drawn, folds);
  } else {
    parts = draw_parts(table, drawn, folds, partition.clusters, placing);
    partition.splits = splits_of_parts(parts, partition.clusters, folds);
  }
  add_held_out_files(table, options, partition.splits);
  warn_of_training_rows_in_files(table, partition, hashes, log);
  if (earlier) {
    partition.sketched.earlier = earlier->sketch;
    if (keep_seen_rows_out(*earlier, partition, hashes, parts, log)) {
      partition.splits = splits_of_parts(parts, partition.clusters, folds);
      add_held_out_files(table, options, partition.splits);
    }
  }
  return partition;
}

std::size_t count_groups(const Table& table, const DataOptions& options) {
  const RowSet::Clusters clusters = find_clusters(table, options, copies_in(table, options));
  Strata strata(table, options, clusters, {});
  std::vector<Part> parts(table.file_rows().train);
  draw_holdout(strata, fractions_to_draw(table, options), test_part, parts);
  return strata.size();
}

}  // namespace descent

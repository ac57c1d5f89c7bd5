#include "descent/table/split/strata.hpp"

#include <algorithm>
#include <numeric>

#include "descent/core/random.hpp"
#include "descent/core/thread_pool.hpp"
#include "descent/table/categories.hpp"
#include "descent/table/split/row_hash.hpp"
#include "descent/table/text_hash.hpp"

namespace descent {
namespace {

using Cluster = Strata::Cluster;

/// For each row, the hash that orders it. Equal rows that are no copies must not move as one, so
/// each also hashes how many came before it.
std::vector<std::uint64_t> keys_of_rows(std::span<const std::uint64_t> hashes,
                                        const RowSet::Clusters& clusters, Random random) {
  const Rows firsts = first_occurrences(hashes);
  Rows repeats(hashes.size());
  std::vector<std::uint64_t> keys(hashes.size());
  for (std::uint32_t row = 0; row < hashes.size(); ++row) {
    const bool is_first_of_cluster = cluster_of(clusters, row) == row;
    keys[row] = is_first_of_cluster ? random.fork(hashes[row] + repeats[firsts[row]]++).bits() : 0;
  }
  return keys;
}

std::vector<std::uint64_t> keys_of_groups(const Table& table, const Column& groups, Random random) {
  std::vector<std::uint64_t> keys(table.file_rows().train);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    keys[row] = random.fork(static_cast<std::uint64_t>(table.row(row)[groups.slot])).bits();
  }
  return keys;
}

/// `keys` has one for each cluster's first row.
std::vector<Cluster> list_clusters(const std::vector<std::uint64_t>& keys,
                                   const RowSet::Clusters& clusters, bool counts_rows) {
  Rows sizes(keys.size());
  for (std::uint32_t row = 0; row < keys.size(); ++row) {
    ++sizes[cluster_of(clusters, row)];
  }
  std::vector<Cluster> all;
  all.reserve(keys.size());
  for (std::uint32_t row = 0; row < keys.size(); ++row) {
    if (sizes[row] > 0) {
      all.push_back({keys[row], row, counts_rows ? sizes[row] : 1});
    }
  }
  return all;
}

/// For each cluster's first row, the rarest class among the cluster's rows. So the groups that have
/// a rare class are spread over the folds.
Rows rarest_classes(const Table& table, const RowSet::Clusters& clusters) {
  Rows classes(table.file_rows().train);
  const std::vector<std::string>& names = table.classes();
  std::vector<std::size_t> counts(names.size());
  for (std::size_t row = 0; row < classes.size(); ++row) {
    ++counts[classes[row] = static_cast<std::uint32_t>(table.class_in(table.row(row)))];
  }
  for (std::uint32_t row = 0; clusters && row < classes.size(); ++row) {
    std::uint32_t& rarest = classes[cluster_of(clusters, row)];
    rarest = std::min(rarest, classes[row], [&](std::uint32_t one, std::uint32_t other) {
      return one != other &&
             std::tie(counts[one], names[one]) < std::tie(counts[other], names[other]);
    });
  }
  return classes;
}

/// For each cluster's first row, the tenth that its mean target lies in. Few clusters get fewer
/// strata.
Rows target_quantiles(const Table& table, const Column& target, const RowSet::Clusters& clusters,
                      const std::vector<Cluster>& all) {
  constexpr std::size_t max_strata = 10;
  constexpr std::size_t min_clusters_each = 10;
  const std::size_t rows = table.file_rows().train;
  std::vector<float> means(rows);
  Rows strata(rows);
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::uint32_t first = cluster_of(clusters, row);
    // Rows that lack this one of several targets sort first.
    const float cell = std::fmax(table.row(row)[target.slot], -1e38F);
    means[first] += (cell - means[first]) / static_cast<float>(++strata[first]);
  }
  using Rank = std::pair<float, std::uint32_t>;
  const auto rank_of = [&](const Cluster& cluster) {
    return Rank(means[cluster.first_row], cluster.key >> 32U);
  };
  std::vector<Rank> ranks(all.size());
  std::ranges::transform(all, ranks.begin(), rank_of);
  const std::size_t count = std::clamp<std::size_t>(all.size() / min_clusters_each, 1, max_strata);
  std::vector<Rank> starts(count - 1);
  const auto place_of = [&](std::size_t stratum) {
    return ranks.begin() + static_cast<std::ptrdiff_t>(stratum * ranks.size() / count);
  };
  const auto select_between = [&](const auto& self, std::size_t low, std::size_t high) -> void {
    if (const std::size_t middle = (low + high) / 2; middle > low) {
      std::nth_element(place_of(low), place_of(middle), place_of(high));
      starts[middle - 1] = *place_of(middle);
      self(self, low, middle);
      self(self, middle, high);
    }
  };
  select_between(select_between, 0, count);
  for (const Cluster& cluster : all) {
    strata[cluster.first_row] = static_cast<std::uint32_t>(std::ranges::count_if(
        starts, [own = rank_of(cluster)](const Rank& start) { return start <= own; }));
  }
  return strata;
}

/// The keys are evenly spread, so their high bits nearly sort them.
void sort_by_key(std::vector<Cluster>& clusters) {
  const auto bits = static_cast<unsigned>(
      std::clamp<int>(static_cast<int>(std::bit_width(clusters.size())) - 2, 1, 18));
  std::vector<std::uint32_t> ends((std::size_t{1} << bits) + 1);
  const auto bucket_of = [&](const Cluster& cluster) { return cluster.key >> (64 - bits); };
  std::ranges::for_each(clusters, [&](const Cluster& cluster) { ++ends[bucket_of(cluster) + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Cluster> sorted(clusters.size());
  std::ranges::for_each(
      clusters, [&](const Cluster& cluster) { sorted[ends[bucket_of(cluster)]++] = cluster; });
  for (std::uint32_t first = 0; const std::uint32_t end : ends) {
    std::ranges::sort(sorted.begin() + std::exchange(first, end), sorted.begin() + end, {},
                      &Cluster::key);
  }
  clusters = std::move(sorted);
}

}  // namespace

Strata::Strata(const Table& table, const DataOptions& options, const RowSet::Clusters& clusters,
               std::span<const std::uint64_t> hashes)
    : has_groups_(options.group.has_value()) {
  const Random random(options.split_seed, "split");
  const std::vector<Cluster> all =
      list_clusters(has_groups_ ? keys_of_groups(table, table.at(*options.group), random)
                                : keys_of_rows(hashes, clusters, random),
                    clusters, has_groups_);
  size_ = all.size();

  const Column& target = *table.targets().front();
  const bool by_class =
      table.task() == Task::classification && options.split_kind() != SplitKind::random;
  // Groups are too few for quantiles: one new row would shift those, and many groups with them.
  const Rows stratum_of = by_class ? rarest_classes(table, clusters)
                          : options.split_kind() == SplitKind::random || has_groups_
                              ? Rows(table.file_rows().train)
                              : target_quantiles(table, target, clusters, all);
  strata_.resize(std::ranges::max(stratum_of) + std::size_t{1});
  Rows sizes(strata_.size());
  std::ranges::for_each(all,
                        [&](const Cluster& cluster) { ++sizes[stratum_of[cluster.first_row]]; });
  for (const Cluster& cluster : all) {
    strata_[stratum_of[cluster.first_row]].clusters.reserve(sizes[stratum_of[cluster.first_row]]);
    strata_[stratum_of[cluster.first_row]].clusters.push_back(cluster);
  }
  for (std::size_t i = 0; i < strata_.size(); ++i) {
    strata_[i].key =
        random
            .fork(by_class
                      ? hash_of_text(loose_spelling(table.classes()[i], table.schema().decimal))
                      : i)
            .bits();
  }
  pool_lone_groups();
  ThreadPool(size_ > 100'000 ? table.threads() : 1).run(strata_.size(), [&](std::size_t i) {
    Stratum& stratum = strata_[i];
    sort_by_key(stratum.clusters);
    for (const Cluster& cluster : stratum.clusters) {
      stratum.rows_left = stratum.rows += cluster.rows;
    }
  });
}

void Strata::reorder(Random random) {
  for (Stratum& stratum : strata_) {
    stratum.key = random.fork(stratum.key).bits();
    for (Cluster& cluster : stratum.clusters) {
      cluster.key = random.fork(cluster.key).bits();
    }
    sort_by_key(stratum.clusters);
  }
}

/// Each stratum keeps a cluster for training. Groups that are alone in theirs could else never be
/// held out.
void Strata::pool_lone_groups() {
  Stratum pooled;
  for (Stratum& stratum : strata_) {
    if (has_groups_ && stratum.clusters.size() == 1) {
      pooled.clusters.push_back(stratum.clusters.back());
      stratum.clusters.clear();
    }
  }
  strata_.push_back(std::move(pooled));
}

/// Each stratum gives the whole clusters that its quota has room for. The rest goes by largest
/// remainder (Hamilton's method), so the total is right too.
bool Strata::draw(const std::vector<Quota>& quotas, std::size_t clusters_to_leave, bool needs_one,
                  Part part, std::span<Part> parts) {
  constexpr double rounding = 1e-6;
  const std::size_t size_before = size_;
  const auto can_give = [&](std::size_t i) {
    return strata_[i].clusters.size() > quotas[i].clusters_to_leave && size_ > clusters_to_leave;
  };
  const auto next_rows = [&](std::size_t i) {
    return static_cast<double>(strata_[i].clusters.back().rows);
  };
  const auto take = [&](std::size_t i) {
    const double rows = next_rows(i);
    parts[strata_[i].clusters.back().first_row] = part;
    strata_[i].clusters.pop_back();
    strata_[i].rows_left -= rows;
    --size_;
    return rows;
  };
  double owed = 0;
  std::vector<std::tuple<double, std::uint64_t, std::size_t>> claims;
  for (std::size_t i = 0; i < strata_.size(); ++i) {
    double wanted = quotas[i].rows - (quotas[i].needs_one && can_give(i) ? take(i) : 0);
    while (can_give(i) && next_rows(i) <= wanted + rounding) {
      wanted -= take(i);
    }
    owed += wanted;
    if (can_give(i) && wanted > rounding) {
      claims.emplace_back(std::round(wanted / next_rows(i) / rounding), strata_[i].key, i);
    }
  }
  std::ranges::sort(claims, std::greater());
  for (const auto& [remainder, key, i] : claims) {
    if (can_give(i) &&
        (2 * owed + rounding >= next_rows(i) || (needs_one && size_ == size_before))) {
      owed -= take(i);
    }
  }
  return size_ < size_before;
}

bool Strata::draw_fraction(double fraction, Part part, std::span<Part> parts) {
  std::vector<Quota> quotas;
  for (const Stratum& stratum : strata_) {
    quotas.push_back({.rows = fraction * stratum.rows, .clusters_to_leave = 1});
  }
  return draw(quotas, 1, has_groups_, part, parts);
}

void Strata::draw_folds(std::size_t folds, std::span<Part> parts) {
  for (std::size_t left = folds; left > 0; --left) {
    std::vector<Quota> quotas;
    for (const Stratum& stratum : strata_) {
      const bool has_enough = stratum.clusters.size() >= left;
      quotas.push_back(
          {stratum.rows_left / static_cast<double>(left), has_enough ? left - 1 : 0, has_enough});
    }
    draw(quotas, left - 1, true, static_cast<Part>(folds - left), parts);
  }
}

}  // namespace descent

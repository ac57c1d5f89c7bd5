#include "descent/table/split/seen_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "descent/table/setting_error.hpp"

namespace descent {
namespace {

/// A smaller share of seen rows changes a score by less than its own noise.
constexpr double tolerated_share = 0.03;

/// Whether the networks that held out `fold` trained on a row that is listed under `listed`.
bool was_trained_on(const RowSketch& sketch, Part listed, Part fold) {
  if (listed == training_part || fold == training_part) {
    return true;
  }
  return sketch.is_backtest ? listed < fold : listed != fold;
}

/// How many of some held-out rows a sketch lists, among those that it can tell about.
struct Overlap {
  double told = 0;
  Rows held_out{};
  /// Each with the fold that held it out before.
  std::vector<std::pair<std::uint32_t, Part>> seen{};

  /// `fold` is the one that the networks which are judged on these rows did not train on.
  void add(const RowSketch& sketch, const Rows& rows, Part fold,
           std::span<const std::uint64_t> hashes) {
    held_out.insert(held_out.end(), rows.begin(), rows.end());
    for (const std::uint32_t row : rows) {
      if (const std::uint64_t hash = RowSketch::shorten(hashes[row]); hash < sketch.limit) {
        ++told;
        const auto listed = sketch.rows.find(hash);
        if (listed != sketch.rows.end() && was_trained_on(sketch, listed->second, fold)) {
          seen.emplace_back(row, listed->second);
        }
      }
    }
  }

  /// The share of seen rows beyond what chance can give: three standard deviations above its mean.
  double excess(const RowSketch& sketch) const {
    const double expected = sketch.chance * told;
    return (static_cast<double>(seen.size()) - expected - 3 * std::sqrt(expected)) /
           std::max(told, 1.0);
  }
  /// A seen row takes its whole cluster along, so far more rows may have to move than were seen.
  bool would_move_most(const RowSet::Clusters& clusters) const {
    std::set<std::uint32_t> moving;
    for (const auto& [row, fold] : seen) {
      moving.insert(cluster_of(clusters, row));
    }
    const auto moves = [&](std::uint32_t row) {
      return moving.contains(cluster_of(clusters, row));
    };
    return 2 * std::ranges::count_if(held_out, moves) > std::ssize(held_out);
  }

  double percent() const { return 100 * static_cast<double>(seen.size()) / told; }
};

[[noreturn]] void refuse_seen_rows(const Overlap& overlap, std::string_view part,
                                   const RowSketch& sketch) {
  const std::string folds = sketch.folds > 1 ? fmt::format(" (train.folds: {})", sketch.folds) : "";
  throw SettingError("model.init_from",
                     fmt::format("that model trained on about {:.0f}% of the {} rows, so their "
                                 "scores would flatter this one. "
                                 "Hold out rows that it has not seen: name a file of new rows as "
                                 "data.{}, or train on the new rows alone. "
                                 "If the table is the same, split it as that run did{}. To train "
                                 "without scores, hold out no rows",
                                 overlap.percent(), part, part, folds));
}

}  // namespace

bool keep_seen_rows_out(const EarlierTraining& earlier, const Partition& partition,
                        std::span<const std::uint64_t> hashes, std::span<Part> parts, Log& log) {
  const RowSketch& sketch = earlier.sketch;
  Overlap validation;
  for (std::size_t split = 0; split < partition.splits.size(); ++split) {
    validation.add(sketch, partition.splits[split].validation, earlier.folds[split], hashes);
  }
  Overlap test;
  const bool share_a_fold =
      std::ranges::count(earlier.folds, earlier.folds.front()) == std::ssize(earlier.folds);
  test.add(sketch, partition.splits.front().test,
           share_a_fold ? earlier.folds.front() : training_part, hashes);

  // Only listed rows can be moved. The others must be few enough to stay.
  const double unlisted =
      1 - static_cast<double>(sketch.limit) / static_cast<double>(RowSketch::no_limit);
  std::size_t moved = 0;
  for (const auto& [overlap, name] : {std::pair(&validation, "validation"), {&test, "test"}}) {
    const double excess = overlap->excess(sketch);
    const bool can_move = excess > 0 && overlap->seen.front().first < parts.size();
    if (can_move ? excess > 1.0 / 3 || excess * unlisted > tolerated_share ||
                       overlap->would_move_most(partition.clusters)
                 : excess > tolerated_share) {
      refuse_seen_rows(*overlap, name, sketch);
    }
    for (std::size_t i = 0; can_move && i < overlap->seen.size(); ++i, ++moved) {
      const auto [row, fold] = overlap->seen[i];
      const auto own = std::ranges::find(earlier.folds, fold);
      const bool has_own =
          fold != training_part && own != earlier.folds.end() && earlier.folds.size() > 1;
      parts[cluster_of(partition.clusters, row)] =
          has_own ? static_cast<Part>(own - earlier.folds.begin()) : training_part;
    }
  }
  if (moved > 0) {
    log.info(
        fmt::format("init_from: {} rows keep the place that they had in that model's split, so "
                    "that none is judged by a network that trained on it",
                    moved));
  }
  return moved > 0;
}

void warn_of_training_rows_in_files(const Table& table, const Partition& partition,
                                    std::span<const std::uint64_t> hashes, Log& log) {
  const Split& split = partition.splits.front();
  const RowCounts& files = table.file_rows();
  if (files.validation + files.test == 0) {
    return;
  }
  const RowSketch sketch = partition.sketched.sketch_for({&split});
  for (const auto& [rows, count, key] :
       {std::tuple(&split.validation, files.validation, "data.validation"),
        {&split.test, files.test, "data.test"}}) {
    Overlap overlap;
    overlap.add(sketch, count > 0 ? *rows : Rows(), training_part, hashes);
    if (overlap.excess(sketch) > tolerated_share) {
      log.warn(
          fmt::format("{}: about {:.0f}% of its rows are training rows too, so its scores will "
                      "flatter the model; remove them from one of the files",
                      key, overlap.percent()));
    }
  }
}

}  // namespace descent

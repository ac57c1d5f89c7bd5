#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/random.hpp"
#include "descent/table/split/row_set.hpp"

// Stratified sampling that depends only on the rows' content. The clusters of each stratum are
// ordered by a hash, and each held-out part is a range of that order. A small edit of the table
// therefore moves only the few clusters at the ends of the ranges.
namespace descent {

/// The part of a split that a row belongs to: a fold, counted from 0, or one of the constants
/// below. Validation rows are fold 0.
using Part = std::int16_t;
inline constexpr Part training_part = -1;
inline constexpr Part test_part = -2;

/// The clusters of training rows that are not yet held out, grouped into strata by their targets.
class Strata {
 public:
  /// `hashes` has one for each row of the training files.
  Strata(const Table& table, const DataOptions& options, const RowSet::Clusters& clusters,
         std::span<const std::uint64_t> hashes);

  /// How many clusters are left.
  std::size_t size() const { return size_; }

  /// Puts the remaining clusters in another order. The new order also follows from their content.
  void reorder(Random random);

  // Both `draw` functions record a drawn cluster in `parts`, at the cluster's first row.
  //
  // Draws this fraction of all rows, but leaves at least one cluster in each stratum. Returns false
  // if nothing was drawn.
  /// Draws this share of all rows, but leaves each stratum a cluster. False if that is none.
  bool draw_fraction(double fraction, Part part, std::span<Part> parts);
  /// Divides all remaining clusters among the folds; there must be enough of them. If a stratum has
  /// at least as many clusters as there are folds, each fold gets one of them.
  void draw_folds(std::size_t folds, std::span<Part> parts);

  struct Cluster {
    std::uint64_t key = 0;
    std::uint32_t first_row = 0;
    /// A row and its duplicates count as one row.
    std::uint32_t rows = 1;
  };

 private:
  struct Stratum {
    /// These are sorted by key, and drawn from the end.
    std::vector<Cluster> clusters{};
    /// Breaks ties between strata.
    std::uint64_t key = 0;
    double rows = 0;
    double rows_left = 0;
  };
  /// What one draw asks of a stratum.
  struct Quota {
    double rows = 0;
    std::size_t clusters_to_leave = 0;
    bool needs_one = false;
  };

  void pool_lone_groups();
  bool draw(const std::vector<Quota>& quotas, std::size_t clusters_to_leave, bool needs_one,
            Part part, std::span<Part> parts);

  std::vector<Stratum> strata_;
  std::size_t size_ = 0;
  bool has_groups_;
};

}  // namespace descent

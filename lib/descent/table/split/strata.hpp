#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/random.hpp"
#include "descent/table/split/row_set.hpp"

// Stratified draws that follow from the rows' content. The clusters of each stratum are ordered by
// a hash, and each held-out part is a range of that order. So a small edit of the table moves only
// the few clusters at the ends of the ranges.
namespace descent {

/// Where a row goes: a fold from 0 on, or one of these. Validation rows are fold 0.
using Part = std::int16_t;
inline constexpr Part training_part = -1;
inline constexpr Part test_part = -2;

/// The clusters of the training files' rows that are not yet held out, by their targets.
class Strata {
 public:
  /// `hashes` has one for each row of the training files.
  Strata(const Table& table, const DataOptions& options, const RowSet::Clusters& clusters,
         std::span<const std::uint64_t> hashes);

  /// How many clusters are left.
  std::size_t size() const { return size_; }

  /// Puts the clusters that are left in another order, which is as much a function of their
  /// content.
  void reorder(Random random);

  // These set the part of each drawn cluster's first row.
  /// Draws this share of all rows, but leaves each stratum a cluster. False if that is none.
  bool draw_fraction(double fraction, Part part, std::span<Part> parts);
  /// Shares out all that are left, which must be enough. Each fold gets a cluster of every stratum
  /// that has one for each.
  void draw_folds(std::size_t folds, std::span<Part> parts);

  struct Cluster {
    std::uint64_t key = 0;
    std::uint32_t first_row = 0;
    /// A row with its copies counts as one.
    std::uint32_t rows = 1;
  };

 private:
  struct Stratum {
    /// By key. They are drawn from the end.
    std::vector<Cluster> clusters{};
    /// Settles equal claims of strata.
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

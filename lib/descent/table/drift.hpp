#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/table/convert.hpp"

// How new rows differ from the training rows.
namespace descent {

/// Counts the cells of each input that are missing, or far outside its training range, or of none
/// of its few categories.
class DriftCounts {
 public:
  /// The schema must outlive it.
  explicit DriftCounts(const Schema& schema);

  void add(std::span<const float> rows);
  /// Adds the other's counts, and resets them.
  void take(DriftCounts& other);
  /// Describes each input that seems broken, as if it were lost or had another unit.
  std::vector<std::string> faults() const;
  /// Describes the inputs that have any cell far outside their training range, if asked also those
  /// that seem broken.
  std::vector<std::string> outliers(bool with_broken) const;
  void reset();

 private:
  bool seems_broken(const Column& column) const;
  std::string describe_far_cells(const Column& column) const;

  const Schema* schema_;
  std::size_t rows_ = 0;
  // For each slot of a row.
  std::vector<float> lowest_;
  std::vector<float> highest_;
  std::vector<std::uint64_t> missing_;
  std::vector<std::uint64_t> outside_;
};

/// Warns of unknown categories and classes, and of times whose zone has come or gone, among so many
/// rows, each message after `prefix`. Throws InputError if no row has a known class.
void report_unknown_cells(const UnknownCells& unknown, const Schema& schema, std::size_t rows,
                          const std::string& prefix, Log& log);

}  // namespace descent

#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/table/split/row_set.hpp"

// The distribution of the training rows. It is stored one column at a time, so that no row can be
// recovered from it.
namespace descent {

/// Sorts the cells of one column into a few bins. The bins that `ends` or `categories` list come
/// first. They are followed by one bin for all other values, and one for missing cells.
struct Bins {
  std::string column;
  /// Which of the column's cells is binned. It is 1 for the time of day of a date, and otherwise 0.
  std::int64_t part = 0;
  /// Each bin's upper end, for numbers and dates.
  std::vector<double> ends{};
  std::vector<std::string> categories{};

  void declare(Options& options);
  std::size_t count() const { return ends.size() + categories.size() + 2; }
  std::size_t of_number(double cell) const;
  /// Throws InputError unless the bins fit one of the table's input columns.
  void check_fits(const Table& inputs) const;
};

/// Finds the bin of a row in a particular table. The bins must outlive the lookup.
class BinLookup {
 public:
  BinLookup(const Bins& bins, const Table& table);

  std::size_t slot() const { return slot_; }
  std::size_t bin_of(std::span<const float> cells) const;

 private:
  const Bins* bins_;
  std::size_t slot_;
  /// The bin of each of the table's categories, and last that of unknown ones. It is empty for
  /// numbers.
  std::vector<std::uint8_t> of_category_;
};

struct Histogram {
  Bins bins;
  /// How many rows fall in each bin, counted on a sample of the rows.
  std::vector<std::int64_t> counts{};
  /// The median of each bin, if the bins hold numbers.
  std::vector<double> medians{};

  void declare(Options& options);
  void check_fits(const Table& inputs) const;

  /// Cuts the numbers into bins of about equal counts: deciles, by default. A value that is
  /// frequent enough to fill a bin gets a bin of its own.
  static Histogram of_numbers(std::vector<double> cells, std::ptrdiff_t bins = 10);
};

/// Returns one histogram for each cell of the model's input columns, in their order. Only
/// categories that the model's schema lists are named. Row weights are ignored, as they are for the
/// new rows that the histograms are compared with.
std::vector<Histogram> make_histograms(const Schema& model, const RowSet& rows);

/// Measures drift by counting new rows into the bins of the training rows. Both arguments of the
/// constructor must outlive the meter.
class DriftMeter {
 public:
  DriftMeter(const std::vector<Histogram>& training, const Table& table);

  /// Counts all the rows that the table holds now.
  void add();
  /// Returns a map from each column to its population stability index: the sum of (p - q) log(p /
  /// q) over the bins.
  Value result() const;

 private:
  const std::vector<Histogram>& training_;
  const Table& table_;
  std::vector<BinLookup> lookups_;
  std::vector<std::vector<std::int64_t>> counts_;
};

}  // namespace descent

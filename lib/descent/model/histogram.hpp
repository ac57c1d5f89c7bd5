#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/table/split/row_set.hpp"

// How the training rows are distributed, one column at a time, so that no row can be told from it.
namespace descent {

/// Sorts the cells of one column into a few bins: those that are listed, one for all others, and
/// last one for missing cells.
struct Bins {
  std::string column;
  /// 1 for the time of day of a date.
  std::int64_t part = 0;
  /// Each bin's upper end, for numbers and dates.
  std::vector<double> ends{};
  std::vector<std::string> categories{};

  void declare(Options& options);
  std::size_t count() const { return ends.size() + categories.size() + 2; }
  std::size_t of_number(double cell) const;
  /// Throws InputError unless they fit one of the schema's inputs.
  void check_fits(const Table& inputs) const;
};

/// Bins that are bound to a table. They must outlive this.
class BinLookup {
 public:
  BinLookup(const Bins& bins, const Table& table);

  std::size_t slot() const { return slot_; }
  std::size_t bin_of(std::span<const float> cells) const;

 private:
  const Bins* bins_;
  std::size_t slot_;
  /// For each of the table's categories, and then for unknown ones. Empty for numbers.
  std::vector<std::uint8_t> of_category_;
};

struct Histogram {
  Bins bins;
  /// Of a sample of the rows.
  std::vector<std::int64_t> counts{};
  /// Of each bin of numbers.
  std::vector<double> medians{};

  void declare(Options& options);
  void check_fits(const Table& inputs) const;

  /// About the deciles. A number that fills a bin by itself gets its own.
  static Histogram of_numbers(std::vector<double> cells, std::ptrdiff_t bins = 10);
};

/// One for each cell of the model's inputs, in their order. Only its categories are named.
/// Each row counts once, as do the new rows that they are compared with.
std::vector<Histogram> make_histograms(const Schema& model, const RowSet& rows);

/// Counts new rows into the bins of the training rows. Both arguments must outlive it.
class DriftMeter {
 public:
  DriftMeter(const std::vector<Histogram>& training, const Table& table);

  /// All rows that the table shows now.
  void add();
  /// By column, the population stability index: the sum of (p - q) log(p / q) over the bins.
  Value result() const;

 private:
  const std::vector<Histogram>& training_;
  const Table& table_;
  std::vector<BinLookup> lookups_;
  std::vector<std::vector<std::int64_t>> counts_;
};

}  // namespace descent

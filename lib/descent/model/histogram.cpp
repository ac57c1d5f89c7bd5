#include "descent/model/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/table/split/row_sample.hpp"

namespace descent {
namespace {

constexpr std::size_t max_listed_bins = 20;

/// The most frequent first.
Histogram histogram_of_categories(const Column& named, const Table& table, const Rows& rows) {
  const Column& column = table.at(named.name);
  std::map<std::size_t, std::int64_t> counts;
  for (const std::uint32_t row : rows) {
    if (const float cell = table.row(row)[column.slot]; !std::isnan(cell)) {
      ++counts[static_cast<std::size_t>(cell)];
    }
  }
  std::vector<std::pair<std::size_t, std::int64_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  ranked.resize(std::min(ranked.size(), max_listed_bins));
  Histogram histogram{{named.name}};
  for (const auto& entry : ranked) {
    if (const std::string& name = column.categories[entry.first];
        std::ranges::count(named.categories, name) > 0) {
      histogram.bins.categories.push_back(name);
    }
  }
  histogram.counts.resize(histogram.bins.count());
  const BinLookup lookup(histogram.bins, table);
  for (const std::uint32_t row : rows) {
    ++histogram.counts[lookup.bin_of(table.row(row))];
  }
  return histogram;
}

double stability_index(const std::vector<std::int64_t>& before,
                       const std::vector<std::int64_t>& now) {
  const auto rows_before = static_cast<double>(std::reduce(before.begin(), before.end()));
  const auto rows_now = static_cast<double>(std::reduce(now.begin(), now.end()));
  // An empty bin counts as half a row, or as the other side's share if that is less.
  const auto filled = [](double share, double rows, double other) {
    return share > 0 ? share : std::min(0.5 / rows, other);
  };
  double index = 0;
  for (std::size_t bin = 0; bin < before.size(); ++bin) {
    const double old_share = static_cast<double>(before[bin]) / rows_before;
    const double new_share = static_cast<double>(now[bin]) / rows_now;
    const double p = filled(new_share, rows_now, old_share);
    const double q = filled(old_share, rows_before, new_share);
    index += p == q ? 0 : (p - q) * std::log(p / q);
  }
  return index;
}

std::vector<std::int64_t> filled_and_missing(const std::vector<std::int64_t>& counts) {
  return {std::reduce(counts.begin(), counts.end() - 1), counts.back()};
}

}  // namespace

void Bins::declare(Options& options) {
  options.add("column", column, "Its name.");
  options.add("part", part, "Which of its cells.").at_least(0).at_most(1);
  options.add("ends", ends, "Upper ends.");
  options.add("categories", categories, "Those with a bin of their own.");
}

std::size_t Bins::of_number(double cell) const {
  return std::isnan(cell) ? count() - 1
                          : std::ranges::count_if(ends, [=](double end) { return cell > end; });
}

void Bins::check_fits(const Table& inputs) const {
  const Column& own = inputs.at(column);
  if (!own.is_input() || std::cmp_greater_equal(part, own.width()) ||
      count() > max_listed_bins + 2 ||
      !(own.has_categories() ? ends.empty() : categories.empty())) {
    throw InputError("the bins of " + quote(column) + " do not fit that column");
  }
}

BinLookup::BinLookup(const Bins& bins, const Table& table)
    : bins_(&bins), slot_(table.at(bins.column).slot + bins.part) {
  if (const Column& column = table.at(bins.column); column.has_categories()) {
    for (const std::string& name : column.categories) {
      of_category_.push_back(static_cast<std::uint8_t>(std::ranges::find(bins.categories, name) -
                                                       bins.categories.begin()));
    }
    of_category_.push_back(static_cast<std::uint8_t>(bins.categories.size()));
  }
}

std::size_t BinLookup::bin_of(std::span<const float> cells) const {
  const float cell = cells[slot_];
  return of_category_.empty() || std::isnan(cell)
             ? bins_->of_number(cell)
             : of_category_[std::min(static_cast<std::size_t>(cell), of_category_.size() - 1)];
}

void Histogram::declare(Options& options) {
  bins.declare(options);
  options.add("counts", counts, "Rows in each bin.").at_least(0).at_most(1e9);
  options.add("medians", medians, "Of each bin of numbers.");
}

void Histogram::check_fits(const Table& inputs) const {
  bins.check_fits(inputs);
  if (counts.size() != bins.count() || std::ranges::max(counts) == 0 ||
      medians.size() != (inputs.at(bins.column).has_categories() ? 0 : bins.count() - 1)) {
    throw InputError("the histogram of " + quote(bins.column) + " does not fit its bins");
  }
}

Histogram Histogram::of_numbers(std::vector<double> cells, std::ptrdiff_t bins) {
  const std::size_t missing = std::erase_if(cells, [](double cell) { return std::isnan(cell); });
  std::ranges::sort(cells);
  constexpr std::ptrdiff_t min_rows = 5;
  const std::ptrdiff_t full = std::max((std::ssize(cells) + bins - 1) / bins, min_rows);
  Histogram histogram;
  auto first = cells.begin();
  const auto close_at = [&](auto end) {
    histogram.counts.push_back(end - first);
    histogram.medians.push_back(end == first ? 0 : first[(end - first) / 2]);
    first = end;
  };
  for (auto run = cells.begin(); run != cells.end();) {
    const auto end = std::find_if(run, cells.end(), [&](double cell) { return cell != *run; });
    if (run != first && (run - first >= full || end - run >= full)) {
      histogram.bins.ends.push_back(std::midpoint(run[-1], *run));
      close_at(run);
    }
    run = end;
  }
  close_at(cells.end());
  histogram.counts.push_back(static_cast<std::int64_t>(missing));
  return histogram;
}

std::vector<Histogram> make_histograms(const Schema& model, const RowSet& rows) {
  // They go into a file's header, whose size has a limit.
  constexpr std::size_t max_cells = 50'000;
  const std::size_t width = model.width();
  const Table& table = rows.table();
  const Rows sample =
      sample_of_rows(rows.rows(), std::clamp<std::size_t>(200'000 / width, 500, 5000));
  // And they are read for every prediction.
  const std::ptrdiff_t bin_count = width > 1000 ? 4 : 10;
  std::vector<Histogram> histograms;
  std::vector<double> cells(sample.size());
  for (const Column& column : model.columns) {
    if (!column.is_input() || width > max_cells) {
      continue;
    }
    if (column.has_categories()) {
      histograms.push_back(histogram_of_categories(column, table, sample));
      continue;
    }
    for (std::size_t part = 0; part < column.width(); ++part) {
      const std::size_t slot = table.at(column.name).slot + part;
      std::ranges::transform(sample, cells.begin(),
                             [&](std::uint32_t row) { return table.row(row)[slot]; });
      Bins& bins = histograms.emplace_back(Histogram::of_numbers(cells, bin_count)).bins;
      bins.column = column.name;
      bins.part = static_cast<std::int64_t>(part);
    }
  }
  return histograms;
}

DriftMeter::DriftMeter(const std::vector<Histogram>& training, const Table& table)
    : training_(training), table_(table) {
  for (const Histogram& histogram : training) {
    lookups_.emplace_back(histogram.bins, table);
    counts_.emplace_back(histogram.counts.size());
  }
}

void DriftMeter::add() {
  for (std::size_t row = 0; row < table_.rows(); ++row) {
    for (std::size_t i = 0; i < lookups_.size(); ++i) {
      ++counts_[i][lookups_[i].bin_of(table_.row(row))];
    }
  }
}

Value DriftMeter::result() const {
  Value drift = Value::map();
  for (std::size_t i = 0; i < training_.size(); ++i) {
    // New rows are later than old ones, which is no news.
    const bool is_days =
        table_.at(training_[i].bins.column).kind == ColumnKind::date && training_[i].bins.part == 0;
    const double index = is_days ? stability_index(filled_and_missing(training_[i].counts),
                                                   filled_and_missing(counts_[i]))
                                 : stability_index(training_[i].counts, counts_[i]);
    if (training_[i].bins.part == 0 || i == 0) {
      drift.entries().push_back({training_[i].bins.column, index});
    } else {
      Value& of_days = drift.entries().back().value;
      of_days = std::max(of_days.number(), index);
    }
  }
  return drift;
}

}  // namespace descent

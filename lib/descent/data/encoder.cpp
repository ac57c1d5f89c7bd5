#include "descent/data/encoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/text.hpp"
#include "descent/data/date.hpp"
#include "descent/data/number.hpp"
#include "descent/data/row_sample.hpp"
#include "descent/data/weights.hpp"

namespace descent {
namespace {

using Columns = std::vector<const Column*>;
using RowSpan = std::span<const std::uint32_t>;

/// Sums of cells less the first, so that a large mean cannot swamp a small variance.
class CellMoments {
 public:
  void add(double cell) {
    if (std::isnan(cell)) {
      return;
    }
    if (count_ == 0) {
      first_ = cell;
    }
    const double difference = cell - first_;
    ++count_;
    sum_ += difference;
    squares_ += difference * difference;
  }

  std::size_t count() const { return count_; }
  double first() const { return first_; }
  double mean() const { return first_ + average(sum_); }
  double deviation() const {
    return std::sqrt(std::max(0.0, average(squares_) - average(sum_) * average(sum_)));
  }

 private:
  double average(double total) const {
    return count_ == 0 ? 0 : total / static_cast<double>(count_);
  }

  std::size_t count_ = 0;
  double first_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

NumberEncoding number_encoding(const Column& column, const CellMoments& moments, std::size_t rows,
                               Normalize normalize) {
  const double mean = column.offset + moments.mean();
  NumberEncoding encoding{.name = column.name,
                          .fill = mean,
                          .flagged = moments.count() < rows,
                          .offset = column.offset};
  if (normalize != Normalize::none) {
    encoding.center = mean;
    encoding.scale = moments.deviation() < NumberEncoding::least_scale ? 1 : moments.deviation();
  }
  return encoding;
}

std::vector<float> sorted_cells(const Table& table, const Column& column, RowSpan rows) {
  std::vector<float> cells;
  for (const std::uint32_t row : rows) {
    if (const float cell = table.row(row)[column.slot]; !std::isnan(cell)) {
      cells.push_back(cell);
    }
  }
  std::ranges::sort(cells);
  return cells;
}

/// Turns a standard encoding into a robust or a quantile one.
void fit_by_ranks(NumberEncoding& encoding, std::vector<float> sorted, Normalize normalize) {
  if (sorted.empty()) {
    return;
  }
  encoding.center = encoding.offset + quantile_of(sorted, 0.5);
  encoding.fill = encoding.center;
  if (normalize == Normalize::robust) {
    // Where half the cells are one value, the standard deviation stays.
    const double range = quantile_of(sorted, 0.75) - quantile_of(sorted, 0.25);
    encoding.scale = range < NumberEncoding::least_scale ? encoding.scale : range;
    return;
  }
  // The very arithmetic that batches get, so that a cell lands on its knot.
  const NumberEncoding::InFloats floats = encoding.in_floats(encoding.offset);
  for (float& cell : sorted) {
    cell = (cell - floats.shift) * floats.factor;
  }
  encoding.scores = NormalScores::fit(sorted);
}

std::vector<NumberEncoding> fit_numbers(const Table& table, const Columns& columns, RowSpan rows,
                                        Normalize normalize) {
  std::vector<CellMoments> moments(columns.size());
  for (const std::uint32_t row : rows) {
    const std::span<const float> cells = table.row(row);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      moments[i].add(cells[columns[i]->slot]);
    }
  }
  std::vector<NumberEncoding> encodings;
  encodings.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    encodings.push_back(number_encoding(*columns[i], moments[i], rows.size(), normalize));
  }
  if (normalize == Normalize::robust || normalize == Normalize::quantile) {
    constexpr std::size_t most_ranked_rows = 100'000;
    const Rows sample = sample_of_rows(rows, most_ranked_rows);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      fit_by_ranks(encodings[i], sorted_cells(table, *columns[i], sample), normalize);
    }
  }
  return encodings;
}

DateEncoding fit_date(const Table& table, const Column& column, RowSpan rows) {
  constexpr double mean_year = 365.2425 * seconds_per_day;
  CellMoments moments;
  for (const std::uint32_t row : rows) {
    moments.add(column.value_in(table.row(row)));
  }
  DateEncoding encoding{.name = column.name,
                        .center = moments.mean(),
                        .scale = moments.deviation() > 0 ? moments.deviation() : mean_year,
                        .flagged = moments.count() < rows.size(),
                        .has_time = column.has_time};
  for (const double period : {mean_year, 7 * seconds_per_day, seconds_per_day}) {
    const auto is_out_of_phase = [&](std::uint32_t row) {
      return std::abs(std::fmod(column.value_in(table.row(row)) - moments.first(), period)) > 0;
    };
    if (std::ranges::any_of(rows, is_out_of_phase)) {
      encoding.periods.push_back(period);
    }
  }
  return encoding;
}

struct CategoryCount {
  std::string name;
  std::int64_t rows = 0;
};

/// How many of the categories, which come most frequent first, get a code of their own.
std::size_t unpooled_count(const std::vector<CategoryCount>& seen, const DataOptions& options) {
  constexpr std::size_t many = 20;
  const std::int64_t fewest_rows =
      options.min_category_rows.given.value_or(seen.size() > many ? 5 : 1);
  const auto frequent = std::ranges::count_if(
      seen, [&](const CategoryCount& category) { return category.rows >= fewest_rows; });
  return static_cast<std::size_t>(std::min<std::int64_t>(frequent, options.max_categories));
}

/// For each column, the rows of each category and last those without one. It takes one pass, as the
/// table may be far larger than any cache.
std::vector<std::vector<std::int64_t>> count_categories(const Table& table, const Columns& columns,
                                                        RowSpan rows) {
  std::vector<std::vector<std::int64_t>> counts;
  for (const Column* column : columns) {
    counts.emplace_back(column->categories.size() + 1);
  }
  for (const std::uint32_t row : rows) {
    const std::span<const float> cells = table.row(row);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const float cell = cells[columns[i]->slot];
      ++(std::isnan(cell) ? counts[i].back() : counts[i][static_cast<std::uint32_t>(cell)]);
    }
  }
  return counts;
}

CategoryEncoding fit_categories(const Column& column, std::span<const std::int64_t> counts,
                                const DataOptions& options, Log& log) {
  CategoryEncoding encoding{.name = column.name, .categories = {}};
  encoding.missing = counts.back() > 0;
  std::vector<CategoryCount> seen;
  for (const std::string& name : column.categories) {
    seen.push_back({name, counts[seen.size()]});
  }
  if (const auto unseen = std::erase_if(seen, [](const auto& item) { return item.rows == 0; })) {
    log.info(
        fmt::format("column {}: no training row has {} of its {} categories; they set no input",
                    quote(column.name), unseen, column.categories.size()));
  }
  std::ranges::sort(seen, {}, [](const auto& item) {
    return std::pair(-item.rows, std::string_view(item.name));
  });
  const std::size_t unpooled = unpooled_count(seen, options);
  for (std::size_t rank = 0; rank < seen.size(); ++rank) {
    (rank < unpooled ? encoding.categories : encoding.pooled).push_back(seen[rank].name);
  }
  std::ranges::sort(encoding.categories);
  std::ranges::sort(encoding.pooled);
  if (!encoding.pooled.empty()) {
    log.info(
        fmt::format("column {}: {} of its {} categories are rare and share one code "
                    "(data.min_category_rows and data.max_categories decide)",
                    quote(column.name), encoding.pooled.size(), seen.size()));
  }
  return encoding;
}

std::vector<std::string> sorted_classes(std::vector<std::string> labels, Decimal mark) {
  const auto number_of = [mark](const std::string& label) { return parse_number(label, mark); };
  std::ranges::sort(labels);
  if (std::ranges::all_of(labels,
                          [&](const auto& label) { return number_of(label).has_value(); })) {
    std::ranges::stable_sort(labels, {}, number_of);
  }
  return labels;
}

}  // namespace

Encoder Encoder::fit(const Table& table, std::span<const std::uint32_t> train_rows,
                     const DataOptions& options, Log& log) {
  Encoder encoder;
  encoder.task_ = table.task();
  encoder.reading_ = table.reading();
  encoder.numbers_ = fit_numbers(table, table.select(Role::input, ColumnKind::numeric), train_rows,
                                 options.normalize);
  for (const Column* column : table.select(Role::input, ColumnKind::date)) {
    encoder.dates_.push_back(fit_date(table, *column, train_rows));
  }
  const Columns categorical = table.select(Role::input, ColumnKind::categorical);
  const auto counts = count_categories(table, categorical, train_rows);
  for (std::size_t i = 0; i < categorical.size(); ++i) {
    encoder.categories_.push_back(fit_categories(*categorical[i], counts[i], options, log));
  }
  const Columns targets = table.targets();
  if (table.task() == Task::regression) {
    encoder.targets_ = fit_numbers(table, targets, train_rows, Normalize::standard);
  } else {
    for (const Column* target : targets) {
      encoder.targets_.push_back({.name = target->name});
    }
    encoder.classes_ = sorted_classes(targets.front()->categories, table.reading().decimal);
  }
  encoder.weights_ = fit_weights(table, train_rows, encoder.classes_, options.class_weights);
  return encoder;
}

RowShape Encoder::shape() const {
  const auto flags = std::ranges::count(numbers_, true, &NumberEncoding::flagged);
  RowShape shape;
  shape.numbers = numbers_.size() + static_cast<std::size_t>(flags);
  for (const DateEncoding& encoding : dates_) {
    shape.numbers += encoding.inputs();
  }
  for (const CategoryEncoding& encoding : categories_) {
    shape.categories.push_back(encoding.codes());
  }
  shape.targets = targets_.size();
  shape.outputs = classes_.empty() ? targets_.size() : classes_.size();
  return shape;
}

std::vector<std::string> Encoder::target_names() const {
  std::vector<std::string> names;
  names.reserve(targets_.size());
  for (const NumberEncoding& target : targets_) {
    names.push_back(target.name);
  }
  return names;
}

}  // namespace descent

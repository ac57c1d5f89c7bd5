#include "descent/data/encoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "descent/core/text.hpp"
#include "descent/data/cell.hpp"

namespace descent {
namespace {

using Columns = std::vector<const Column*>;
using RowSpan = std::span<const std::uint32_t>;

/// Sums of cells less the first, so that a large mean cannot swamp a small variance.
class CellMoments {
 public:
  void add(float cell) {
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
  if (normalize == Normalize::standard) {
    encoding.center = mean;
    encoding.scale = moments.deviation() < NumberEncoding::least_scale ? 1 : moments.deviation();
  }
  return encoding;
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
  return encodings;
}

CategoryEncoding fit_categories(const Table& table, const Column& column, RowSpan rows, Log& log) {
  CategoryEncoding encoding{.name = column.name, .categories = {}};
  std::vector<bool> seen(column.categories.size());
  for (const std::uint32_t row : rows) {
    const float cell = table.row(row)[column.slot];
    if (std::isnan(cell)) {
      encoding.missing = true;
    } else if (const auto index = static_cast<std::size_t>(cell); !seen[index]) {
      seen[index] = true;
      encoding.categories.push_back(column.categories[index]);
    }
  }
  std::ranges::sort(encoding.categories);
  if (encoding.categories.size() < seen.size()) {
    log.info(
        fmt::format("column {}: no training row has {} of its {} categories; they set no input",
                    quote(column.name), seen.size() - encoding.categories.size(), seen.size()));
  }
  return encoding;
}

std::vector<std::string> sorted_classes(std::vector<std::string> labels) {
  const auto number_of = [](const std::string& label) { return parse_number(trim(label)); };
  std::ranges::sort(labels);
  if (std::ranges::all_of(labels,
                          [&](const auto& label) { return number_of(label).has_value(); })) {
    std::ranges::stable_sort(labels, {}, number_of);
  }
  return labels;
}

/// In the order in which the options name them.
Columns target_columns(const Table& table, const DataOptions& options) {
  Columns columns;
  for (const std::string& name : options.target) {
    columns.push_back(&table.at(name));
  }
  return columns;
}

}  // namespace

Encoder Encoder::fit(const Table& table, std::span<const std::uint32_t> train_rows,
                     const DataOptions& options, Log& log) {
  Encoder encoder;
  encoder.missing_markers_ = options.missing;
  encoder.numbers_ = fit_numbers(table, table.select(Role::input, ColumnKind::numeric), train_rows,
                                 options.normalize);
  for (const Column* column : table.select(Role::input, ColumnKind::categorical)) {
    encoder.categories_.push_back(fit_categories(table, *column, train_rows, log));
  }
  const Columns targets = target_columns(table, options);
  if (const Column& first = *targets.at(0); first.kind == ColumnKind::categorical) {
    encoder.targets_ = {{.name = first.name}};
    encoder.classes_ = sorted_classes(first.categories);
  } else {
    encoder.targets_ = fit_numbers(table, targets, train_rows, Normalize::standard);
  }
  return encoder;
}

RowShape Encoder::shape() const {
  const auto flags = std::ranges::count(numbers_, true, &NumberEncoding::flagged);
  RowShape shape;
  shape.numbers = numbers_.size() + static_cast<std::size_t>(flags);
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

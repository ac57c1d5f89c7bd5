#include "descent/table/drift.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/table/forms.hpp"

namespace descent {
namespace {

constexpr int far_ranges = 10;

std::string iso_date(double days) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(static_cast<int>(days)))};
  return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()});
}

}  // namespace

DriftCounts::DriftCounts(const Schema& schema)
    : schema_(&schema),
      lowest_(schema.width(), -HUGE_VALF),
      highest_(schema.width(), HUGE_VALF),
      missing_(schema.width()),
      outside_(schema.width()) {
  for (const Column& column : schema.columns) {
    if (column.is_input() && column.has_few_categories) {
      highest_[column.slot] = static_cast<float>(column.categories.size()) - 1;
    } else if (column.is_input() && column.lowest_cell && column.highest_cell) {
      const double margin = far_ranges * (*column.highest_cell - *column.lowest_cell);
      lowest_[column.slot] = static_cast<float>(std::max(*column.lowest_cell - margin, -2e38));
      highest_[column.slot] = static_cast<float>(std::min(*column.highest_cell + margin, 2e38));
    }
  }
}

void DriftCounts::add(std::span<const float> rows) {
  const std::size_t width = lowest_.size();
  for (std::size_t first = 0; first < rows.size(); first += width, ++rows_) {
    for (std::size_t slot = 0; slot < width; ++slot) {
      const float cell = rows[first + slot];
      if (!(cell >= lowest_[slot] && cell <= highest_[slot])) [[unlikely]] {
        (std::isnan(cell) ? missing_ : outside_)[slot] += form_in(cell) ? 0 : 1;
      }
    }
  }
}

void DriftCounts::take(DriftCounts& other) {
  rows_ += std::exchange(other.rows_, 0);
  for (std::size_t slot = 0; slot < missing_.size(); ++slot) {
    missing_[slot] += std::exchange(other.missing_[slot], 0);
    outside_[slot] += std::exchange(other.outside_[slot], 0);
  }
}

void DriftCounts::reset() {
  rows_ = 0;
  std::ranges::fill(missing_, 0);
  std::ranges::fill(outside_, 0);
}

bool DriftCounts::seems_broken(const Column& column) const {
  constexpr std::size_t min_rows = 20;
  if (rows_ < min_rows || !column.is_input()) {
    return false;
  }
  const std::size_t filled = rows_ - missing_[column.slot];
  if (filled == 0) {
    return column.is_mostly_filled;
  }
  return column.has_categories() ? outside_[column.slot] == filled && filled >= min_rows / 2
                                 : 2 * outside_[column.slot] > filled;
}

std::string DriftCounts::describe_far_cells(const Column& column) const {
  const bool is_date = column.kind == ColumnKind::date;
  const auto spelt = [&](double cell) {
    return is_date ? iso_date(cell) : fmt::format("{:g}", cell + column.offset);
  };
  return fmt::format(
      "column {}: {} of its {} cells lie over {} times the training range ({} to {}) outside it{}",
      quote(column.name), outside_[column.slot], rows_ - missing_[column.slot], far_ranges,
      spelt(*column.lowest_cell), spelt(*column.highest_cell),
      is_date ? "" : ", as if they had another unit");
}

std::vector<std::string> DriftCounts::faults() const {
  std::vector<std::string> found;
  for (const Column& column : schema_->columns) {
    if (!seems_broken(column)) {
      continue;
    }
    if (missing_[column.slot] == rows_) {
      found.push_back(fmt::format("column {}: all {} cells are missing, unlike most in training",
                                  quote(column.name), rows_));
    } else if (column.has_categories()) {
      found.push_back(
          fmt::format("column {}: no cell has any of its categories in training, such as {}",
                      quote(column.name), quote(join(column.categories))));
    } else {
      found.push_back(describe_far_cells(column));
    }
  }
  return found;
}

std::vector<std::string> DriftCounts::outliers(bool with_broken) const {
  constexpr std::size_t max_shown = 10;
  std::vector<std::string> found;
  for (const Column& column : schema_->columns) {
    if (column.is_input() && outside_[column.slot] > 0 && !column.has_categories() &&
        (with_broken || !seems_broken(column)) && found.size() < max_shown) {
      found.push_back(describe_far_cells(column));
    }
  }
  return found;
}

void report_unknown_cells(const UnknownCells& unknown, const Schema& schema, std::size_t rows,
                          const std::string& prefix, Log& log) {
  for (const auto& [index, count] : unknown.invalid) {
    log.warn(fmt::format(
        "{}column {}: {} of {} cells cannot be read, such as {}, and count as missing", prefix,
        quote(schema.columns[index].name), count.cells, rows, quote(count.first)));
  }
  for (const auto& [index, count] : unknown.by_column) {
    const Column& column = schema.columns[index];
    if (column.kind == ColumnKind::date) {
      log.warn(
          fmt::format("{}column {}: {} of {} times name {} zone, such as {}, unlike those in "
                      "training; a time without one is read as UTC, so they may be hours off",
                      prefix, quote(column.name), count.cells, rows,
                      column.date.has_zone == true ? "no" : "a", quote(count.first)));
      continue;
    }
    if (column.role != Role::target) {
      log.warn(fmt::format(
          "{}column {}: {} of {} rows hold a rare or unseen category, such as {}; it is treated as "
          "unknown",
          prefix, quote(column.name), count.cells, rows, quote(count.first)));
      continue;
    }
    const std::string remedy = fmt::format("data.rename can make it a known class; {}",
                                           suggest(count.first, column.categories));
    if (count.cells == rows) {
      throw InputError(fmt::format("{}no row has a class of the training file, as {} has {}; {}",
                                   prefix, quote(column.name), quote(count.first), remedy));
    }
    log.warn(fmt::format(
        "{}{} of {} rows have a class that training never saw, such as {}; each counts as a miss, "
        "and is left out of the losses. {}",
        prefix, count.cells, rows, quote(count.first), remedy));
  }
}

}  // namespace descent

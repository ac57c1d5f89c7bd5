#include "descent/table/infer/column_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "descent/core/text.hpp"
#include "descent/io/cells/quantity.hpp"
#include "descent/io/unicode.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent {
namespace {

/// For each slot of a row.
struct SlotRanges {
  std::vector<float> lowest;
  std::vector<float> highest;
  std::vector<std::uint32_t> missing;
};

SlotRanges ranges_of(std::span<const float> cells, std::size_t width) {
  // A stretch of several rows fills a vector register, as one narrow row would not.
  const std::size_t stretch = width * std::max<std::size_t>(1, 256 / width);
  SlotRanges all{std::vector(stretch, HUGE_VALF), std::vector(stretch, -HUGE_VALF),
                 std::vector<std::uint32_t>(stretch)};
  kernels::vectorised([&] {
    float* lowest = all.lowest.data();
    float* highest = all.highest.data();
    std::uint32_t* missing = all.missing.data();
    for (std::size_t first = 0; first < cells.size(); first += stretch) {
      const float* from = &cells[first];
      const std::size_t count = std::min(stretch, cells.size() - first);
      DESCENT_INDEPENDENT
      for (std::size_t i = 0; i < count; ++i) {
        const auto [cell, low, high] = std::tuple(from[i], lowest[i], highest[i]);
        lowest[i] = cell < low ? cell : low;
        highest[i] = cell > high ? cell : high;
        missing[i] += std::isnan(cell) ? 1 : 0;
      }
    }
  });
  for (std::size_t i = width; i < stretch; ++i) {
    all.lowest[i % width] = std::min(all.lowest[i % width], all.lowest[i]);
    all.highest[i % width] = std::max(all.highest[i % width], all.highest[i]);
    all.missing[i % width] += all.missing[i];
  }
  return all;
}

std::string note_on(const Column& column, const SlotRanges& ranges) {
  std::string note = fmt::format("{} {}", column.categories.size(),
                                 column.role == Role::target ? "classes" : "categories");
  if (column.kind == ColumnKind::date) {
    note = column.date.has_time ? "dates with times" : "dates";
  } else if (column.kind == ColumnKind::numeric) {
    const std::string unit = column.unit == units::percent     ? "(from percent)"
                             : column.unit == units::magnitude ? ""
                             : is_time_notation(column.unit)   ? "seconds"
                                                               : printable(column.unit);
    note = trim(fmt::format("{:g} to {:g} {}", ranges.lowest[column.slot] + column.offset,
                            ranges.highest[column.slot] + column.offset, unit));
  } else if (column.kind == ColumnKind::text) {
    note = fmt::format("{} distinct texts", column.categories.size());
  } else if (column.role == Role::group) {
    note = "groups";
  }
  const std::uint32_t missing = ranges.missing[column.slot];
  return missing == 0 ? note
                      : fmt::format("{}, {} missing{}", note, format_count(missing),
                                    column.forms.empty() ? "" : " or odd");
}

void warn_of_lookalikes(const Column& column, Log& log) {
  std::unordered_map<std::string, std::string_view> by_gist;
  for (const std::string& category : column.categories) {
    std::string gist = case_folded(category);
    gist.resize(gist.size() - (gist.ends_with('.') ? 1 : 0));
    if (const auto [known, fresh] = by_gist.emplace(gist, category); !fresh) {
      log.warn(fmt::format("column {}: {} and {} count as different; data.rename can join them",
                           quote(column.name), quote(known->second), quote(category)));
      return;
    }
  }
}

}  // namespace

void summarize_columns(Schema& schema, std::span<const float> cells, Log& log) {
  const std::size_t width = schema.width();
  const SlotRanges ranges = ranges_of(cells, width);
  for (Column& column : schema.columns) {
    if (column.kind == ColumnKind::ignored) {
      continue;
    }
    column.note = note_on(column, ranges);
    column.is_mostly_filled = 2 * std::size_t{ranges.missing[column.slot]} < cells.size() / width;
    if (column.is_input() && ranges.missing[column.slot] == cells.size() / width) {
      log.warn(fmt::format("column {}: every cell is read as missing, so nothing is learnt from it",
                           quote(column.name)));
    }
    const auto ends = {ranges.lowest[column.slot], ranges.highest[column.slot]};
    if (column.kind == ColumnKind::categorical) {
      warn_of_lookalikes(column, log);
    }
    if (column.has_categories() || std::min(ends) == std::max(ends) || std::isinf(std::min(ends))) {
      continue;
    }
    std::tie(column.lowest_cell, column.highest_cell) = std::minmax(ends);
  }
}

}  // namespace descent

#include "descent/table/infer/odd_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

#include "descent/core/text.hpp"

namespace descent {
namespace {

/// A wide table must not fill the log.
constexpr std::size_t max_warnings = 20;

/// "30 like '<lod', 12 like '# - #' and 3 others".
std::string describe_counts(const std::map<std::string, std::size_t>& counts) {
  constexpr std::size_t max_shown = 3;
  std::vector<std::pair<std::string, std::size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> parts;
  std::size_t others = 0;
  for (const auto& [form, count] : ranked) {
    if (parts.size() < max_shown) {
      parts.push_back(fmt::format("{} like {}", count, quote(form)));
    } else {
      others += count;
    }
  }
  return join(parts) + (others > 0 ? fmt::format(" and {} others", others) : "");
}

std::size_t total_of(const OddCells& cells) {
  const auto counts = cells.counts | std::views::values;
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

/// The shortest number that gives this cell, as the file has it before any percent sign.
std::string spelling_of(const Column& column, float cell) {
  const double scale = column.unit == units::percent ? 100 : 1;
  const auto gives_cell = [&](double number) {
    return static_cast<float>(number / scale - column.offset) == cell;
  };
  const double exact = scale * (cell + column.offset);
  for (int digits = 1; digits < std::numeric_limits<double>::max_digits10; ++digits) {
    const double number = parse_number(fmt::format("{:.{}g}", exact, digits)).value_or(exact);
    if (gives_cell(number)) {
      // A float rounds 99999999 up.
      const double nines = number - std::copysign(1, number);
      const bool has_nines = format_number(nines).find_first_not_of("-9") == std::string::npos;
      return format_number(has_nines && gives_cell(nines) ? nines : number);
    }
  }
  return format_number(exact);
}

/// The cells of a column in some of the rows.
struct ColumnSample {
  std::vector<float> values;

  ColumnSample(const Column& column, std::span<const float> cells, std::size_t width,
               std::size_t max_rows) {
    const std::size_t step = width * (cells.size() / width / max_rows + 1);
    for (std::size_t place = column.slot; place < cells.size(); place += step) {
      if (!std::isnan(cells[place])) {
        values.push_back(cells[place]);
      }
    }
  }

  /// The lowest or highest value, if it recurs far from all others. It is then taken out.
  std::optional<float> take_sentinel(double offset) {
    if (values.empty()) {
      return std::nullopt;
    }
    const auto [lowest, highest] = std::ranges::minmax(values);
    for (const float end : {lowest, highest}) {
      if (is_sentinel(end, offset)) {
        std::erase(values, end);
        return end;
      }
    }
    return std::nullopt;
  }

  bool is_sentinel(float end, double offset) const {
    std::size_t count = 0;
    float lowest = HUGE_VALF;
    float highest = -HUGE_VALF;
    for (const float value : values) {
      count += value == end ? 1 : 0;
      lowest = value == end ? lowest : std::min(lowest, value);
      highest = value == end ? highest : std::max(highest, value);
    }
    const double value = end + offset;
    const double gap = std::max<double>(lowest - end, end - highest);
    // The usual ones need not lie so far out: -9 among positive numbers, or 99 and 999.
    const bool is_usual = (value <= -9 && lowest + offset >= 0) ||
                          (value >= 99 && gap > 20 &&
                           format_number(value).find_first_not_of('9') == std::string::npos);
    return count >= min_odd_cells && highest > lowest &&
           gap > (is_usual ? 0.25 : 5) * (highest - lowest);
  }
};

/// A value that lies far beyond all but a few of the others, as a typing error may.
std::optional<float> wild_value(std::vector<float> values) {
  constexpr std::size_t min_rows = 20;
  constexpr float far = 30;
  if (values.size() < min_rows) {
    return std::nullopt;
  }
  const auto few = static_cast<std::ptrdiff_t>(2 + values.size() / 500);
  std::ranges::nth_element(values, values.begin() + few);
  const float low = values[few];
  std::ranges::nth_element(values, values.end() - 1 - few);
  const float high = values.end()[-1 - few];
  const auto [lowest, highest] = std::ranges::minmax(values);
  const float end = low - lowest > highest - high ? lowest : highest;
  return high > low && std::max(low - end, end - high) > far * (high - low) ? std::optional(end)
                                                                            : std::nullopt;
}

/// Makes the sentinel a form of the column, and returns the warning.
std::string adopt_sentinel(Column& column, float cell, std::span<float> cells, std::size_t width) {
  const float form = cell_of_form(column.forms.size());
  std::size_t count = 0;
  for (std::size_t at = column.slot; at < cells.size(); at += width) {
    count += cells[at] == cell ? 1 : 0;
    cells[at] = cells[at] == cell ? form : cells[at];
  }
  return fmt::format(
      "column {}: {} recurs far outside its other numbers, in {} rows; it is read as a category "
      "beside them (data.numeric keeps it a number)",
      quote(column.name), column.forms.emplace_back(spelling_of(column, cell)), count);
}

std::string describe_kept_value(const Column& column, float cell, std::string_view finding) {
  return fmt::format(
      "column {0}: {1} {2} far outside its other numbers; if it marks a missing one or is a "
      "mistake, set data.columns: {{{0}: {{missing: [\"{1}\"]}}}}",
      quote(column.name), spelling_of(column, cell), finding);
}

}  // namespace

void take_forms(Schema& schema, const Converter& converter, std::size_t rows, Log& log) {
  std::multimap<std::size_t, BadCell> strays;
  for (const auto& [index, cells] : converter.odd_cells()) {
    // The forms of a model that is trained further are no typing errors.
    if (const auto& forms = converter.schema().columns[index].forms;
        total_of(cells) < min_odd_cells && forms != schema.columns[index].forms) {
      strays.emplace(cells.first_row, cells.first);
    }
  }
  if (const auto cells = strays | std::views::values; !strays.empty()) {
    throw CellError({cells.begin(), cells.end()});
  }
  for (const auto& [index, cells] : converter.odd_cells()) {
    Column& column = schema.columns[index];
    column.forms = converter.schema().columns[index].forms;
    log.warn(fmt::format(
        "column {}: {} of its {} cells are no {} ({}), such as {}. The form of such a cell is read "
        "as a category in its place (data.missing and data.categorical override this)",
        quote(column.name), total_of(cells), rows,
        column.kind == ColumnKind::date ? "dates"
        : column.unit.empty()           ? "numbers"
                                        : "numbers in " + quote(column.unit),
        describe_counts(cells.counts), cells.first_place));
  }
}

void find_sentinels(Schema& schema, const Schema& requested, std::span<float> cells, Log& log) {
  constexpr std::size_t max_sentinels = 3;
  const std::size_t width = schema.width();
  // Enough to find one that matters, at a cost that no table's size changes much.
  const std::size_t max_rows = std::clamp<std::size_t>(1'000'000 / width, 200, 10'000);
  std::vector<std::string> warnings;
  for (std::size_t index = 0; index < schema.columns.size(); ++index) {
    Column& column = schema.columns[index];
    if (column.kind != ColumnKind::numeric) {
      continue;
    }
    const bool is_target = column.role == Role::target;
    const bool may_adopt = column.is_input() &&
                           requested.columns[index].kind == ColumnKind::automatic &&
                           schema.format == current_format;
    ColumnSample sample(column, cells, width, is_target ? SIZE_MAX : max_rows);
    for (std::size_t found = 0; found < max_sentinels; ++found) {
      const std::optional<float> cell = sample.take_sentinel(column.offset);
      if (!cell) {
        break;
      }
      // Zero is an amount as well, as in a sparse column.
      warnings.push_back(may_adopt && *cell + column.offset != 0
                             ? adopt_sentinel(column, *cell, cells, width)
                             : describe_kept_value(column, *cell, "recurs"));
    }
    if (const auto cell = is_target ? wild_value(std::move(sample.values)) : std::nullopt) {
      warnings.insert(warnings.begin(), describe_kept_value(column, *cell, "lies"));
    }
  }
  for (const std::string& warning : warnings | std::views::take(max_warnings)) {
    log.warn(warning);
  }
  if (warnings.size() > max_warnings) {
    log.warn(fmt::format("{} more numbers recur far outside their columns",
                         warnings.size() - max_warnings));
  }
}

}  // namespace descent

#include "descent/table/infer/odd_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <set>

#include "descent/core/text.hpp"

namespace descent {
namespace {

/// A wide table must not fill the log.
constexpr std::size_t max_warnings = 20;

/// "30 like '<lod', 12 like '#-#' and 3 others".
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

/// Such as 99, 998, -9 and -99.9, which surveys and instruments write for no value.
bool looks_like_a_code(double value) {
  std::string digits = fmt::format("{:.7g}", std::abs(value));
  std::erase(digits, '.');
  const bool is_large = std::abs(value) >= 1e7;
  // A float rounds 99999999 up.
  const bool has_nines =
      is_large ? std::abs(std::remainder(std::log10(std::abs(value)), 1)) < 1e-7
               : digits.find_first_not_of('9') >= digits.size() - 1 && digits.back() >= '6';
  return has_nines && (value <= -9 || value >= 96);
}

/// A number that recurs at one end of its column, far from the rest.
struct FarValue {
  float cell = 0;
  /// Else it may as well be a real value, as a term of 360 months is beside 12 and 60.
  bool is_surely_sentinel = false;
};

/// The cells of a column in some of the rows.
struct ColumnSample {
  std::vector<float> values;

  ColumnSample(const Column& column, std::span<const float> cells, std::size_t width,
               std::size_t max_rows) {
    const std::size_t rows = cells.size() / width;
    const std::size_t step = rows / max_rows + 1;
    for (std::size_t first = 0; first < rows; first += step) {
      // A fixed step would miss what recurs with the same period.
      const std::size_t row =
          std::min(first + (step > 1 ? (first * 0x9E3779B97F4A7C15U >> 40U) % step : 0), rows - 1);
      if (const float cell = cells[row * width + column.slot]; !std::isnan(cell)) {
        values.push_back(cell);
      }
    }
  }

  /// Makes sure that it has the column's lowest and highest value, however rare they are.
  void add_ends(const Column& column, std::span<const float> cells, std::size_t width) {
    float lowest = HUGE_VALF;
    float highest = -HUGE_VALF;
    for (std::size_t at = column.slot; at < cells.size(); at += width) {
      lowest = std::min(lowest, cells[at]);
      highest = std::max(highest, cells[at]);
    }
    for (const float end : {lowest, highest}) {
      values.insert(values.end(),
                    std::isfinite(end) && std::ranges::count(values, end) == 0 ? 1 : 0, end);
    }
  }

  /// It is then no longer among the values.
  std::optional<FarValue> take_far_value(double offset) {
    if (values.empty()) {
      return std::nullopt;
    }
    const auto [lowest, highest] = std::ranges::minmax(values);
    for (const float end : {lowest, highest}) {
      if (const std::optional<FarValue> found = judge(end, offset)) {
        std::erase(values, end);
        return found;
      }
    }
    return std::nullopt;
  }

  std::optional<FarValue> judge(float end, double offset) const {
    const bool is_code = looks_like_a_code(end + offset);
    // Codes come in runs, such as 997, 998 and 999.
    const float reach = is_code && std::abs(end + offset) > 90 ? 3 : 0;
    std::size_t count = 0;
    float lowest = HUGE_VALF;
    float highest = -HUGE_VALF;
    for (const float value : values) {
      const bool is_near = std::abs(value - end) <= reach;
      count += is_near ? 1 : 0;
      lowest = is_near ? lowest : std::min(lowest, value);
      highest = is_near ? highest : std::max(highest, value);
    }
    const double gap = std::max<double>(lowest - end, end - highest);
    const bool is_far = gap > 5 * (highest - lowest);
    const bool breaks_the_sign = end + offset <= -9 && lowest + offset >= 0;
    const bool stands_out =
        gap > 0.25 * (highest - lowest) && (breaks_the_sign || (is_code && gap > 20));
    if (count < min_odd_cells || highest <= lowest || !(is_far || stands_out)) {
      return std::nullopt;
    }
    // Zero is an amount as well, as in a sparse column.
    const bool is_clear =
        (is_far && end + offset != 0) || (breaks_the_sign && gap > highest - lowest);
    return FarValue{end, is_code || (is_clear && has_many_values())};
  }

  bool has_many_values() const {
    constexpr std::size_t many = 20;
    std::set<float> distinct;
    return std::ranges::any_of(values, [&](float value) {
      return distinct.insert(value).second && distinct.size() > many;
    });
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

/// Such as -999 beside 0 and 1.
std::optional<std::string> code_among_classes(const Column& target) {
  constexpr double largest_plain = 50;
  std::optional<std::string> code;
  for (const std::string& name : target.categories) {
    const double number = parse_number(name).value_or(HUGE_VAL);
    if (std::isfinite(number) && looks_like_a_code(number)) {
      code = name;
    } else if (number < -1 || number > largest_plain) {
      return std::nullopt;
    }
  }
  return code;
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

std::string describe_kept_value(const Column& column, const std::string& value,
                                std::string_view finding) {
  return fmt::format(
      "column {0}: {1} {2} far outside its other numbers; if it marks a missing one or is a "
      "mistake, set data.columns: {{{0}: {{missing: [\"{1}\"]}}}}",
      quote(column.name), value, finding);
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
  constexpr std::size_t max_sentinels = 6;
  const std::size_t width = schema.width();
  // Enough to find one that matters, at a cost that no table's size changes much.
  const std::size_t max_rows = std::clamp<std::size_t>(1'000'000 / width, 200, 10'000);
  std::vector<std::string> warnings;
  for (std::size_t index = 0; index < schema.columns.size(); ++index) {
    Column& column = schema.columns[index];
    if (const auto code = column.role == Role::target ? code_among_classes(column) : std::nullopt) {
      warnings.push_back(describe_kept_value(column, *code, "is a class"));
    }
    if (column.kind != ColumnKind::numeric) {
      continue;
    }
    const bool is_target = column.role == Role::target;
    const bool may_adopt = column.is_input() && !column.is_also_input &&
                           requested.columns[index].kind == ColumnKind::automatic &&
                           schema.format == current_format;
    ColumnSample sample(column, cells, width, max_rows);
    is_target ? sample.add_ends(column, cells, width) : void();
    for (std::size_t found = 0; found < max_sentinels; ++found) {
      const std::optional<FarValue> far = sample.take_far_value(column.offset);
      if (!far) {
        break;
      }
      if (!may_adopt || !far->is_surely_sentinel) {
        warnings.push_back(describe_kept_value(column, spelling_of(column, far->cell), "recurs"));
        break;
      }
      warnings.push_back(adopt_sentinel(column, far->cell, cells, width));
    }
    if (const auto cell = is_target ? wild_value(std::move(sample.values)) : std::nullopt) {
      warnings.insert(warnings.begin(),
                      describe_kept_value(column, spelling_of(column, *cell), "lies"));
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

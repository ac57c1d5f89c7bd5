#include <algorithm>
#include <compare>

#include "descent/core/text.hpp"
#include "descent/io/cells/date.hpp"
#include "descent/io/cells/number.hpp"
#include "descent/io/sniff/sample.hpp"

namespace descent {
namespace {

constexpr std::size_t trial_rows = 200;
/// In the order that breaks a tie: the rarer a mark is within cells, the earlier.
constexpr std::string_view usual_separators = "\t;|, ";

/// How well a separator explains a text. Earlier members weigh more.
struct Fit {
  /// It splits enough rows that the others are better called ragged than one column.
  bool plausible = false;
  bool even = false;
  bool headed = false;
  std::size_t numeric_columns = 0;
  std::size_t even_rows = 0;

  auto operator<=>(const Fit&) const = default;
};

bool holds_separator(const std::string& cell) {
  return cell.find_first_of("\t;|,") != std::string::npos;
}

Fit fit_of(std::string_view text, char separator, std::size_t first_line) {
  if (text.find_first_of(separator == ' ' ? " \t" : std::string(1, separator)) ==
      std::string::npos) {
    return {};
  }
  const std::vector<SampleRow> all = read_sample(text, separator, first_line, trial_rows);
  const std::size_t width = usual_width(all);
  if (width == 1) {
    return {};
  }
  const auto is_even = [&](const SampleRow& row) { return row.cells.size() == width; };
  const SampleRows rows(std::ranges::find_if(all, is_even), all.end());
  Fit fit;
  fit.even_rows = std::ranges::count_if(rows, is_even);
  for (std::size_t column = 0; column < width; ++column) {
    fit.numeric_columns += holds_values(rows.subspan(rows.size() > 1 ? 1 : 0), column) ? 1 : 0;
  }
  const bool unsplit = std::ranges::any_of(rows.front().cells, holds_separator);
  const bool from_top = rows.size() == all.size();
  const bool most = 2 * fit.even_rows > rows.size() && (fit.even_rows > 1 || all.size() <= 2);
  // A fence or a totals row may stand apart even in a short table.
  fit.even = most && rows.size() - fit.even_rows <= 1 + rows.size() / 10;
  fit.headed = rows.front().is_wordy() && (fit.numeric_columns > 0 || !unsplit);
  if (separator == ' ') {
    fit.plausible = most && (fit.numeric_columns > 0 || (from_top && fit.even && !unsplit));
  } else {
    fit.plausible = most || all.front().cells.size() > 1;
  }
  return fit.plausible ? fit : Fit{};
}

/// One name above lines such as `1,5`.
bool is_column_with_commas(std::string_view text, std::size_t first_line) {
  const std::vector<SampleRow> rows = read_sample(text, ',', first_line, trial_rows);
  const auto is_one_number = [](const SampleRow& row) {
    const std::string line = join(row.cells, ",");
    const bool decimal = row.cells.size() <= 2 && line.find('.') == std::string::npos;
    return decimal && line.find(' ') == std::string::npos && !looks_like_word(line);
  };
  return rows.size() > 1 && rows.front().cells.size() == 1 && rows.front().is_wordy() &&
         std::all_of(rows.begin() + 1, rows.end(), is_one_number);
}

/// Whether an expected name stands alone at the top, and is not a title above a header.
bool is_named_column(std::string_view text, char separator, std::size_t first_line,
                     const std::vector<std::string>& names) {
  const std::vector<SampleRow> top = read_sample(text, '\t', first_line, 1);
  const auto is_header = [&](const SampleRow& row) {
    return row.cells.size() > 1 && spells_names(row, names);
  };
  return top.size() == 1 && top.front().cells.size() == 1 && spells_names(top.front(), names) &&
         std::ranges::none_of(read_sample(text, separator, first_line, trial_rows), is_header);
}

/// Whether the spaces in a cell separate columns, unlike those of `2024-03-05 14:30` or `Room 7`.
bool is_several_cells(const std::string& cell) {
  if (parse_date(cell).any() || spells_number(cell)) {
    return false;
  }
  return cell.find("  ") != std::string::npos || cell.find(" \"") != std::string::npos ||
         std::ranges::count_if(split(cell, ' '), looks_like_value) > 1;
}

/// Cutting at spaces too can only add numeric columns, so their count cannot speak for tabs.
bool tabs_suffice(std::string_view text, std::size_t first_line, const Fit& of_whitespace) {
  const Fit fit = fit_of(text, '\t', first_line);
  const std::vector<SampleRow> rows = read_sample(text, '\t', first_line, trial_rows);
  const auto needs_spaces = [](const SampleRow& row) {
    return row.cells.size() > 1 && std::ranges::any_of(row.cells, is_several_cells);
  };
  return fit.even && (fit.headed || !of_whitespace.headed) &&
         std::ranges::none_of(rows, needs_spaces);
}

}  // namespace

std::optional<char> declared_separator(std::string_view text) {
  text.remove_prefix(text.starts_with('"') ? 1 : 0);
  constexpr std::string_view key = "sep=";
  if (lowercase(text.substr(0, key.size())) != key || text.size() == key.size()) {
    return std::nullopt;
  }
  const char separator = text[key.size()];
  const bool usable = std::string_view("\t;|, :^~").find(separator) != std::string_view::npos;
  return usable ? std::optional(separator) : std::nullopt;
}

std::optional<char> guess_separator(std::string_view text, std::size_t first_line,
                                    const std::vector<std::string>& names) {
  std::optional<char> best;
  Fit best_fit;
  for (const char separator : usual_separators) {
    if (const Fit fit = fit_of(text, separator, first_line); fit > best_fit) {
      best = separator;
      best_fit = fit;
    }
  }
  if (!best || is_named_column(text, *best, first_line, names) ||
      (best == ',' && is_column_with_commas(text, first_line))) {
    return std::nullopt;
  }
  return best == ' ' && tabs_suffice(text, first_line, best_fit) ? '\t' : best;
}

std::string describe_separator(char separator) {
  if (separator == '\t' || separator == ' ') {
    return separator == ' ' ? "whitespace" : "tab";
  }
  return quote({&separator, 1});
}

}  // namespace descent

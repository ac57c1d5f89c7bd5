#include "descent/io/sniff/sample.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "descent/core/text.hpp"
#include "descent/io/cells/markers.hpp"
#include "descent/io/cells/number.hpp"
#include "descent/io/csv/csv_parser.hpp"

namespace descent {
namespace {

/// How many bytes at the front are a currency sign or a wide space or minus.
std::size_t symbol_length(std::string_view text) {
  for (const std::string_view symbol : {"€", "£", "¥", "₹", "\u2212", "\u00A0", "\u202F", "’"}) {
    if (text.starts_with(symbol)) {
      return symbol.size();
    }
  }
  return 0;
}

bool is_digits_and_marks(std::string_view cell) {
  bool has_digit = false;
  while (!cell.empty()) {
    const char letter = cell.front();
    const bool digit = letter >= '0' && letter <= '9';
    const bool within = has_digit && cell.size() > 1;
    const std::string_view marks = within ? "+-.,$%()' /:eET" : "+-.$%() ";
    const std::size_t length =
        digit || marks.find(letter) != std::string_view::npos ? 1 : symbol_length(cell);
    if (length == 0) {
      return false;
    }
    has_digit = has_digit || digit;
    cell.remove_prefix(length);
  }
  return has_digit;
}

/// Such as `CHF 12` or `1,5 kr`. Without a gap, `EUR1` is more likely a name.
bool is_amount(std::string_view cell) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return std::ranges::any_of(cell, is_digit) && !std::ranges::all_of(cell, is_plain) &&
         spells_number(cell);
}

}  // namespace

std::size_t SampleRow::extent() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) {
    --count;
  }
  return count;
}

std::string_view SampleRow::at(std::size_t column) const {
  return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
}

bool SampleRow::is_wordy() const { return std::ranges::none_of(cells, looks_like_value); }

std::string_view from_line(std::string_view text, std::size_t first_line) {
  for (std::size_t line = 1; line < first_line && !text.empty(); ++line) {
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size() - 1));
    text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return text;
}

std::vector<SampleRow> read_sample(std::string_view text, char separator, std::size_t first_line,
                                   std::size_t max_rows) {
  CsvPiece piece{std::string(from_line(text, first_line)), first_line};
  CsvParser reader(piece, "", {separator, true});
  std::vector<SampleRow> rows;
  while (rows.size() < max_rows && reader.next()) {
    SampleRow row{{reader.cells().begin(), reader.cells().end()}, reader.line()};
    if (row.extent() > 0 || row.cells.size() == 1) {
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

bool is_row_count(const std::vector<std::string>& cells) {
  return glob_matches("([0-9]* row*)", std::string(trim(join(cells, " "))));
}

bool looks_like_value(std::string_view cell) {
  return is_digits_and_marks(cell) || is_amount(cell);
}

bool looks_like_word(std::string_view cell) {
  return !looks_like_value(cell) && !is_usual_marker(trim(cell)) && !is_filler(trim(cell));
}

bool holds_values(SampleRows rows, std::size_t column) {
  constexpr std::size_t enough = 50;
  std::size_t values = 0;
  std::size_t words = 0;
  for (const SampleRow& row : rows.first(std::min(rows.size(), enough))) {
    if (looks_like_value(row.at(column))) {
      ++values;
    } else if (looks_like_word(row.at(column))) {
      ++words;
    }
  }
  return values > words;
}

std::size_t usual_width(SampleRows rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const SampleRow& row : rows) {
    counts[row.cells.size()] += row.cells.size() > 1 ? 1 : 0;
  }
  std::size_t usual = 1;
  for (const SampleRow& row : rows) {
    usual = counts[row.cells.size()] > counts[usual] ? row.cells.size() : usual;
  }
  return usual;
}

}  // namespace descent

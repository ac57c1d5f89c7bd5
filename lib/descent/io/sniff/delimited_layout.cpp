#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/byte_scan.hpp"
#include "descent/io/cells/date.hpp"
#include "descent/io/cells/quantity.hpp"
#include "descent/io/file_layout.hpp"
#include "descent/io/sniff/inherited_options.hpp"
#include "descent/io/sniff/sample.hpp"
#include "descent/io/table_source.hpp"

namespace descent {
namespace {

constexpr std::size_t sample_rows = 1000;
constexpr std::size_t no_line = std::numeric_limits<std::size_t>::max();

std::size_t widest_extent(SampleRows rows, std::size_t width) {
  std::size_t widest = 0;
  for (const SampleRow& row : rows) {
    widest = std::max(widest, row.cells.size() == width ? row.extent() : 0);
  }
  return widest;
}

bool all_distinct(const std::vector<std::string>& cells) {
  return std::set<std::string_view>(cells.begin(), cells.end()).size() == cells.size();
}

std::vector<std::string> filled_cells(const SampleRow& row) {
  return {row.cells.begin(), row.cells.begin() + static_cast<std::ptrdiff_t>(row.extent())};
}

bool is_total_label(std::string_view cell) {
  constexpr std::array<std::string_view, 12> labels{
      "total", "totals", "grand total", "sum",    "subtotal", "average",
      "mean",  "summe",  "gesamt",      "totale", "totaal",   "total général"};
  cell.remove_suffix(cell.ends_with(':') ? 1 : 0);
  return std::ranges::find(labels, lowercase(cell)) != labels.end();
}

/// The line that databases and Markdown draw below a header.
bool is_rule(const SampleRow& row) {
  const std::string line = join(row.cells, " ");
  return line.find("---") != std::string::npos &&
         line.find_first_not_of("-+: ") == std::string::npos;
}

/// Such as `Source: census,,`. Training drops it for its lack of a target.
bool is_footnote(const SampleRow& row) {
  const std::string_view cell = row.at(0);
  return row.extent() == 1 && row.cells.size() > 1 && looks_like_word(cell) &&
         !parse_quantity(cell, Decimal::point) && !parse_quantity(cell, Decimal::comma) &&
         !parse_date(cell).any();
}

/// Works down from the top of a sample: titles, the header, a second heading, and the rows.
class TableFinder {
 public:
  TableFinder(SampleRows rows, const Sniffing& sniffing, FileLayout& layout)
      : rows_(rows), width_(usual_width(rows)), sniffing_(&sniffing), layout_(&layout) {}

  /// `first_line` is the first that was not skipped by a key.
  void find(std::size_t first_line, std::string_view tail) {
    const ReadOptions& options = sniffing_->options;
    const std::size_t all = rows_.size();
    // The upper rows of a declared header may look like titles.
    if (!options.skip_rows.given && declared_header_rows() < 2) {
      skip_titles();
    }
    if (options.header.given
            ? declared_header_rows() > 0
            : guess_header(rows_, layout_->name, sniffing_->expected, sniffing_->log)) {
      read_header();
    } else {
      measure_without_header();
    }
    layout_->delimited.padded_width = std::max(width_, layout_->width);
    if (!layout_->headings.empty()) {
      first_line = line_after_headings_;
    } else if (rows_.size() < all) {
      first_line = rows_.front().line;
    }
    layout_->delimited.first_line = first_line;
    if (!sniffing_->expected.keeps_all_records) {
      find_footers(tail);
    }
    keep_sample();
  }

 private:
  std::int64_t declared_header_rows() const {
    return sniffing_->options.header.given.value_or(HeaderRows{0}).count;
  }

  /// A comment, or a title that a spreadsheet has padded to the table's width.
  static bool is_note(const SampleRow& row, std::size_t table_extent) {
    const std::size_t extent = row.extent();
    const bool sparse = extent < table_extent && (extent <= 2 || 2 * extent <= table_extent);
    return row.at(0).starts_with('#') || (sparse && looks_like_word(row.at(0)));
  }

  /// Such a row above the table must fail, not pass for a title.
  static bool is_ragged_data(const SampleRow& row) {
    return row.extent() > 1 &&
           2 * std::ranges::count_if(row.cells, looks_like_value) > std::ssize(row.cells);
  }

  /// Whether a row of another width is a header, though perhaps a faulty one, and no title.
  bool is_uneven_header(const SampleRow& row, SampleRows below) const {
    const bool comment = row.at(0).starts_with('#');
    const std::size_t extent = widest_extent(below, width_);
    const bool wide = comment ? row.extent() == extent + 1 && row.at(0) == "#"
                              : row.extent() > 1 && 2 * row.extent() > extent;
    return wide && row.is_wordy() && row.line + 1 == below.front().line &&
           !stands_over_values(below) &&
           !spells_names(below.front(), sniffing_->expected.training.names);
  }

  /// The rows above a header, if all are shorter than it and a blank row separates them from it.
  std::size_t count_preamble(std::size_t extent) const {
    const auto is_full = [&](const SampleRow& row) { return row.extent() >= extent; };
    const SampleRows table(std::ranges::find_if(rows_, is_full), rows_.end());
    const std::size_t above = rows_.size() - table.size();
    const bool parted = above > 0 && table.size() > 1 && rows_[above - 1].line + 1 < table[0].line;
    return parted && table[0].cells.size() == width_ && stands_over_values(table) ? above : 0;
  }

  std::size_t count_titles() const {
    std::size_t top = 0;
    while (top + 1 < rows_.size() &&
           (rows_[top].cells.size() != width_ || rows_[top].at(0).starts_with("```"))) {
      ++top;
    }
    if (!rows_[top].is_wordy() && std::ranges::any_of(rows_.first(top), is_ragged_data)) {
      return 0;
    }
    if (top > 0 && is_uneven_header(rows_[top - 1], rows_.subspan(top))) {
      return top - 1;
    }
    const std::size_t extent = widest_extent(rows_, width_);
    std::size_t header = top;
    while (header + 1 < rows_.size() &&
           (rows_[header].cells.size() != width_ || is_note(rows_[header], extent))) {
      ++header;
    }
    const SampleRows table = rows_.subspan(header);
    const bool lone_words = rows_[top].extent() == 1 && table.front().is_wordy();
    return std::max(stands_over_values(table) || lone_words ? header : top, count_preamble(extent));
  }

  void skip_titles() {
    const std::size_t titles = count_titles();
    if (titles > 0) {
      sniffing_->log.info(fmt::format(
          "{}: the table starts on line {}, and {} above it is skipped (data.skip_rows: {})",
          layout_->name, rows_[titles].line, quote(join(filled_cells(rows_.front()))),
          rows_[titles].line - 1));
    }
    rows_ = rows_.subspan(titles);
  }

  void measure_without_header() {
    // The last cells of a few rows may be empty by chance.
    const Expected& expected = sniffing_->expected;
    const std::size_t extent = std::max<std::size_t>(widest_extent(rows_, width_), 1);
    layout_->width = extent;
    if (expected.training.names.empty()) {
      return;
    }
    for (const std::size_t known : {expected.training.names.size() - expected.targets.size(),
                                    expected.training.names.size()}) {
      layout_->width = extent <= known && known <= width_ ? known : layout_->width;
    }
  }

  const SampleRow& take_heading() {
    const SampleRow& row = rows_.front();
    rows_ = rows_.subspan(1);
    line_after_headings_ = row.line + 1;
    for (const std::string& cell : row.cells) {
      line_after_headings_ += count_line_ends(cell);
    }
    // A row of numbers that equals a numeric header is data.
    if (std::ranges::any_of(row.cells, looks_like_word) && width_ > 1) {
      layout_->delimited.non_data_rows.push_back(filled_cells(row));
    }
    return row;
  }

  /// Rules are drawn between pipes or spaces. Elsewhere a dash for each cell is also a record.
  void skip_rule() {
    DelimitedLayout& delimited = layout_->delimited;
    const bool is_record = width_ > 1 && rows_.front().cells.size() == width_ &&
                           delimited.separator != '|' && delimited.separator != ' ';
    if (is_record) {
      delimited.annotations.push_back(rows_.front().cells);
    }
    if (!is_record || !delimited.keeps_all_records) {
      take_heading();
    }
  }

  void read_header() {
    const SampleRow& header = take_heading();
    if (!rows_.empty() && is_rule(rows_.front())) {
      skip_rule();
    }
    std::vector<std::string>& headings = layout_->headings;
    headings = header.cells;
    // NumPy writes its header as a comment.
    if (headings.front() == "#" && headings.size() == width_ + 1) {
      headings.erase(headings.begin());
    } else if (headings.front().starts_with("# ") && !sniffing_->options.header.given &&
               !lowercase(headings.front()).starts_with("# of ")) {
      headings.front().erase(0, 2);
    }
    const std::size_t extent = widest_extent(rows_, width_);
    if (headings.size() + 1 == width_ && extent == width_ && starts_with_row_names()) {
      headings.insert(headings.begin(), "");
      warn(header,
           "is one name short, so the first column is read as row names, as R writes "
           "them; if it is not, add the missing name");
    }
    while (headings.size() > std::max<std::size_t>(extent, 1) && headings.back().empty()) {
      headings.pop_back();
    }
    if (!sniffing_->options.header.given &&
        is_second_heading(rows_, sniffing_->expected.known_words)) {
      read_second_heading(header);
    }
    for (std::int64_t row = 1; row < declared_header_rows() && !rows_.empty(); ++row) {
      read_second_heading((&header)[row - 1]);
    }
    layout_->width = headings.size();
  }

  bool starts_with_row_names() const {
    std::vector<std::string> names;
    for (const SampleRow& row : rows_) {
      if (looks_like_value(row.at(0)) && row.at(0).find_first_of(".,") != std::string::npos) {
        return false;
      }
      names.push_back(row.cells.front());
    }
    return all_distinct(names);
  }

  void read_second_heading(const SampleRow& first) {
    const SampleRow& second = rows_.front();
    std::vector<std::string>& headings = layout_->headings;
    const std::vector<std::string> lower = filled_cells(second);
    const bool gaps = std::find(headings.begin() + 1, headings.end(), "") != headings.end();
    const bool named = all_distinct(headings) && !gaps && headings.size() >= lower.size() &&
                       first.line + 1 == second.line;
    const bool holds_units = named || (all_distinct(headings) && !all_distinct(lower));
    if (holds_units && sniffing_->expected.keeps_all_records && declared_header_rows() == 0) {
      return;
    }
    take_heading();
    if (holds_units) {
      if (declared_header_rows() > 0) {
        return;
      }
      layout_->delimited.annotations.push_back(lower);
      warn(second,
           "is skipped as a row of units or a second header; if it is data, set "
           "data.header: true, and if it holds the names, set data.skip_rows");
      return;
    }
    if (declared_header_rows() == 0) {
      warn(second,
           "is read as the second row of a two-row header; data.header: 2 confirms this, and "
           "data.header: true reads it as data");
    }
    const bool names_alone = all_distinct(lower);
    headings.resize(std::max(headings.size(), lower.size()));
    std::string group;
    for (std::size_t column = 0; column < headings.size(); ++column) {
      group = headings[column].empty() ? group : headings[column];
      if (!second.at(column).empty() && second.at(column) != headings[column]) {
        headings[column] = names_alone ? lower[column] : group + " " + lower[column];
      }
    }
  }

  /// Whether the last of the rows is labelled as a total, with a word that is no category.
  bool ends_in_totals(SampleRows last_rows) const {
    const SampleRow& last = last_rows.back();
    const auto label = std::ranges::find_if(last.cells, looks_like_word);
    const auto has_label_too = [&](const SampleRow& row) {
      return row.at(label - last.cells.begin()) == *label && row.cells != last.cells;
    };
    return rows_.size() > 1 && !last.is_wordy() && label != last.cells.end() &&
           is_total_label(*label) &&
           std::ranges::count(sniffing_->expected.known_words, *label) == 0 &&
           std::ranges::none_of(rows_, has_label_too) &&
           std::ranges::none_of(last_rows, has_label_too);
  }

  void find_footers(std::string_view tail) {
    auto last_rows = read_sample(tail, layout_->delimited.separator, 1, no_line);
    for (auto row = last_rows.rbegin(); row != last_rows.rend() && is_footnote(*row); ++row) {
      layout_->delimited.annotations.push_back(filled_cells(*row));
    }
    for (; last_rows.size() > 1; last_rows.pop_back()) {
      const SampleRow& last = last_rows.back();
      if (ends_in_totals(last_rows)) {
        sniffing_->log.warn(fmt::format(
            "{}: {} at the end is skipped as a row of totals; if it is data, move it up",
            layout_->name, quote(join(last.cells))));
        layout_->delimited.non_data_rows.push_back(filled_cells(last));
        layout_->delimited.annotations.push_back(filled_cells(last));
      } else if (!is_row_count(last.cells) && !is_footnote(last)) {
        return;
      }
    }
  }

  void keep_sample() {
    const TextRows& non_data_rows = layout_->delimited.non_data_rows;
    for (const SampleRow& row : rows_) {
      if (row.cells.size() >= layout_->width &&
          std::ranges::find(non_data_rows, filled_cells(row)) == non_data_rows.end()) {
        layout_->sample.push_back(row.cells);
        layout_->sample.back().resize(layout_->width);
      }
    }
  }

  void warn(const SampleRow& row, std::string_view message) const {
    sniffing_->log.warn(
        fmt::format("{}:{}: {} {}", layout_->name, row.line, quote(join(row.cells)), message));
  }

  SampleRows rows_;
  std::size_t width_;
  std::size_t line_after_headings_ = 1;
  const Sniffing* sniffing_;
  FileLayout* layout_;
};

/// Guessing a layout takes seconds on so many cells, so the first line is counted before that.
void refuse_too_many_columns(std::string_view text, std::optional<char> given,
                             const std::string& name) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  for (const char separator : given ? std::string{*given} : std::string(",;\t|")) {
    if (std::cmp_greater_equal(std::ranges::count(line, separator), file_limits::columns)) {
      CsvPiece piece{std::string(line), 1};
      CsvParser(piece, name, {separator}).next();
    }
  }
}

}  // namespace

void sniff_delimited(std::string_view start, std::string_view tail, const Sniffing& given,
                     FileLayout& layout) {
  const ReadOptions options = options_for(start, given.options, given.expected);
  const Sniffing sniffing{options, given.expected, given.log};
  layout.delimited.skipped_checksum = checksum_of_skipped(start, options);
  layout.delimited.backslash_escapes = options.escape.given == Escape::backslash;
  layout.delimited.keeps_all_records = given.expected.keeps_all_records;
  const std::optional<char> declared = declared_separator(start);
  const auto first_line =
      static_cast<std::size_t>(options.skip_rows.given.value_or(declared ? 1 : 0)) + 1;
  std::optional<char> separator = options.given_separator() ? options.given_separator() : declared;
  refuse_too_many_columns(from_line(start, first_line), separator, layout.name);
  if (!separator) {
    separator = guess_separator(start, first_line, sniffing.expected.training.names);
  }
  layout.delimited.separator = separator.value_or('\t');
  const auto rows = read_sample(start, layout.delimited.separator, first_line, sample_rows);
  if (rows.empty()) {
    throw EmptyFileError(fmt::format("{}: the file is empty{}; it needs a header and rows",
                                     layout.name,
                                     first_line > 1 ? " below the skipped lines" : ""));
  }
  TableFinder(rows, sniffing, layout).find(first_line, tail);
  layout.sample_is_whole = start.data() == tail.data() && rows.size() < sample_rows;

  std::vector<std::string> guesses;
  if (!options.given_separator()) {
    guesses.push_back((separator ? describe_separator(*separator) : "one column") +
                      " (data.separator)");
  }
  if (!options.header.given) {
    guesses.emplace_back(layout.headings.empty() ? "no header (data.header)"
                                                 : "header (data.header)");
  }
  if (!guesses.empty()) {
    sniffing.log.info(fmt::format("{}: {}", std::filesystem::path(layout.name).filename().string(),
                                  join(guesses, ", ")));
  }
}

}  // namespace descent

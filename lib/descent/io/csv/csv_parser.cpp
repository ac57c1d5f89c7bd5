#include "descent/io/csv/csv_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/byte_scan.hpp"
#include "descent/io/read_options.hpp"

namespace descent {

std::size_t closing_quote(std::string_view text, std::size_t opening, bool backslash_escapes) {
  const auto next = [&](std::size_t from) {
    return backslash_escapes ? text.find_first_of("\"\\", from) : text.find('"', from);
  };
  std::size_t closing = next(opening + 1);
  while (closing < text.size() && (text[closing] == '\\' || text.substr(closing + 1, 1) == "\"")) {
    closing = next(closing + 2);
  }
  return std::min(closing, text.size());
}

CsvParser::CsvParser(CsvPiece& piece, std::string_view name, CsvDialect dialect)
    : name_(name),
      dialect_(dialect),
      text_(piece.text.append(window_bytes, '\n').data()),
      cursor_(text_),
      end_(text_ + piece.text.size() - window_bytes),
      line_(piece.first_line) {}

bool CsvParser::next() {
  while (cursor_ < end_) {
    const char* start = cursor_;
    row_line_ = line_;
    if (dialect_.separator == ' ' || !read_plain_cells()) {
      read_cells();
    }
    const bool is_blank = cells_.size() == 1 && trim({start, cursor_}).empty();
    read_line_end();
    if (!is_blank) {
      return true;
    }
    if (dialect_.shows_blank_lines) {
      cells_.clear();
      return true;
    }
  }
  return false;
}

bool CsvParser::read_plain_cells() {
  const char separator = dialect_.separator;
  const char* start = cursor_;
  cells_.clear();
  for (const char* window = start; cells_.size() + window_bytes <= file_limits::columns;
       window += window_bytes) {
    std::uint64_t stops = places_in_window(window, separator, '\n', '\r', '"');
    for (; stops != 0; stops &= stops - 1) {
      const char* stop = window + std::countr_zero(stops);
      const std::string_view cell = unpadded(start, stop);
      cells_.emplace_back(cell.data(), cell.size());
      start = stop + 1;
      if (*stop == '"') {
        return false;
      }
      if (*stop != separator) {
        cursor_ = stop;
        return true;
      }
    }
  }
  return false;
}

void CsvParser::read_cells() {
  cells_.clear();
  while (cells_.size() < file_limits::columns) {
    skip_padding();
    *cursor_ == '"' ? read_quoted() : read_plain();
    skip_padding();
    if (is_line_end(*cursor_)) {
      return;
    }
    cursor_ += dialect_.separator == ' ' ? 0 : 1;
  }
  if (!dialect_.lenient) {
    fail(fmt::format("this row has more than {} cells, which is the limit",
                     format_count(file_limits::columns)));
  }
  cursor_ = std::find_if(cursor_, end_, is_line_end);
}

void CsvParser::read_plain() {
  const char* stop = cursor_;
  while (!dialect_.separates(*stop) && !is_line_end(*stop)) {
    ++stop;
  }
  cells_.push_back(unpadded(cursor_, stop));
  cursor_ = stop;
}

void CsvParser::read_quoted() {
  const char* opening = cursor_;
  const auto closing_with = [&](bool backslash_escapes) {
    return opening + closing_quote({opening, end_}, 0, backslash_escapes);
  };
  const char* closing = closing_with(dialect_.backslash_escapes);
  // A trial reading must find the columns of a file whichever way it escapes.
  if (ends_cell(closing) || (dialect_.lenient && ends_cell(closing = closing_with(true)))) {
    const std::string_view cell(opening + 1, closing);
    const auto needs_care = [](char letter) {
      return letter == '"' || letter == '\\' || is_line_end(letter);
    };
    const bool is_simple = std::ranges::none_of(cell, needs_care);
    line_ += is_simple ? 0 : count_line_ends(cell);
    cells_.push_back(is_simple ? cell : unescaped(cell));
    return;
  }
  // Databases quote nothing between tabs, so there a cell may start with a quotation.
  const bool is_quotation =
      dialect_.separator == '\t' && closing != end_ &&
      std::string_view(opening, closing).find_first_of("\t\r\n\\") == std::string_view::npos;
  if (!dialect_.lenient && !is_quotation) {
    refuse_quote(opening, closing);
  }
  cursor_ = opening;
  read_plain();
}

bool CsvParser::ends_cell(const char* closing) {
  if (closing == end_) {
    return false;
  }
  cursor_ = closing + 1;
  skip_padding();
  const char after = dialect_.separator == ' ' ? closing[1] : *cursor_;
  return dialect_.separates(after) || is_line_end(after);
}

void CsvParser::refuse_quote(const char* opening, const char* closing) const {
  const bool has_backslash =
      std::string_view(opening, closing + 1).find("\\\"") != std::string_view::npos;
  std::string_view remedy = closing == end_
                                ? "close or remove it"
                                : "close it and double each quote within it, or set data.separator";
  if (has_backslash) {
    remedy = dialect_.backslash_escapes ? "if its backslash is just text, set data.escape: double"
                                        : "if \\\" stands for a quote, set data.escape: backslash";
  }
  fail(fmt::format("the quote that opens column {} is {}; {}", cells_.size() + 1,
                   closing == end_ ? "never closed" : "not closed at the cell's end", remedy));
}

void CsvParser::read_line_end() {
  cursor_ += cursor_[0] == '\r' && cursor_[1] == '\n' ? 2 : 1;
  ++line_;
}

void CsvParser::skip_padding() {
  while (dialect_.is_padding(*cursor_)) {
    ++cursor_;
  }
}

inline std::string_view CsvParser::unpadded(const char* start, const char* end) const {
  if (start == end || (*start > ' ' && end[-1] > ' ')) [[likely]] {
    return {start, end};
  }
  while (start != end && dialect_.is_padding(*start)) {
    ++start;
  }
  while (start != end && dialect_.is_padding(end[-1])) {
    --end;
  }
  return {start, end};
}

std::string_view CsvParser::unescaped(std::string_view cell) {
  char* written = text_ + (cell.data() - text_);
  std::size_t length = 0;
  for (std::string_view rest = cell; !rest.empty(); rest.remove_prefix(1)) {
    const bool is_escape =
        rest.starts_with("\"\"") ||
        (dialect_.backslash_escapes && (rest.starts_with("\\\"") || rest.starts_with("\\\\")));
    rest.remove_prefix(is_escape ? 1 : 0);
    written[length++] = rest.front();
  }
  return cell.substr(0, length);
}

void CsvParser::fail(std::string_view message) const {
  throw InputError(fmt::format("{}:{}: {}", name_, line_, message));
}

}  // namespace descent

#include "descent/data/files/csv_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/files/byte_scan.hpp"
#include "descent/data/files/limits.hpp"

namespace descent {

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t closing = text.find('"', opening + 1);
  while (closing < text.size() - 1 && text[closing + 1] == '"') {
    closing = text.find('"', closing + 2);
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

bool CsvParser::next(Record& record) {
  while (cursor_ < end_) {
    const char* start = cursor_;
    record.line = line_;
    if (dialect_.separator == ' ' || !read_plain_cells(record)) {
      read_cells(record);
    }
    const bool is_blank = record.cells.size() == 1 && trim({start, cursor_}).empty();
    read_line_end();
    if (!is_blank) {
      return true;
    }
    if (dialect_.shows_blank_lines) {
      record.cells.clear();
      return true;
    }
  }
  return false;
}

bool CsvParser::read_plain_cells(Record& record) {
  const char separator = dialect_.separator;
  const char* start = cursor_;
  record.cells.clear();
  for (const char* window = start; record.cells.size() + window_bytes <= file_limits::columns;
       window += window_bytes) {
    std::uint64_t stops = places_in_window(window, separator, '\n', '\r', '"');
    for (; stops != 0; stops &= stops - 1) {
      const char* stop = window + std::countr_zero(stops);
      const std::string_view cell = unpadded(start, stop);
      record.cells.emplace_back(cell.data(), cell.size());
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

void CsvParser::read_cells(Record& record) {
  record.cells.clear();
  while (record.cells.size() < file_limits::columns) {
    skip_padding();
    *cursor_ == '"' ? read_quoted(record) : read_plain(record);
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

void CsvParser::read_plain(Record& record) {
  const char* stop = cursor_;
  while (!dialect_.parts(*stop) && !is_line_end(*stop)) {
    ++stop;
  }
  record.cells.push_back(unpadded(cursor_, stop));
  cursor_ = stop;
}

void CsvParser::read_quoted(Record& record) {
  const char* opening = cursor_;
  const char* closing = opening + closing_quote({opening, end_}, 0);
  if (closing != end_) {
    cursor_ = closing + 1;
    skip_padding();
    const char after = dialect_.separator == ' ' ? closing[1] : *cursor_;
    if (dialect_.parts(after) || is_line_end(after)) {
      const std::string_view cell(opening + 1, closing);
      const auto needs_care = [](char letter) { return letter == '"' || is_line_end(letter); };
      const bool is_simple = std::ranges::none_of(cell, needs_care);
      line_ += is_simple ? 0 : count_line_ends(cell);
      record.cells.push_back(is_simple ? cell : undoubled(cell));
      return;
    }
  }
  // Databases quote nothing between tabs, so there a cell may start with a quotation.
  const bool is_quotation =
      dialect_.separator == '\t' && closing != end_ &&
      std::string_view(opening, closing).find_first_of("\t\r\n") == std::string_view::npos;
  if (!dialect_.lenient && !is_quotation) {
    fail(fmt::format("the quote that opens column {} is {}", record.cells.size() + 1,
                     closing == end_ ? "never closed; close or remove it"
                                     : "not closed at the cell's end; close it and double "
                                       "each quote within it, or set data.separator"));
  }
  cursor_ = opening;
  read_plain(record);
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

std::string_view CsvParser::undoubled(std::string_view cell) {
  char* written = text_ + (cell.data() - text_);
  std::size_t length = 0;
  std::size_t position = 0;
  while (position < cell.size()) {
    const char letter = cell[position];
    written[length++] = letter;
    position += letter == '"' ? 2 : 1;
  }
  return cell.substr(0, length);
}

void CsvParser::fail(std::string_view message) const {
  throw InputError(fmt::format("{}:{}: {}", name_, line_, message));
}

}  // namespace descent

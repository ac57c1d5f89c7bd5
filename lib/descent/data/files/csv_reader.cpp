#include "descent/data/files/csv_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_padding(char letter) { return letter == ' ' || letter == '\t'; }
bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  char previous = 0;
  for (const char letter : text) {
    count += letter == '\r' || (letter == '\n' && previous != '\r') ? 1 : 0;
    previous = letter;
  }
  return count;
}

}  // namespace

CsvReader::CsvReader(std::unique_ptr<ByteSource> source, std::string name, std::size_t block)
    : source_(std::move(source)),
      name_(std::move(name)),
      buffer_(std::max(block, byte_order_mark.size()) + 1),
      cursor_(buffer_.data()),
      end_(cursor_) {
  refill();
  if (std::string_view(cursor_, end_).starts_with(byte_order_mark)) {
    cursor_ += byte_order_mark.size();
  }
}

bool CsvReader::next(Record& record) {
  while (cursor_ != end_ || !exhausted_) {
    const char* start = cursor_;
    record.line = line_;
    if (!read_record(record)) {
      cursor_ = start;
      line_ = record.line;
      refill();
    } else if (record.cells.size() > 1 || !trim({start, cursor_}).empty()) {
      undouble_quotes(record);
      return true;
    }
  }
  return false;
}

bool CsvReader::read_record(Record& record) {
  record.cells.clear();
  escaped_.clear();
  while (true) {
    skip_spaces();
    if (*cursor_ != '"') {
      read_plain(record);
    } else if (!read_quoted(record)) {
      return false;
    }
    if (*cursor_ != ',') {
      return read_line_end();
    }
    ++cursor_;
  }
}

void CsvReader::read_plain(Record& record) {
  const char* stop = cursor_;
  while (*stop != ',' && !is_line_end(*stop)) {
    ++stop;
  }
  const char* last = stop;
  while (last != cursor_ && is_padding(last[-1])) {
    --last;
  }
  record.cells.emplace_back(cursor_, last);
  cursor_ = stop;
}

bool CsvReader::read_quoted(Record& record) {
  const char* first = cursor_ + 1;
  const char* closing = std::find(first, end_, '"');
  if (closing != end_ && closing[1] == '"') {
    escaped_.push_back(record.cells.size());
  }
  while (closing != end_ && closing[1] == '"') {
    closing = std::find(closing + 2, end_, '"');
  }
  if (closing == end_ && !exhausted_) {
    return false;
  }
  if (closing == end_) {
    fail(line_, fmt::format("the quote that opens column {} is never closed; close or remove it",
                            record.cells.size() + 1));
  }
  const std::string_view cell = record.cells.emplace_back(first, closing);
  cursor_ = closing + 1;
  skip_spaces();
  if (*cursor_ != ',' && !is_line_end(*cursor_)) {
    fail(line_, fmt::format("the quote that opens column {} is not closed at the cell's end; close "
                            "it, double each quote within it, and separate cells by commas",
                            record.cells.size()));
  }
  line_ += count_line_ends(cell);
  return true;
}

bool CsvReader::read_line_end() {
  if (cursor_ == end_) {
    return exhausted_;
  }
  const bool carriage_return = *cursor_ == '\r';
  ++cursor_;
  ++line_;
  if (carriage_return && cursor_ == end_) {
    return exhausted_;
  }
  if (carriage_return && *cursor_ == '\n') {
    ++cursor_;
  }
  return true;
}

void CsvReader::skip_spaces() {
  while (is_padding(*cursor_)) {
    ++cursor_;
  }
}

void CsvReader::undouble_quotes(Record& record) {
  for (const std::size_t index : escaped_) {
    const std::string_view cell = record.cells[index];
    char* written = buffer_.data() + (cell.data() - buffer_.data());
    std::size_t length = 0;
    std::size_t position = 0;
    while (position < cell.size()) {
      const char letter = cell[position];
      written[length++] = letter;
      position += letter == '"' ? 2 : 1;
    }
    record.cells[index] = cell.substr(0, length);
  }
}

void CsvReader::refill() {
  const auto kept = static_cast<std::size_t>(end_ - cursor_);
  if (kept >= longest_record) {
    fail(line_, fmt::format("this row is longer than {}; look for a quote that is never closed",
                            format_bytes(longest_record)));
  }
  std::memmove(buffer_.data(), cursor_, kept);
  buffer_.resize(std::max(buffer_.size(), 2 * kept + 1));
  const std::size_t room = buffer_.size() - 1 - kept;
  const std::size_t count = source_->read({buffer_.data() + kept, room});
  exhausted_ = count < room;
  buffer_[kept + count] = '\n';
  cursor_ = buffer_.data();
  end_ = cursor_ + kept + count;
}

void CsvReader::fail(std::size_t line, std::string_view message) const {
  throw InputError(fmt::format("{}:{}: {}", name_, line, message));
}

}  // namespace descent

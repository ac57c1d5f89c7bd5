#include "descent/data/files/csv_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/files/limits.hpp"

namespace descent {
namespace {

/// The compiler maps this to the machine's vectors.
using Chunk = char __attribute__((vector_size(16)));
static_assert(std::endian::native == std::endian::little);

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

}  // namespace

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  char previous = 0;
  for (const char letter : text) {
    count += letter == '\r' || (letter == '\n' && previous != '\r') ? 1 : 0;
    previous = letter;
  }
  return count;
}

CsvReader::CsvReader(std::unique_ptr<ByteSource> source, std::string name, CsvDialect dialect,
                     std::size_t block)
    : source_(std::move(source)),
      name_(std::move(name)),
      dialect_(dialect),
      padding_tab_(dialect.separator == '\t' ? ' ' : '\t'),
      other_separator_(dialect.separator == ' ' ? '\t' : dialect.separator),
      buffer_(block + sizeof(Chunk)),
      cursor_(buffer_.data()),
      end_(cursor_) {
  refill();
}

void CsvReader::skip_to_line(std::size_t line) {
  while (line_ < line && (cursor_ != end_ || !exhausted_)) {
    const char* start = cursor_;
    const std::size_t present = line_;
    cursor_ = std::find_if(cursor_, end_, is_line_end);
    if (!read_line_end()) {
      cursor_ = start;
      line_ = present;
      refill();
    }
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
  while (record.cells.size() < file_limits::columns) {
    skip_spaces();
    if (*cursor_ != '"') {
      read_plain(record);
    } else if (!read_quoted(record)) {
      return false;
    }
    if (dialect_.separator == ' ') {
      skip_spaces();
    } else if (*cursor_ == dialect_.separator) {
      ++cursor_;
      continue;
    }
    if (is_line_end(*cursor_)) {
      return read_line_end();
    }
  }
  if (dialect_.lenient) {
    cursor_ = std::find_if(cursor_, end_, is_line_end);
    return read_line_end();
  }
  fail(line_, fmt::format("this row has more than {} cells, which is the limit",
                          format_count(file_limits::columns)));
}

const char* CsvReader::end_of_plain() const {
  for (const char* place = cursor_;; place += sizeof(Chunk)) {
    Chunk chunk;
    std::memcpy(&chunk, place, sizeof chunk);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(
        (chunk == dialect_.separator) | (chunk == other_separator_) | (chunk == '\n') |
        (chunk == '\r'));
    if (low != 0) {
      return place + std::countr_zero(low) / 8;
    }
    if (high != 0) {
      return place + sizeof low + std::countr_zero(high) / 8;
    }
  }
}

void CsvReader::read_plain(Record& record) {
  const char* stop = end_of_plain();
  const char* last = stop;
  while (last != cursor_ && is_padding(last[-1])) {
    --last;
  }
  record.cells.emplace_back(cursor_, last);
  cursor_ = stop;
}

bool CsvReader::read_quoted(Record& record) {
  const char* opening = cursor_;
  const char* closing = std::find(opening + 1, end_, '"');
  const bool escaped = closing != end_ && closing[1] == '"';
  while (closing != end_ && closing[1] == '"') {
    closing = std::find(closing + 2, end_, '"');
  }
  if (closing == end_ && !exhausted_) {
    return false;
  }
  if (closing != end_) {
    cursor_ = closing + 1;
    skip_spaces();
    const char after = dialect_.separator == ' ' ? closing[1] : *cursor_;
    if (after == dialect_.separator || after == other_separator_ || is_line_end(after)) {
      if (escaped) {
        escaped_.push_back(record.cells.size());
      }
      line_ += count_line_ends(record.cells.emplace_back(opening + 1, closing));
      return true;
    }
  }
  if (!dialect_.lenient) {
    fail(line_, fmt::format("the quote that opens column {} is {}", record.cells.size() + 1,
                            closing == end_ ? "never closed; close or remove it"
                                            : "not closed at the cell's end; close it and double "
                                              "each quote within it, or set data.separator"));
  }
  cursor_ = opening;
  read_plain(record);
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
  if (kept >= file_limits::row_bytes) {
    fail(line_, fmt::format("this row is longer than {}; look for a quote that is never closed",
                            format_bytes(file_limits::row_bytes)));
  }
  std::memmove(buffer_.data(), cursor_, kept);
  buffer_.resize(std::max(buffer_.size(), 2 * kept + sizeof(Chunk)));
  const std::size_t room = buffer_.size() - sizeof(Chunk) - kept;
  const std::size_t count = source_->read({buffer_.data() + kept, room});
  exhausted_ = count < room;
  std::fill_n(buffer_.data() + kept + count, sizeof(Chunk), '\n');
  cursor_ = buffer_.data();
  end_ = cursor_ + kept + count;
}

void CsvReader::fail(std::size_t line, std::string_view message) const {
  throw InputError(fmt::format("{}:{}: {}", name_, line, message));
}

}  // namespace descent

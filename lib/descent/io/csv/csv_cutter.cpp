#include "descent/io/csv/csv_cutter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/byte_scan.hpp"
#include "descent/io/read_options.hpp"

namespace descent {
namespace {

/// 0 if the text has no line end.
std::size_t end_of_last_line(std::string_view text) {
  return std::find_if(text.rbegin(), text.rend(), is_line_end).base() - text.begin();
}

}  // namespace

CsvCutter::CsvCutter(std::unique_ptr<ByteSource> source, std::string name, CsvDialect dialect)
    : source_(std::move(source)), name_(std::move(name)), dialect_(dialect) {}

void CsvCutter::skip_to_line(std::size_t line) {
  std::size_t start = 0;
  while (line_ < line && (start < rest_.size() || !exhausted_)) {
    const std::size_t end = std::min(rest_.find_first_of("\r\n", start), rest_.size());
    if (end + 1 < rest_.size() || exhausted_) {
      start = end + (rest_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
      ++line_;
    } else {
      rest_.erase(0, std::exchange(start, 0));
      read_more_of_row(rest_);
    }
  }
  rest_.erase(0, start);
}

bool CsvCutter::next(CsvPiece& piece, std::size_t bytes) {
  std::string& text = piece.text;
  text = rest_;
  read_up_to(bytes, text);
  std::size_t end = 0;
  while (!exhausted_ && (end = end_of_rows(text)) == 0) {
    read_more_of_row(text);
  }
  end = exhausted_ ? text.size() : end;
  rest_.assign(text, end);
  text.resize(end);
  piece.first_line = line_;
  line_ += count_line_ends(text);
  return !text.empty();
}

void CsvCutter::read_up_to(std::size_t size, std::string& text) {
  while (text.size() < size && !exhausted_ && !failure_) {
    const std::size_t before = text.size();
    const std::size_t count = std::min(size - before, ByteSource::block);
    try {
      exhausted_ = append_bytes(*source_, count, text) < count;
    } catch (const InputError&) {
      // Text holds no zero byte, so the first one shows how far the source got.
      text.resize(std::min(text.find('\0', before), text.size()));
      failure_ = std::current_exception();
    }
  }
}

void CsvCutter::read_more_of_row(std::string& text) {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  if (text.size() >= file_limits::row_bytes) {
    throw InputError(
        fmt::format("{}:{}: this row is longer than {}; look for a quote that is never closed",
                    name_, line_, format_bytes(file_limits::row_bytes)));
  }
  read_up_to(text.size() + text.size() / 4 + 1, text);
}

std::size_t CsvCutter::end_of_rows(std::string_view text) const {
  // A line feed may follow.
  text.remove_suffix(text.ends_with('\r') ? 1 : 0);
  std::size_t end = 0;
  for (std::size_t outside = 0; outside < text.size();) {
    const std::size_t quote = std::min(text.find('"', outside), text.size());
    if (const std::size_t lines = end_of_last_line(text.substr(outside, quote - outside))) {
      end = outside + lines;
    }
    const bool opens = quote < text.size() && opens_cell(text, quote);
    outside = (opens ? closing_quote(text, quote, dialect_.backslash_escapes) : quote) + 1;
  }
  return end;
}

bool CsvCutter::opens_cell(std::string_view text, std::size_t quote) const {
  std::size_t start = quote;
  while (start > 0 && dialect_.is_padding(text[start - 1]) &&
         !dialect_.separates(text[start - 1])) {
    --start;
  }
  return start == 0 || dialect_.separates(text[start - 1]) || is_line_end(text[start - 1]);
}

}  // namespace descent

#include "descent/formats/csv_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "descent/core/text.hpp"

namespace descent {
namespace {

bool would_run(std::string_view cell) {
  if (cell.starts_with('\t') || cell.starts_with('\r')) {
    return true;
  }
  const std::string_view text = trim(cell);
  if (text.starts_with('=') || text.starts_with('@')) {
    return true;
  }
  const bool has_sign = text.starts_with('-') || text.starts_with('+');
  if (!has_sign || text.size() == 1) {
    return false;
  }
  double number = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(&text[1], end, number).ptr != end;
}

template <class Number>
void append_number(std::string& buffer, Number number) {
  if (std::isfinite(number)) {
    std::array<char, 32> digits{};
    buffer.append(digits.data(),
                  std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  }
}

}  // namespace

void CsvWriter::begin_cell() {
  if (std::exchange(row_is_begun_, true)) {
    buffer_ += ',';
  }
}

void CsvWriter::text(std::string_view cell) {
  begin_cell();
  // Semicolons and tabs are quoted too, since some spreadsheets would start a new cell at them.
  const auto is_special = [](char letter) {
    return letter == ',' || letter == ';' || letter == '"' || letter == '\t' || letter == '\r' ||
           letter == '\n';
  };
  const std::string_view guard = formulas_ == Formulas::defuse && would_run(cell) ? "'" : "";
  if (std::ranges::none_of(cell, is_special) && trim(cell).size() == cell.size()) {
    buffer_.append(guard).append(cell);
    return;
  }
  buffer_.append(1, '"').append(guard);
  for (const char letter : cell) {
    buffer_.append(letter == '"' ? 2 : 1, letter);
  }
  buffer_ += '"';
}

void CsvWriter::number(double cell) {
  begin_cell();
  append_number(buffer_, cell);
}

void CsvWriter::number(float cell) {
  begin_cell();
  append_number(buffer_, cell);
}

void CsvWriter::end_row() {
  buffer_ += '\n';
  row_is_begun_ = false;
}

std::string CsvWriter::take() { return std::exchange(buffer_, {}); }

}  // namespace descent

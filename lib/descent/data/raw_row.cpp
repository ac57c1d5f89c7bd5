#include "descent/data/raw_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/number.hpp"
#include "descent/data/unicode.hpp"

namespace descent {
namespace {

constexpr std::size_t fewest_buckets = 1024;

std::array<std::size_t, 4> count_kinds(std::span<const RawCell> cells) {
  // Named counts stay in registers, as those of an array would not.
  std::size_t missing = 0;
  std::size_t numbers = 0;
  std::size_t texts = 0;
  for (const RawCell& cell : cells) {
    missing += cell.kind == Cell::Kind::missing ? 1 : 0;
    numbers += cell.kind == Cell::Kind::number ? 1 : 0;
    texts += cell.kind == Cell::Kind::text ? 1 : 0;
  }
  return {missing, numbers, cells.size() - missing - numbers - texts, texts};
}

std::string_view without_blanks(std::string_view text) {
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) {
    return text;
  }
  constexpr std::string_view no_break_space = "\u00A0";
  text = trim(text);
  while (text.starts_with(no_break_space)) {
    text = trim(text.substr(no_break_space.size()));
  }
  while (text.ends_with(no_break_space)) {
    text = trim(text.substr(0, text.size() - no_break_space.size()));
  }
  return text;
}

}  // namespace

RawRows::RawRows(const TableLayout& layout, CellParser parser, Where where)
    : parser_(std::move(parser)),
      where_(std::move(where)),
      columns_(layout.columns.size()),
      buckets_(fewest_buckets, RawCell::no_word) {
  for (const Column& column : layout.columns) {
    auto& pairs = renames_.emplace_back();
    for (const auto& [before, after] : layout.reading.rename.of(column.name)) {
      for (const std::string& spelling : {before, composed(before), decomposed(before)}) {
        pairs.emplace(spelling, after);
      }
    }
    const bool likely_numbers = column.kind == ColumnKind::numeric && pairs.empty();
    const Source source = likely_numbers ? Source::likely_numbers : Source::texts;
    sources_.push_back(column.kind == ColumnKind::ignored ? Source::ignored : source);
  }
}

void RawRows::add_row(RowLines lines) {
  last_row_start_ = size() * columns_.size();
  Origin& origin = origins_.emplace_back();
  origin.lines = lines;
  origin.place = size() - 1;
  written_.resize(std::max(written_.size(), last_row_start_ + columns_.size()));
}

void RawRows::set_number(std::size_t column, double number) {
  sources_[column] = Source::stored_numbers;
  stored_.resize(written_.size());
  stored_[last_row_start_ + column] = number;
}

void RawRows::keep(std::span<const std::size_t> rows) {
  if (rows.size() == size()) {
    return;
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    origins_[row] = origins_[rows[row]];
  }
  origins_.resize(rows.size());
  classify();
}

void RawRows::classify() {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (sources_[index] == Source::ignored) {
      continue;
    }
    RawColumn& column = columns_[index];
    column.cells.resize(size());
    column.words.clear();
    sources_[index] == Source::stored_numbers ? classify_stored(index) : classify_written(index);
    column.counts = count_kinds(column.cells);
  }
}

void RawRows::classify_stored(std::size_t index) {
  RawColumn& column = columns_[index];
  for (std::size_t row = 0; row < size(); ++row) {
    const Cell cell = parser_.of_number(stored_[start_of(row) + index]);
    column.cells[row] = {.number = cell.number, .kind = cell.kind, .is_stored = true};
  }
}

void RawRows::classify_written(std::size_t index) {
  RawColumn& column = columns_[index];
  const std::span<RawCell> cells = column.cells;
  const bool tries_numbers = sources_[index] == Source::likely_numbers;
  const Decimal mark = parser_.mark();
  const std::size_t width = columns_.size();
  const std::string_view* written = written_.data();
  const Origin* origins = origins_.data();
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::string_view text = written[origins[row].place * width + index];
    RawCell& raw = cells[row];
    if (const auto decimal = tries_numbers ? parse_short_decimal(text, mark) : std::nullopt) {
      // Field by field: a copy of a whole cell that was just put together stalls the processor.
      const Cell cell = parser_.of_text(text, decimal->number);
      raw.number = cell.number;
      raw.word = RawCell::no_word;
      raw.kind = cell.kind;
      raw.has_mark = decimal->has_mark;
    } else {
      raw = word_cell(index, row, text);
    }
  }
  if (!column.words.empty()) {
    buckets_.assign(fewest_buckets, RawCell::no_word);
  }
}

inline const RawCell& RawRows::word_cell(std::size_t index, std::size_t row,
                                         std::string_view written) {
  const TextKey key(written);
  const std::size_t mask = buckets_.size() - 1;
  for (std::size_t bucket = key.hash() & mask; buckets_[bucket] != RawCell::no_word;
       bucket = (bucket + 1) & mask) {
    if (const RawWord& word = columns_[index].words[buckets_[bucket]]; word.written == key) {
      return word.cell;
    }
  }
  return add_word(index, row, written);
}

const RawCell& RawRows::add_word(std::size_t index, std::size_t row, std::string_view written) {
  std::string_view text = without_blanks(written);
  if (const auto found = renames_[index].find(text); found != renames_[index].end()) {
    text = found->second;
  }
  std::vector<RawWord>& words = columns_[index].words;
  if (4 * words.size() >= buckets_.size()) {
    buckets_.assign(4 * buckets_.size(), RawCell::no_word);
    for (const RawWord& word : words) {
      place_word(word);
    }
  }
  const Cell cell = parser_.parse(text);
  const auto is_mark = [](char letter) { return letter == '.' || letter == ','; };
  const RawCell raw{cell.number, static_cast<std::uint32_t>(words.size()), cell.kind,
                    std::ranges::any_of(text, is_mark)};
  words.push_back({TextKey(written), text, raw, row});
  place_word(words.back());
  return words.back().cell;
}

void RawRows::place_word(const RawWord& word) {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = word.written.hash() & mask;
  while (buckets_[bucket] != RawCell::no_word) {
    bucket = (bucket + 1) & mask;
  }
  buckets_[bucket] = word.cell.word;
}

std::string RawRow::describe(std::size_t column) const {
  const std::string shown = raw(column).is_stored
                                ? format_number(rows_->stored_[rows_->start_of(index_) + column])
                                : quote(text(column));
  return fmt::format("{}: {}", rows_->where_(rows_->origins_[index_].lines, column), shown);
}

void RawRow::refuse(std::size_t column, std::string_view fault) const {
  throw InputError(fmt::format("{} {}", describe(column), fault));
}

}  // namespace descent

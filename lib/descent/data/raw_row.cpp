#include "descent/data/raw_row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/number.hpp"
#include "descent/data/text_index.hpp"
#include "descent/data/unicode.hpp"

namespace descent {
namespace {

/// For the usual lengths it takes no branch on the length, which the processor could not foresee.
inline std::uint64_t quick_hash(std::string_view text) {
  constexpr std::size_t longest = 24;
  if (text.size() < 4 || text.size() > longest) {
    return hash_of_text(text);
  }
  // Six groups of four bytes cover the text; those beyond its end repeat the last.
  std::uint64_t hash = text.size();
  for (std::size_t group = 0; group < longest / 4; ++group) {
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, &text[std::min(4 * group, text.size() - 4)], sizeof bytes);
    hash = (hash + bytes) * 0x9E3779B97F4A7C15U;
  }
  return hash ^ (hash >> 32U);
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
      width_(layout.columns.size()),
      buckets_(1024, no_word) {
  for (const Column& column : layout.columns) {
    auto& pairs = renames_.emplace_back();
    for (const auto& [before, after] : layout.reading.rename.of(column.name)) {
      for (const std::string& spelling : {before, composed(before), decomposed(before)}) {
        pairs.emplace(spelling, after);
      }
    }
    takes_numbers_.push_back(column.kind == ColumnKind::numeric && pairs.empty() ? 1 : 0);
  }
}

void RawRows::clear() {
  lines_.clear();
  words_.clear();
  std::ranges::fill(buckets_, no_word);
}

void RawRows::add_row(RowLines lines) {
  last_row_start_ = size() * width_;
  lines_.push_back(lines);
  cells_.resize(std::max(cells_.size(), last_row_start_ + width_));
}

void RawRows::set_text(std::size_t column, std::string_view text) {
  RawCell& raw = cells_[last_row_start_ + column];
  if (takes_numbers_[column] != 0) {
    if (const auto decimal = parse_short_decimal(text, parser_.mark())) {
      const Cell cell = parser_.of_text(text, decimal->number);
      raw = {.text = text, .number = cell.number, .kind = cell.kind, .has_mark = decimal->has_mark};
      return;
    }
  }
  raw = word_cell(column, text);
}

void RawRows::set_number(std::size_t column, double number) {
  const Cell cell = parser_.of_number(number);
  cells_[last_row_start_ + column] = {
      .text = {},
      .number = cell.kind == Cell::Kind::number ? cell.number : number,
      .kind = cell.kind,
      .is_stored = true};
}

inline const RawRows::RawCell& RawRows::word_cell(std::size_t column, std::string_view written) {
  // Equal texts of two columns never get equal hashes.
  const std::uint64_t hash = quick_hash(written) + column;
  const std::size_t mask = buckets_.size() - 1;
  for (std::size_t bucket = hash & mask; buckets_[bucket] != no_word;
       bucket = (bucket + 1) & mask) {
    const Word& word = words_[buckets_[bucket]];
    if (word.hash == hash && word.written == written) {
      return word.cell;
    }
  }
  return add_word(column, written, hash);
}

const RawRows::RawCell& RawRows::add_word(std::size_t column, std::string_view written,
                                          std::uint64_t hash) {
  std::string_view text = without_blanks(written);
  if (const auto found = renames_[column].find(text); found != renames_[column].end()) {
    text = found->second;
  }
  const Cell cell = parser_.parse(text);
  const auto is_mark = [](char letter) { return letter == '.' || letter == ','; };
  const auto word = static_cast<std::uint32_t>(words_.size());
  words_.push_back({written,
                    hash,
                    {text, cell.number, word, cell.kind, std::ranges::any_of(text, is_mark)},
                    {}});
  if (4 * words_.size() > buckets_.size()) {
    buckets_.assign(2 * buckets_.size(), no_word);
    for (std::uint32_t earlier = 0; earlier < word; ++earlier) {
      place_word(earlier);
    }
  }
  place_word(word);
  return words_.back().cell;
}

void RawRows::place_word(std::uint32_t word) {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = words_[word].hash & mask;
  while (buckets_[bucket] != no_word) {
    bucket = (bucket + 1) & mask;
  }
  buckets_[bucket] = word;
}

std::string RawRow::describe(std::size_t column) const {
  const RawRows::RawCell& raw = cells_[column];
  return fmt::format("{}: {}", rows_->where_(rows_->lines_[index_], column),
                     raw.is_stored ? format_number(raw.number) : quote(raw.text));
}

void RawRow::refuse(std::size_t column, std::string_view fault) const {
  throw InputError(fmt::format("{} {}", describe(column), fault));
}

}  // namespace descent

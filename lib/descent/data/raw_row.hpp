#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "descent/data/cell.hpp"
#include "descent/data/files/row_reader.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// What is found out about a text once, and holds wherever its column repeats it in a chunk.
struct TextMemo {
  bool is_counted = false;
  std::optional<float> category;
};

class RawRow;

/// A chunk of rows before their columns are understood: cells that are trimmed, renamed, told
/// apart, and in the order of the table's columns. Texts are borrowed. A text that a column
/// repeats is looked at only once.
class RawRows {
 public:
  /// Names a column's cell for a message.
  using Where = std::function<std::string(RowLines lines, std::size_t column)>;

  RawRows(const TableLayout& layout, CellParser parser, Where where);

  std::size_t size() const { return lines_.size(); }
  /// Valid until a row is added.
  RawRow operator[](std::size_t row);

  void clear();
  /// The setters fill in this row. Every row must get the same columns; the others are missing.
  void add_row(RowLines lines);
  void set_text(std::size_t column, std::string_view text);
  void set_number(std::size_t column, double number);

 private:
  friend class RawRow;
  static constexpr std::uint32_t no_word = UINT32_MAX;

  struct RawCell {
    std::string_view text;
    double number = 0;
    std::uint32_t word = no_word;
    Cell::Kind kind = Cell::Kind::missing;
    bool has_mark = false;
    bool is_stored = false;
  };

  /// A distinct text of one column, unless it is a short decimal.
  struct Word {
    std::string_view written;
    std::uint64_t hash = 0;
    RawCell cell;
    TextMemo memo;
  };

  const RawCell& word_cell(std::size_t column, std::string_view written);
  const RawCell& add_word(std::size_t column, std::string_view written, std::uint64_t hash);
  void place_word(std::uint32_t word);

  CellParser parser_;
  Where where_;
  std::size_t width_;
  std::vector<std::map<std::string, std::string, std::less<>>> renames_;
  /// For each column, whether a text that looks like a number is sure to be taken as one.
  std::vector<std::uint8_t> takes_numbers_;
  std::vector<RowLines> lines_;
  std::vector<RawCell> cells_;
  std::size_t last_row_start_ = 0;
  std::vector<Word> words_;
  /// A hash table of places in `words_`.
  std::vector<std::uint32_t> buckets_;
};

/// One of the rows of a RawRows.
class RawRow {
 public:
  RawRow(RawRows& rows, std::size_t index)
      : rows_(&rows), index_(index), cells_(&rows.cells_[index * rows.width_]) {}

  /// Its place in the chunk.
  std::size_t index() const { return index_; }
  /// Empty for a stored number.
  std::string_view text(std::size_t column) const { return cells_[column].text; }
  /// Whether the text holds a point or a comma.
  bool has_mark(std::size_t column) const { return cells_[column].has_mark; }
  /// The parser may differ from the chunk's only in its decimal mark.
  Cell cell(std::size_t column, const CellParser& parser) const {
    const RawRows::RawCell& raw = cells_[column];
    const bool is_known = parser.mark() == rows_->parser_.mark() || raw.is_stored;
    return is_known ? Cell{raw.kind, raw.number} : parser.parse(raw.text);
  }
  /// May be null for a number.
  TextMemo* memo(std::size_t column) const {
    const std::uint32_t word = cells_[column].word;
    return word == RawRows::no_word ? nullptr : &rows_->words_[word].memo;
  }

  /// "rows.csv:12: column 3 ('age'): '1.5x'".
  std::string describe(std::size_t column) const;
  [[noreturn]] void refuse(std::size_t column, std::string_view fault) const;

 private:
  RawRows* rows_;
  std::size_t index_;
  const RawRows::RawCell* cells_;
};

inline RawRow RawRows::operator[](std::size_t row) { return {*this, row}; }

}  // namespace descent

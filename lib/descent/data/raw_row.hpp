#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "descent/data/cell.hpp"
#include "descent/data/files/row_reader.hpp"
#include "descent/data/table.hpp"
#include "descent/data/text_key.hpp"

namespace descent {

/// What a cell stands for, whatever its column turns out to be.
struct RawCell {
  static constexpr std::uint32_t no_word = UINT32_MAX;

  double number = 0;
  /// Its place among the column's words. Short decimals and stored numbers need none.
  std::uint32_t word = no_word;
  Cell::Kind kind = Cell::Kind::missing;
  /// Whether its text holds a point or a comma.
  bool has_mark = false;
  bool is_stored = false;
};

/// One of the distinct texts of a column in a chunk.
struct RawWord {
  TextKey written;
  /// Trimmed and renamed.
  std::string_view text;
  RawCell cell;
  std::size_t first_row = 0;
  /// Kept here by the Converter, once it has looked it up.
  std::optional<float> category = {};
};

struct RawColumn {
  std::vector<RawCell> cells;
  /// In order of appearance.
  std::vector<RawWord> words;
  /// For each Cell::Kind, how many cells there are.
  std::array<std::size_t, 4> counts{};

  std::size_t count(Cell::Kind kind) const { return counts[static_cast<std::size_t>(kind)]; }
};

class RawRow;

/// A chunk of rows before their columns are understood, in the order of the table's columns. Texts
/// are borrowed. It is filled by rows but worked on by columns, in which one cell is much like the
/// next, and a text that repeats is looked at only once.
class RawRows {
 public:
  /// Names a column's cell for a message.
  using Where = std::function<std::string(RowLines lines, std::size_t column)>;

  RawRows(const TableLayout& layout, CellParser parser, Where where);

  void clear() { origins_.clear(); }
  /// The setters fill in this row. Every row must get the same columns; the others are missing.
  void add_row(RowLines lines);
  void set_text(std::size_t column, std::string_view text) {
    written_[last_row_start_ + column] = text;
  }
  void set_number(std::size_t column, double number);
  /// Tells the cells apart. Nothing can be read before.
  void classify();
  /// Leaves only these rows, which must be in order.
  void keep(std::span<const std::size_t> rows);

  std::size_t size() const { return origins_.size(); }
  RawRow operator[](std::size_t row);
  RawColumn& column(std::size_t index) { return columns_[index]; }
  /// How many rows were added before it, kept or not.
  std::size_t place_of(std::size_t row) const { return origins_[row].place; }

 private:
  friend class RawRow;
  enum class Source : std::uint8_t { ignored, texts, likely_numbers, stored_numbers };

  struct Origin {
    RowLines lines;
    std::size_t place = 0;
  };

  std::size_t start_of(std::size_t row) const { return origins_[row].place * columns_.size(); }
  void classify_stored(std::size_t index);
  void classify_written(std::size_t index);
  const RawCell& word_cell(std::size_t index, std::size_t row, std::string_view written);
  const RawCell& add_word(std::size_t index, std::size_t row, std::string_view written);
  void place_word(const RawWord& word);

  CellParser parser_;
  Where where_;
  // For each column.
  std::vector<std::map<std::string, std::string, std::less<>>> renames_;
  std::vector<Source> sources_;
  std::vector<RawColumn> columns_;
  std::vector<Origin> origins_;
  // Row after row, as they were added.
  std::vector<std::string_view> written_;
  std::vector<double> stored_;
  std::size_t last_row_start_ = 0;
  /// A hash table of the words of the column that is being classified.
  std::vector<std::uint32_t> buckets_;
};

/// One of the rows of a RawRows.
class RawRow {
 public:
  RawRow(RawRows& rows, std::size_t index) : rows_(&rows), index_(index) {}

  std::size_t index() const { return index_; }
  /// Empty for a stored number.
  std::string_view text(std::size_t column) const {
    const RawWord* known = word(column);
    return known != nullptr ? known->text : rows_->written_[rows_->start_of(index_) + column];
  }
  bool has_mark(std::size_t column) const { return raw(column).has_mark; }
  /// The parser may differ from the chunk's only in its decimal mark.
  Cell cell(std::size_t column, const CellParser& parser) const {
    const RawCell& known = raw(column);
    const bool holds = parser.mark() == rows_->parser_.mark() || known.is_stored;
    return holds ? Cell{known.kind, known.number} : parser.parse(text(column));
  }
  /// May be null for a number.
  RawWord* word(std::size_t column) const {
    const std::uint32_t place = raw(column).word;
    return place == RawCell::no_word ? nullptr : &rows_->columns_[column].words[place];
  }

  /// "rows.csv:12: column 3 ('age'): '1.5x'".
  std::string describe(std::size_t column) const;
  [[noreturn]] void refuse(std::size_t column, std::string_view fault) const;

 private:
  const RawCell& raw(std::size_t column) const { return rows_->columns_[column].cells[index_]; }

  RawRows* rows_;
  std::size_t index_;
};

inline RawRow RawRows::operator[](std::size_t row) { return {*this, row}; }

}  // namespace descent

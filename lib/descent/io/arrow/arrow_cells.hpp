#pragma once

#include "descent/io/arrow/arrow_table.hpp"
#include "descent/io/chunk.hpp"

namespace descent {

/// Reads the cells of one Arrow field into chunks.
class ArrowCells {
 public:
  /// `spells_decimals` gives each decimal a text with all its digits, which is slow.
  explicit ArrowCells(const ArrowField& field, bool spells_decimals = false);

  /// False for a nested field, or an interval.
  bool is_readable() const { return type_ != Type::unreadable; }
  CellType cell_type() const;

  /// Fills that column of the chunk's rows, from row `first` of the batch's on.
  void copy(const ArrowColumn& column, std::size_t first, Chunk& chunk, std::size_t place) const;

 private:
  enum class Type : std::uint8_t {
    unreadable,
    null,
    boolean,
    integer,
    real,
    decimal,
    duration,
    timestamp,
    string,
    string_view,
    fixed_binary
  };

  void parse_temporal(std::string_view format);
  double number_at(const ArrowColumn& column, std::size_t index) const;
  std::string_view stored_text(const ArrowColumn& column, std::size_t index) const;
  std::string_view text_at(const ArrowColumn& column, std::size_t index, Chunk& chunk) const;

  Type type_ = Type::unreadable;
  std::string name_;
  bool is_typed_;
  bool spells_decimals_;
  /// Bytes are read as text, if they are valid UTF-8.
  bool is_binary_ = false;
  bool has_zone_ = false;
  /// Of the stored numbers or a string's offsets, as Arrow's letter for that type.
  char letter_ = 0;
  /// The same of a dictionary's indexes, or 0.
  char index_letter_;
  /// Of a decimal, or of a binary of fixed size.
  std::size_t item_bytes_ = 16;
  int decimal_places_ = 0;
  /// What a decimal or a time is divided by to give a number or seconds; 0 for days.
  double divisor_ = 1;
};

}  // namespace descent

#pragma once

#include <span>
#include <string>

#include "descent/core/log.hpp"
#include "descent/data/date.hpp"
#include "descent/data/raw_row.hpp"

namespace descent {

/// What a column's cells say of two ways to read them: a decimal point or comma, or the day or the
/// month first. Each text describes the first cell of its kind, and is empty if there was none.
struct Evidence {
  std::string only_first;
  std::string only_second;
  /// Reads both ways, with different results.
  std::string open;
  bool open_has_comma = false;
  std::size_t readable = 0;
  std::size_t unreadable = 0;

  /// `cell` is what the column's text reads as with `mark`.
  void add_number(const RawRow& row, std::size_t column, const Cell& cell, Decimal mark);
  void add_date(const RawRow& row, std::size_t column, const DateReadings& date);
  /// Whether a cell was a number with this mark alone.
  bool proves(Decimal mark) const {
    return !(mark == Decimal::comma ? only_second : only_first).empty();
  }

 private:
  void add(const RawRow& row, std::size_t column, std::optional<double> first,
           std::optional<double> second);
};

/// What bears on a file's decimal mark besides its cells.
struct DecimalClues {
  char separator = ',';
  Decimal given = Decimal::automatic;
  /// A trained model's columns cannot be left out or read as categories.
  bool for_model = false;
};

/// The mark of a file with these columns, or `automatic` if no cell depends on it. Throws
/// InputError if cells contradict each other or the given mark, or if nothing decides.
Decimal decide_decimal(std::span<const Evidence> columns, const DecimalClues& clues,
                       const Reading& earlier, Log& log);

/// The order that the cells prove, or `automatic`. Throws InputError if they prove both.
DateOrder proven_order(const Evidence& evidence);

/// "day" or "month".
std::string first_part(DateOrder order);

}  // namespace descent

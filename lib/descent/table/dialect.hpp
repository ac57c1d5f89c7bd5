#pragma once

#include <bitset>
#include <span>
#include <string_view>
#include <vector>

#include "descent/table/schema.hpp"

namespace descent {

/// How one file writes its numbers and dates. Under `automatic`, a cell that reads in more than
/// one way is an error.
struct Dialect {
  Decimal decimal = Decimal::automatic;
  /// For each column.
  std::vector<DateOrder> date_orders = {};

  bool operator==(const Dialect&) const = default;
};

/// How many cells read only in one way, only in another, or in both with different results.
struct Votes {
  std::size_t first = 0;
  std::size_t second = 0;
  std::size_t both = 0;

  void add(bool as_first, bool as_second, std::size_t cells);
  void operator+=(const Votes& other);
};

/// What the cells of a column say of their file's dialect.
struct DialectVotes {
  std::size_t numbers = 0;
  /// Neither numbers nor dates nor missing.
  std::size_t others = 0;
  /// A decimal point, or a comma.
  Votes marks = {};
  /// Of the numbers that read with both marks, those that have a comma.
  std::size_t ambiguous_commas = 0;
  /// The day first, or the month.
  Votes orders = {};
  /// For dates such as `05/03/24`: the year first, or last.
  Votes year_places = {};
  /// The two-digit years that occur if the year comes first, and if it comes last.
  std::bitset<100> first_years = {};
  std::bitset<100> last_years = {};

  void add_number(std::string_view text, bool with_point, bool with_comma, std::size_t cells);
  /// For numbers that are counted already, and that all have `mark`.
  void add_decimals(Decimal mark, std::size_t certain, std::size_t ambiguous);
  void add_date(const DateReadings& date, std::size_t cells);
  void operator+=(const DialectVotes& other);
};

/// What the votes were taken from.
struct VotedFile {
  char separator = ',';
  /// Whether they are those of all its rows.
  bool is_whole = false;
  /// Other formats always have a decimal point.
  bool is_delimited = true;
  /// A lone column and named cells show none, and so no habit of writing numbers.
  bool shows_separator = false;
};

/// The schema's dialect, unless the votes of its columns clearly show another where it has not been
/// given. No single cell can change the meaning of others.
Dialect choose_dialect(std::span<const DialectVotes> votes, const Schema& schema, VotedFile file);

}  // namespace descent

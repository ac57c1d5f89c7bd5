#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "descent/io/cells/quantity.hpp"
#include "descent/io/chunk.hpp"
#include "descent/table/dialect.hpp"
#include "descent/table/schema.hpp"
#include "descent/table/text_hash.hpp"

namespace descent {

/// One of the distinct texts of a column in a chunk.
struct DictionaryEntry {
  enum class Kind : std::uint8_t { missing, filler, number, date, text };

  TextKey written;
  /// Trimmed and renamed.
  std::string_view text;
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  Kind kind = Kind::text;
  /// For a number, the marks with which it is one. Neither is set if it has no mark.
  bool with_point = false;
  bool with_comma = false;
  /// For a date, its place among the column's dates.
  std::uint32_t date = 0;
  /// A number's value is NaN if it needs another decimal mark than the chunk's.
  Quantity quantity = {};

  bool is_missing_in(const Column& column) const {
    // Among classes a filler is a class, and among an input's cells their conversion decides.
    return kind == Kind::filler ? column.role == Role::target && column.kind == ColumnKind::numeric
                                : kind == Kind::missing && !column.takes_as_category(text);
  }
  /// Such as `007`.
  bool is_zero_padded() const;
};

/// A column of a chunk, dictionary-encoded: a text that repeats is looked at only once.
struct ParsedColumn {
  static constexpr std::uint32_t no_entry = UINT32_MAX;

  /// For each row, its number or NaN.
  std::vector<double> numbers;
  /// For each row, its place in `dictionary`. Stored numbers and short decimals need none.
  std::vector<std::uint32_t> entry_of;
  /// In order of appearance.
  std::vector<DictionaryEntry> dictionary;
  std::vector<DateReadings> dates;
  std::size_t rows_without_entry = 0;
  DialectVotes votes;
};

/// For each of a schema's columns, its place in a source.
using ColumnPlaces = std::vector<std::optional<std::size_t>>;

/// A chunk whose cells are told apart as numbers, dates, texts and missing ones. That is most of
/// the work of reading, and depends on no other chunk.
///
/// Aligned, so that two threads' chunks share no cache line.
class alignas(128) ParsedChunk {
 public:
  /// Names a cell of the source for a message.
  using Where = std::function<std::string(std::size_t place, RowLines lines)>;

  /// The schema must outlive this.
  ParsedChunk(const Schema& schema, Decimal mark, Chunk chunk, ColumnPlaces places,
              Where where = {});

  /// To be refilled, and then parsed again.
  Chunk& source() { return chunk_; }
  /// Drops the rows that have no target, and if the schema says so those of weight 0. Then it
  /// parses the others.
  void parse();
  /// Makes an entry of every cell of the column, as one of that kind needs.
  void parse_as_entries(std::size_t index, ColumnKind kind);

  std::size_t rows() const { return chunk_.rows(); }
  std::size_t dropped() const { return records_ - rows(); }
  /// Those of the dropped rows that have a target.
  std::size_t weightless() const { return weightless_; }
  /// The row's place among those that the chunk had before any was dropped.
  std::size_t record_of(std::size_t row) const { return dropped() == 0 ? row : kept_[row]; }
  const ParsedColumn& column(std::size_t index) const { return columns_[index]; }
  /// Whether the source lacks the column, so that all its cells are missing.
  bool is_absent(std::size_t index) const { return !places_[index]; }
  Decimal mark() const { return mark_; }

  /// As the source has it. Empty for most stored numbers.
  std::string_view written(std::size_t row, std::size_t index) const {
    return chunk_.texts[row * chunk_.width + *places_[index]];
  }

  std::string_view cell_text(std::size_t row, std::size_t index) {
    return chunk_.text(row, *places_[index]);
  }
  /// "rows.csv:12: column 3 ('age'): '1.5x'".
  std::string describe_cell(std::size_t row, std::size_t index);

 private:
  /// What a column's cells are compared with before they are parsed.
  struct Replacements {
    std::map<std::string, std::string, std::less<>> renames;
    std::vector<std::string> markers;
    /// A marker that is a number matches any spelling of it.
    std::vector<double> marker_numbers;
  };

  void drop_rows_without_target();
  void drop_weightless_rows();
  void parse_column(std::size_t index, ColumnKind kind);
  void parse_stored(std::size_t index, ColumnKind kind);
  void parse_decimals(std::size_t index, ColumnKind kind);
  std::uint32_t& bucket_of(const TextKey& key, const std::vector<DictionaryEntry>& dictionary);
  std::uint32_t add_entry(std::size_t index, std::size_t row, std::string_view written,
                          ColumnKind kind);
  void set_entry(std::size_t index, std::size_t row, std::string_view written, ColumnKind kind);
  DictionaryEntry make_entry(std::size_t index, std::string_view written, ColumnKind kind);
  std::optional<double> marker_number(std::string_view text) const;
  bool read_number(DictionaryEntry& entry) const;
  bool read_date(DictionaryEntry& entry, std::size_t index);
  CellType type_of(std::size_t index) const {
    return is_absent(index) ? CellType::untyped : chunk_.type_of(*places_[index]);
  }
  const Replacements& replacements(std::size_t index) const;

  const Schema* schema_;
  Decimal mark_;
  Chunk chunk_;
  ColumnPlaces places_;
  Where where_;
  std::vector<ParsedColumn> columns_;
  /// Under the index of each column that has its own, and for all others.
  std::map<std::size_t, Replacements> own_replacements_;
  Replacements common_replacements_;
  std::size_t records_ = 0;
  std::size_t weightless_ = 0;
  std::vector<std::uint32_t> kept_;
  /// A hash table of the dictionary entries of the column that is being parsed.
  std::vector<std::uint32_t> buckets_;
};

}  // namespace descent

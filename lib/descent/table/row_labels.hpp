#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/value.hpp"

namespace descent {

class ParsedChunk;

/// Maps each row of the table to its record in the training files: to the record's number and its
/// ID.
class RowLabels {
 public:
  /// `id_place` is the index of the ID column in the chunk's source, if there is such a column.
  void add(ParsedChunk& chunk, std::optional<std::size_t> id_place);
  /// Counts records that appear in no chunk.
  void skip(std::size_t records) { skipped_.insert(skipped_.end(), records, rows_); }

  /// The number of the row's record, from 1. All records count, including those without a target.
  std::size_t record_of(std::size_t row) const;
  /// The ID of each row. It is empty if there is no ID column.
  std::vector<std::string_view> ids() const;

  Value to_value() const;
  static RowLabels from_value(const Value& value);

 private:
  std::uint32_t rows_ = 0;
  /// For each record that did not become a row, the number of rows before it.
  std::vector<std::uint32_t> skipped_;
  /// The IDs, each stored as its length, a colon and its text.
  std::string ids_;
};

}  // namespace descent

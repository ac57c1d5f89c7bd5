#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/value.hpp"

namespace descent {

class ParsedChunk;

/// What ties the rows of the training files to their records: their numbers and their IDs.
class RowLabels {
 public:
  /// `id_place` is that of the ID's column in the chunk's source, if there is one.
  void add(ParsedChunk& chunk, std::optional<std::size_t> id_place);
  /// Records that no chunk shows.
  void skip(std::size_t records) { skipped_.insert(skipped_.end(), records, rows_); }

  /// From 1, over all records, also those without a target.
  std::size_t record_of(std::size_t row) const;
  /// One for each row, or none.
  std::vector<std::string_view> ids() const;

  Value to_value() const;
  static RowLabels from_value(const Value& value);

 private:
  std::uint32_t rows_ = 0;
  /// For each record that is no row, how many rows come before it.
  std::vector<std::uint32_t> skipped_;
  /// Each as its length, a colon and its text.
  std::string ids_;
};

}  // namespace descent

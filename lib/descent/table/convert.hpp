#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "descent/table/categories.hpp"
#include "descent/table/cell_store.hpp"
#include "descent/table/parsed_chunk.hpp"

namespace descent {

/// For each column that has any, the cells whose category or class the schema lacks.
struct UnknownCells {
  struct Count {
    std::size_t cells = 0;
    std::string first;
  };
  std::map<std::size_t, Count> by_column;

  void operator+=(const UnknownCells& later);
};

/// The one road from parsed cells to the rows of a table, for training and for prediction alike.
class Converter {
 public:
  static constexpr std::size_t max_categories = 100'000;
  /// A float counts no further.
  static constexpr std::size_t max_texts = 16'000'000;
  static constexpr std::size_t max_classes = 10'000;

  explicit Converter(Schema schema);
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  const Schema& schema() const { return schema_; }
  std::size_t width() const { return width_; }

  /// Fills in `chunk.rows()` rows. Throws InputError for the first cell that does not fit the
  /// schema, or else for what ended the chunk. Threads may call it at once.
  UnknownCells convert(ParsedChunk& chunk, const Dialect& dialect, std::span<float> cells) const;

  /// The same onto the end of a store, after adding to its schema the categories that it lacks, and
  /// if asked the classes.
  UnknownCells learn_and_convert(ParsedChunk& chunk, const Dialect& dialect, CellStore& cells,
                                 bool learns_classes = true);
  /// How many rows each of a column's learnt categories had.
  std::span<const std::size_t> counts(std::size_t column) const { return counts_.at(column); }

 private:
  void learn(ParsedChunk& chunk, std::size_t index);

  Schema schema_;
  std::size_t width_;
  std::map<std::size_t, CategoryIndex> indexes_;
  std::map<std::size_t, std::vector<std::size_t>> counts_;
};

}  // namespace descent

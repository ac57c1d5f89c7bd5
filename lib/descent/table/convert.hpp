#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "descent/table/categories.hpp"
#include "descent/table/cell_error.hpp"
#include "descent/table/cell_store.hpp"
#include "descent/table/forms.hpp"
#include "descent/table/parsed_chunk.hpp"

namespace descent {

/// For each column that has any, the cells whose category or class the schema lacks, or whose time
/// has gained or lost its zone.
struct UnknownCells {
  struct Count {
    std::size_t cells = 0;
    std::string first;

    void add(std::string_view text, std::size_t rows) {
      first = cells == 0 ? text : first;
      cells += rows;
    }
  };
  std::map<std::size_t, Count> by_column;
  /// Those that are read as missing under `invalid: missing`.
  std::map<std::size_t, Count> invalid;

  void operator+=(const UnknownCells& later);
};

/// The odd cells of a column in the rows that a Converter has learnt from.
struct OddCells {
  /// As it would be refused.
  BadCell first;
  /// Its file, line, column and text.
  std::string first_place;
  std::size_t first_row = 0;
  /// By form.
  std::map<std::string, std::size_t> counts = {};
};

enum class RowsOf : std::uint8_t { training, held_out_file };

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

  /// The same onto the end of a store, after adding to its schema the categories and forms that it
  /// lacks. A held-out file adds no class and no form.
  UnknownCells learn_and_convert(ParsedChunk& chunk, const Dialect& dialect, CellStore& cells,
                                 RowsOf rows = RowsOf::training);
  /// By column.
  const std::map<std::size_t, OddCells>& odd_cells() const { return odd_cells_; }
  /// How many rows each of a column's learnt categories had.
  std::span<const std::size_t> counts(std::size_t column) const { return counts_.at(column); }

 private:
  /// Gives the place of the form of a column's odd cell. `fault` says why it has no value.
  using FormOfColumn = std::function<std::optional<std::size_t>(
      std::size_t index, const DictionaryEntry&, const std::string& fault)>;

  UnknownCells convert_with(ParsedChunk& chunk, const Dialect& dialect, std::span<float> cells,
                            const FormOfColumn& form_of_column) const;
  void learn(ParsedChunk& chunk, std::size_t index);
  std::optional<std::size_t> learn_form(ParsedChunk& chunk, std::size_t index,
                                        const DictionaryEntry& entry, const std::string& fault,
                                        RowsOf rows);

  Schema schema_;
  std::size_t width_;
  std::map<std::size_t, CategoryIndex> indexes_;
  std::map<std::size_t, std::vector<std::size_t>> counts_;
  std::map<std::size_t, FormIndex> forms_;
  std::map<std::size_t, OddCells> odd_cells_;
  /// Those before the chunk that is being learnt.
  std::size_t rows_ = 0;
};

}  // namespace descent

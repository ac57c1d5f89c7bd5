#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "descent/data/raw_row.hpp"
#include "descent/data/table.hpp"
#include "descent/data/text_index.hpp"

namespace descent {

/// How one file writes its cells.
struct FileSpelling {
  CellParser parser;
  /// For each column. Under `automatic`, a date that depends on the order is an error.
  std::vector<DateOrder> date_orders;
};

/// Turns raw rows into rows of a table, and lists each column's categories.
class Converter {
 public:
  static constexpr std::size_t most_categories = 100'000;
  static constexpr std::size_t most_classes = 10'000;

  /// The cells that a column's categories lacked.
  struct Unseen {
    std::size_t count = 0;
    std::string first;
  };

  /// The layout must outlive it. With `numeric_classes`, `1` and `1.0` are one class.
  Converter(TableLayout& layout, bool numeric_classes);

  void convert(const RawRow& row, const FileSpelling& spelling, std::span<float> cells);
  /// The same for all rows, but quicker. They must have been classified with the spelling's parser.
  void convert(RawRows& rows, const FileSpelling& spelling, std::span<float> cells);

  /// From now on a new class is an error, since it could never be predicted.
  void close_classes() { classes_closed_ = true; }
  /// From now on a new category is only counted.
  void close_categories() { categories_closed_ = true; }
  const Unseen& unseen(std::size_t column) const { return unseen_[column]; }

 private:
  void convert_cell(const RawRow& row, std::size_t index, const FileSpelling& spelling,
                    std::span<float> cells);
  void convert_column(RawRows& rows, std::size_t index, const FileSpelling& spelling,
                      std::span<float> cells);
  float number_of(const RawRow& row, std::size_t column, const CellParser& parser) const;
  float category_of(const RawRow& row, std::size_t column, const CellParser& parser);
  float class_of(const RawRow& row, std::size_t column, const Cell& cell);
  float new_category(const RawRow& row, std::size_t column);

  std::span<Column> columns_;
  std::size_t width_;
  Task task_;
  std::vector<TextIndex> spellings_;
  std::vector<Unseen> unseen_;
  std::map<double, float> class_of_number_;
  bool numeric_classes_;
  bool classes_closed_ = false;
  bool categories_closed_ = false;
};

}  // namespace descent

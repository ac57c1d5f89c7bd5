#pragma once

#include <map>
#include <span>
#include <vector>

#include "descent/data/dictionary.hpp"
#include "descent/data/labelled_rows.hpp"
#include "descent/data/table.hpp"

namespace descent {

/// The second pass: turns rows of text into rows of a table, and lists each column's categories.
class Converter {
 public:
  static constexpr std::size_t most_categories = 100'000;

  /// The columns must outlive it. With `numeric_classes`, `1` and `1.0` are one class.
  Converter(std::vector<Column>& columns, bool numeric_classes);

  /// Writes the present row into its slots.
  void convert(const LabelledRows& rows, std::span<float> cells);

  /// From now on a new class is an error, since it could never be predicted.
  void close_classes() { classes_closed_ = true; }

 private:
  float convert_cell(const LabelledRows& rows, std::size_t column);
  std::size_t category_of(const LabelledRows& rows, std::size_t column, const Cell& cell);
  void add_category(const LabelledRows& rows, std::size_t column);

  std::span<Column> columns_;
  std::vector<Dictionary> spellings_;
  std::map<double, std::size_t> class_of_number_;
  bool numeric_classes_;
  bool classes_closed_ = false;
};

}  // namespace descent

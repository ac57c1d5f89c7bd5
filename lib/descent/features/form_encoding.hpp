#pragma once

#include <string>
#include <vector>

#include "descent/table/split/row_set.hpp"

namespace descent {

/// Encodes the odd cells of a column of numbers or dates, such as `<LOD` or `10 - 20`. An odd cell
/// has no value, like a missing one. In addition, each frequent form (pattern) of odd cell has an
/// input of 0 or 1.
struct FormEncoding {
  std::string name;
  /// Sorted.
  std::vector<std::string> forms;

  void declare(Options& options);

  /// Returns an encoding for each input column that has frequent forms in these rows.
  static std::vector<FormEncoding> fit(const RowSet& rows, const DataOptions& options);
};

}  // namespace descent

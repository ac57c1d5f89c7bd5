#pragma once

#include <string>
#include <vector>

#include "descent/table/split/row_set.hpp"

namespace descent {

/// A column's odd cells have no value, as its missing ones. Each of their frequent forms has an
/// input of 0 or 1 besides.
struct FormEncoding {
  std::string name;
  /// Sorted.
  std::vector<std::string> forms;

  void declare(Options& options);

  /// One for each input that has such forms in these rows.
  static std::vector<FormEncoding> fit(const RowSet& rows, const DataOptions& options);
};

}  // namespace descent

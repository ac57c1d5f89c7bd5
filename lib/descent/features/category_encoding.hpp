#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "descent/core/batch.hpp"
#include "descent/core/log.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// An encoder's code for each category of one table's column.
struct CodeLookup {
  std::size_t slot = 0;
  std::vector<std::int32_t> codes;
  std::int32_t missing = unseen_category;

  std::int32_t code_in(const float* cells) const {
    const float cell = cells[slot];
    return std::isnan(cell) ? missing
                            : codes[std::min(static_cast<std::size_t>(cell), codes.size() - 1)];
  }
};

/// A category's code is its place in `categories`, which are sorted.
struct CategoryEncoding {
  std::string name;
  std::vector<std::string> categories;
  /// Whether a missing cell has a code of its own, after the others.
  bool missing = false;
  /// Whether the rare categories share one pooled code, which comes last. Without a pool, an
  /// unknown category activates no input.
  bool has_pool = false;
  /// If this lists any categories, only they are in the pool. Otherwise the pool takes every
  /// category that has no code.
  std::vector<std::string> pooled = {};

  std::size_t codes() const { return categories.size() + (missing ? 1 : 0) + (has_pool ? 1 : 0); }
  std::int32_t missing_code() const {
    return missing ? static_cast<std::int32_t>(categories.size()) : unseen_category;
  }
  /// Returns the code of each of `names`, followed by the code for a category that is not among
  /// them.
  std::vector<std::int32_t> codes_for(const std::vector<std::string>& names) const;

  CodeLookup bind(const Column& column) const {
    return {column.slot, codes_for(column.categories), missing_code()};
  }

  static std::vector<CategoryEncoding> fit(const RowSet& rows,
                                           const std::vector<const Column*>& columns,
                                           const DataOptions& options, Log& log);
  Value to_value() const;
  static CategoryEncoding from_value(const Value& value);
};

/// Returns the index in `known` of each of `names`, followed by one entry for a name that is not
/// among them. A name that `known` lacks gets `unseen_category`.
std::vector<std::int32_t> places_among(const std::vector<std::string>& names,
                                       const std::vector<std::string>& known);

}  // namespace descent

#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "descent/table/schema.hpp"

namespace descent {

/// Finds a column's category for a text: as it is written; else whatever its width and spaces; else
/// whatever its letter case; else by its value as a number or a boolean. A step counts only if it
/// finds just one.
class CategoryIndex {
 public:
  CategoryIndex(const Column& column, const Schema& schema);

  /// `mark` is that of the text's file. Threads may call it at once.
  std::optional<std::size_t> find(std::string_view text, Decimal mark) const;
  /// For a category that is added later. It is found only as it is written.
  void add(const std::string& category, std::size_t place) { exact_.emplace(category, place); }

 private:
  std::vector<std::string> keys_of(std::string_view text, Decimal mark) const;

  std::unordered_map<std::string, std::size_t> exact_;
  const std::vector<std::string>* categories_;
  std::size_t loosely_known_;
  Decimal mark_;
  bool by_spelling_;
  bool by_value_;
  bool as_booleans_;
  /// Made on first use, since most files spell each category as training did.
  mutable std::once_flag has_keys_;
  mutable std::unordered_map<std::string, std::optional<std::size_t>> by_key_;
};

/// The same for all texts that could be spellings of one value, such as `7`, `7.0` and `007`, or
/// `Ann` and `ANN`. It looks at no other cell of the column.
std::string loose_spelling(std::string_view text, Decimal mark);

/// Makes one category of those that are spellings of the same, named as it is most often written.
/// Returns each old category's new place.
std::vector<std::size_t> merge_spellings(Column& column, std::span<const std::size_t> counts,
                                         const Schema& schema, bool is_declared);

/// Leaves the column only the categories that are `wanted`, and any that would else be taken for
/// one of those.
void keep_categories(Column& column, const Schema& schema, const std::vector<std::string>& wanted);

}  // namespace descent

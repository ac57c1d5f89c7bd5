#pragma once

#include <optional>
#include <string>
#include <vector>

#include "descent/data/table.hpp"

namespace descent {

/// For each of the table's columns, its place among another table's names.
using ColumnPlaces = std::vector<std::optional<std::size_t>>;

/// Throws InputError if `names`, which are those of `origin`, lack an input or a target.
ColumnPlaces match_columns(const TableLayout& layout, const std::vector<std::string>& names,
                           const std::string& origin);

}  // namespace descent

#pragma once

#include <span>

#include "descent/core/log.hpp"
#include "descent/table/convert.hpp"

namespace descent {

/// Gives the schema the forms that the converter has learnt from so many training rows, and warns
/// of them. Throws CellError if a column has just one or two odd cells.
void take_forms(Schema& schema, const Converter& converter, std::size_t rows, Log& log);

/// Finds the numbers that recur far from the rest of their column, such as -999, and turns them
/// into forms. It only names those of a target, and of a column that is `requested` as numeric.
void find_sentinels(Schema& schema, const Schema& requested, std::span<float> cells, Log& log);

}  // namespace descent

#pragma once

#include "descent/compare/comparison.hpp"
#include "descent/report/text_table.hpp"

namespace descent {

/// A row for each group, for people.
TextTable comparison_table(const Comparison& comparison);

/// The same with all digits, and a column for each setting that differs.
std::string comparison_csv(const Comparison& comparison);
Value comparison_to_value(const Comparison& comparison);

}  // namespace descent

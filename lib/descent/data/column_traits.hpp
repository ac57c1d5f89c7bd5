#pragma once

#include "descent/data/profile.hpp"

namespace descent {

// What a column looks like, judged from its profile.

bool holds_numbers(const ColumnProfile& profile);
bool holds_dates(const ColumnProfile& profile);
/// Whether the texts hardly ever repeat, so that nothing can be learnt from them.
bool is_free_text(const ColumnProfile& profile);
/// One value with gaps is not constant: the gaps may tell something.
bool is_constant(const ColumnProfile& profile);
/// Whether the numbers rise by one a row, or are 0, 1, 2, ... or 1, 2, 3, ... in any order.
bool counts_rows(const ColumnProfile& profile);
bool has_few_whole_numbers(const ColumnProfile& profile);
/// Whether a target has too many distinct numbers for classes, and fewer distinct texts.
bool has_many_numbers(const ColumnProfile& profile);
bool is_yes_or_no(const ColumnProfile& profile);

}  // namespace descent

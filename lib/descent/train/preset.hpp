#pragma once

#include "descent/core/problems.hpp"
#include "descent/table/table.hpp"
#include "descent/train/tabular.hpp"

// A preset is stacked before the table is read, so that faults come early, and again once its size
// is known. Its settings are told from the user's by their origin.
namespace descent {

TableFacts facts_of(const Table& table);

std::vector<std::string> preset_names();

/// Null, with a problem reported, for an unknown name.
Value preset_settings(const Value& name, const TableFacts& table, Problems& problems);

/// A stacked tree with only the user's settings. A list that the user has edited stays whole.
Value without_preset(Value tree);

/// Gives what is left of the preset in such lists the values that it has in `settings`.
void renew_preset(Value& tree, const Value& settings);

/// Removes the preset's folds and early stopping where the user's split leaves no room for them.
void yield_to_own_split(Value& tree);

/// Lowers the preset's folds to the number of groups, if the rows are split by fewer.
void yield_to_groups(Value& tree, const Table& table, const DataOptions& options);

/// Removes the preset's `params` entries that match none of the parameters.
void drop_unmatched_entries(Value& tree, const std::vector<std::string>& parameters);

}  // namespace descent

#pragma once

#include "descent/settings/tabular.hpp"
#include "descent/table/table.hpp"
#include "descent/train/warm_start/initial_model.hpp"

// A preset is stacked before the table is read, so that faults come early, and again once its shape
// is known. Its settings are told from the user's by their origin.
namespace descent {

std::vector<std::string> preset_names();

/// For a table of the default shape. Null, with a problem reported, for an unknown name.
Value preset_settings(const Value& name, Problems& problems);

/// A stacked tree with only the user's settings. A list that the user has edited stays whole.
Value without_preset(Value tree);

/// Reads a stacked tree, with its preset, if it has one, stacked anew for such a table.
Config read_with_preset(Value tree, const TableShape& table, const InitialModel& initial,
                        Problems& problems);

/// The same for a config whose table is loaded. Throws InputError.
Config fit_preset(const Config& config, const Table& table, const InitialModel& initial);

/// What the config's preset stands for on the table, beside the user's settings.
Value preset_for(const Config& config, const Table& table, const InitialModel& initial);

}  // namespace descent

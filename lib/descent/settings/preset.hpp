#pragma once

#include <optional>
#include <string>
#include <vector>

#include "descent/settings/config.hpp"
#include "descent/settings/tabular.hpp"
#include "descent/table/table.hpp"

// A preset is the lowest layer of a config. What it stands for depends on the table, so it is
// resolved when that is loaded. Before that, a stand-in for it lets faults of the config be
// reported early.
namespace descent {

/// What a preset must know of the model of `init_from`.
struct InitialShape {
  /// Absent unless the run keeps that model's layers.
  std::optional<Architecture> architecture{};
  /// The folds of the ensemble that goes on, or else 0.
  std::size_t folds = 0;
};

std::vector<std::string> preset_names();

TableShape shape_of(const Table& table, const DataOptions& options);

/// What the config's preset stands for on such a table, beside the user's settings. Null if it has
/// none.
Value preset_for(const Config& config, const TableShape& table, const InitialShape& initial);

/// The config with its given settings stacked on the preset's. Does nothing for a null preset.
Config with_preset(Config config, const Value& preset, Problems& problems);

/// Reads the given settings. A preset's are those for a typical table.
Config read_given_settings(Value given, Problems& problems);

}  // namespace descent

#pragma once

#include "descent/config/stack.hpp"
#include "descent/table/table.hpp"
#include "descent/train/config.hpp"

namespace descent {

/// Stacks the file and the KEY=VALUE overrides, and checks all that can be checked without reading
/// the data. Throws one InputError with every problem.
Config read_config(const std::filesystem::path& file,
                   const std::vector<std::string>& overrides = {}, Begun begun = Begun::no);

/// The same with a map in the file's place.
Config config_of_map(Value map, const std::vector<std::string>& overrides = {});

/// The same for a tree that is already stacked; problems are only reported.
Config config_from(Value tree, Problems& problems, Begun begun = Begun::no);

/// The config with its preset, if it has one, adapted to the table.
Config fit_preset(const Config& config, const Table& table);

/// What stacking needs to know about a run's config.
StackRules run_stack_rules();

}  // namespace descent

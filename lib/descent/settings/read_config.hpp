#pragma once

#include "descent/config/stack.hpp"
#include "descent/settings/config.hpp"

namespace descent {

/// Stacks the file and the KEY=VALUE overrides, and checks all that can be checked without reading
/// the data. Throws one InputError with every problem.
Config read_config(const std::filesystem::path& file,
                   const std::vector<std::string>& overrides = {}, Start start = Start::fresh);

/// The same with YAML text, or a map, in the file's place.
Config parse_config(const std::string& yaml, const std::vector<std::string>& overrides = {});
Config config_of_map(Value map, const std::vector<std::string>& overrides = {});

/// The same for a table in memory, which takes the place of `data.train`.
Config config_for_frame(Value map, std::shared_ptr<const ArrowTable> frame);

/// The same for a tree that is already stacked; problems are only reported.
Config config_from(Value tree, Problems& problems, Start start = Start::fresh,
                   std::shared_ptr<const ArrowTable> frame = {});

/// What stacking needs to know about a run's config.
StackRules run_stack_rules();
/// The same for the user's settings, which a preset may yet come to lie under.
StackRules given_stack_rules();

}  // namespace descent

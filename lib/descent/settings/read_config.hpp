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
Config config_of_map(Value map, const std::vector<std::string>& overrides = {},
                     Start start = Start::fresh);

/// Tables in memory, which take the place of `data.train` and `data.validation`.
struct Frames {
  std::shared_ptr<const ArrowTable> train;
  /// May be null.
  std::shared_ptr<const ArrowTable> validation;
};

Config config_for_frames(Value map, Frames frames);

/// The same for a tree that is already stacked; problems are only reported.
Config config_from(Value tree, Problems& problems, Start start = Start::fresh, Frames frames = {});

/// What stacking needs to know about a run's config.
StackRules run_stack_rules();
/// The same for the user's settings, which a preset may yet come to lie under.
StackRules given_stack_rules();

}  // namespace descent

#pragma once

#include "descent/config/stack.hpp"
#include "descent/settings/config.hpp"

namespace descent {

/// Reads a config file and applies the KEY=VALUE overrides to it. It checks everything that can be
/// checked without reading the data, and throws one InputError that lists every problem.
Config read_config(const std::filesystem::path& file,
                   const std::vector<std::string>& overrides = {}, Start start = Start::fresh);

/// These two are like `read_config`, but take YAML text or a map instead of a file.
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

/// Like `read_config`, for a tree whose files and overrides are already merged. It adds problems to
/// `problems` instead of throwing.
Config config_from(Value tree, Problems& problems, Start start = Start::fresh, Frames frames = {});

/// The rules for merging the layers of a run's config; see StackRules.
StackRules run_stack_rules();
/// The rules for merging the user's own settings, before a preset is merged under them.
StackRules given_stack_rules();

}  // namespace descent

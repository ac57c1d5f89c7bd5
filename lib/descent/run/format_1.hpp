#pragma once

#include <filesystem>

#include "descent/settings/config.hpp"

// Runs that were begun with format version 1 go on with the defaults that it had.
namespace descent {

/// The resolved settings that any version saved, as today's format has them.
Value migrate_settings(Value saved);

/// A sweep saves only the settings that were given. This adds those that `now` has for version 1.
Value migrate_given_settings(Value saved, const Value& now);

/// The config, with version 1's defaults if that wrote the file, as a config.yaml or a best.yaml.
Config config_of_file(Config config, const std::filesystem::path& file);

/// The config with which to go on in the folder of a run or of a sweep.
Config config_for_folder(Config config, const std::filesystem::path& folder);

}  // namespace descent

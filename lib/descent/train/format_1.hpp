#pragma once

#include <filesystem>

#include "descent/train/config.hpp"

// Runs that were begun with format version 1 go on reading their data as that did.
namespace descent {

/// Saved settings of any version, as today's format has them.
Value migrate_settings(Value saved);

/// The config with which to go on in the folder of a run or of a sweep.
Config config_for_folder(Config config, const std::filesystem::path& folder);

}  // namespace descent

#pragma once

#include <filesystem>

#include "descent/settings/config.hpp"

// A run or a sweep that an earlier release began goes on as it began. It keeps that format's
// defaults, its readings of cells, its splits and its draws of trials.
namespace descent {

/// The resolved settings that any version saved, as today's format has them.
RunConfig migrate_settings(Value saved);

/// A sweep saves only the settings that were given. This brings the saved and the present ones of a
/// sweep that began with `format` into one form, in which they can be compared.
std::pair<Value, Value> comparable_sweep_settings(Value saved, Value now, int format);

/// The config with which to go on in the folder of a run or of a sweep.
Config config_for_folder(Config config, const std::filesystem::path& folder);

/// The members of the ensemble in a run's stored settings, which may be null.
std::vector<Value> members_in(const Value& stored);

}  // namespace descent

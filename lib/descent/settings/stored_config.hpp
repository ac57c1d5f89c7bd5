#pragma once

#include "descent/settings/config.hpp"

// The settings that a run folder stores, in each format version.
namespace descent {

/// A run that began with an earlier format keeps a note of that, since it goes on with that
/// format's splits.
Value to_stored(const RunConfig& config);

/// The format version that a run began with. One that read its cells as version 1 did counts as 1.
int format_of_stored(const Value& stored);

/// Drops what only stored settings have, and what is no option: that note, and the keys of earlier
/// versions. A section that was written by hand stays as it is.
Value without_stored_keys(Value tree);

/// Gives a run that began with an earlier format the defaults that it began with.
void keep_stored_defaults(Config& config);

}  // namespace descent

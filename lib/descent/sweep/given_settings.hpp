#pragma once

#include "descent/settings/config.hpp"

namespace descent {

/// The user's settings as one config that gives the same trials from any folder: stacked, with
/// absolute paths, and with `options` as its `sweep`. Defaults and the preset are not spelt out,
/// as they can follow a swept key: each optimizer has its own default rate.
Value given_settings(const Config& config, SweepOptions options);

}  // namespace descent

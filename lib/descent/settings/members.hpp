#pragma once

#include "descent/nn/network.hpp"
#include "descent/settings/config.hpp"

namespace descent {

/// Whether a config or a member gives `train.epochs` or `train.steps`.
bool sets_length(const Value& settings);

/// For each item of `ensemble.members`, the config with that item merged over it; without an
/// ensemble, just the config. Faults of the items are reported.
std::vector<Config> listed_members(const Config& config, Problems& problems);

/// The map `distill`, with the defaults of a student's training filled in.
Value student_settings(const Value& distill);

/// The config with those settings merged over it. It must have `distill`, whose faults are
/// reported.
Config student_of(const Config& config, Problems& problems);

/// Makes each item of `ensemble.members` give its member when it is merged over this config.
void record_members(RunConfig& resolved, const std::vector<Config>& members);

/// An entry of `params` that a member takes over from the whole config need not match
/// any of its own parameters.
void drop_unmatched_params(const RunConfig& whole, const Network& network, RunConfig& member);

}  // namespace descent

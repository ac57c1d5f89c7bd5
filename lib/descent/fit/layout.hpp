#pragma once

#include <vector>

#include "descent/fit/plan.hpp"

// How a config becomes members × splits. The rest of a fit only sees the result.
namespace descent {

/// The items of `ensemble.members`, each merged over the config; or one for each member of the
/// model of `init_from`; or else just the config.
std::vector<Config> members_of(const Config& config, const InitialModel& initial,
                               Problems& problems);

/// For each split, the config that would train the member's network on it alone.
std::vector<RunConfig> network_configs(const RunConfig& whole, const RunConfig& member,
                                       const InitialModel& initial);

/// Gives a plan that has all its networks their names, folders and weights.
void lay_out(Plan& plan);

/// Within the folder of a run of several networks. `member` and `split` count from 0.
std::string network_folder(std::size_t member, std::size_t split, std::size_t splits);

}  // namespace descent

#include "descent/fit/layout.hpp"

#include <fmt/format.h>

#include "descent/settings/members.hpp"

namespace descent {
namespace {

std::size_t count_splits(const TrainOptions& train) {
  return train.fold ? 1 : train.folds.value_or(1);
}

/// Whether all networks of the model of `init_from` go on, each in the place that it had.
bool continues_ensemble(const RunConfig& config, const InitialModel& initial) {
  return initial.networks() > 1 && !config.model.init_member && !config.train.fold;
}

void name_networks(Plan& plan) {
  const std::size_t members = plan.members.size();
  const std::size_t folds = plan.splits();
  for (PlannedNetwork& network : plan.networks) {
    const std::size_t member = network.member + 1;
    if (folds > 1) {
      network.name = fmt::format("{}fold {}", members > 1 ? fmt::format("member {}, ", member) : "",
                                 network.split + 1);
      network.folder = network_folder(network.member, network.split, folds);
      plan.description = fmt::format(
          "{}{} folds", members > 1 ? fmt::format("{} members of ", members) : "", folds);
    } else if (members > 1 || plan.config.ensemble) {
      network.name = fmt::format("member {}", member);
      network.folder = network_folder(network.member, 0, 1);
      plan.description = fmt::format("{} members", members);
      plan.members[network.member].folder = network.folder;
    }
    if (members > 1) {
      plan.members[network.member].name = fmt::format("member {}", member);
    }
  }
}

/// A member and its networks keep the shares that they had in the model of `init_from`.
void keep_initial_weights(Plan& plan) {
  const std::vector<Model::Network>& earlier = plan.initial.model->networks;
  for (Member& member : plan.members) {
    member.weight = 0;
  }
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    plan.members[plan.networks[i].member].weight += earlier[i].weight;
  }
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    plan.networks[i].weight = earlier[i].weight / plan.members[plan.networks[i].member].weight;
  }
}

}  // namespace

std::vector<Config> members_of(const Config& config, const InitialModel& initial,
                               Problems& problems) {
  const std::size_t splits = count_splits(config.run.train);
  if (!continues_ensemble(config.run, initial) || initial.networks() == splits) {
    return listed_members(config, problems);
  }
  std::vector<Config> members(initial.networks() / splits, config);
  for (std::size_t member = 0; member < members.size(); ++member) {
    members[member].run.model.init_member = member * splits + 1;
  }
  return members;
}

std::vector<RunConfig> network_configs(const RunConfig& whole, const RunConfig& member,
                                       const InitialModel& initial) {
  std::vector<RunConfig> configs(count_splits(member.train), member);
  for (std::size_t split = 0; split < configs.size(); ++split) {
    RunConfig& own = configs[split];
    own.train.fold = configs.size() > 1 ? split + 1 : own.train.fold;
    if (own.model.init_member && continues_ensemble(whole, initial)) {
      *own.model.init_member += static_cast<std::int64_t>(split);
    }
    own.model.architecture = initial.architecture_for(own);
  }
  return configs;
}

void lay_out(Plan& plan) {
  name_networks(plan);
  plan.selection = plan.config.ensemble.value_or(EnsembleOptions{{}, Selection::mean}).selection;
  for (PlannedNetwork& network : plan.networks) {
    network.weight = 1 / static_cast<double>(plan.splits());
  }
  if (continues_ensemble(plan.config, plan.initial)) {
    keep_initial_weights(plan);
  }
}

std::string network_folder(std::size_t member, std::size_t split, std::size_t splits) {
  const std::string of_member = fmt::format("members/{}", member + 1);
  return splits == 1 ? of_member
                     : fmt::format("{}folds/{}", member > 0 ? of_member + '/' : "", split + 1);
}

}  // namespace descent

#include "descent/fit/refit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "descent/core/thread_pool.hpp"
#include "descent/fit/assembly.hpp"
#include "descent/model/metrics/scorer.hpp"
#include "descent/train/temperature.hpp"

namespace descent {
namespace {

void move_paths(std::vector<std::filesystem::path>& from, std::vector<std::filesystem::path>& to) {
  std::ranges::move(std::exchange(from, {}), std::back_inserter(to));
}

/// What trains the network's recipe on all rows, from the same first weights.
Config refit_config(const Plan& plan, const PlannedNetwork& network, std::int64_t epochs) {
  Config config{
      .run = plan.members[network.member].config, .tree = Value::map(), .start = Start::resumed};
  config.run.model = network.config.model;
  if (plan.initial.networks() > 1) {
    config.run.model.init_member = plan.initial.network_for(network.config) + 1;
  }
  TrainOptions& train = config.run.train;
  train.folds = train.fold = std::nullopt;
  train.early_stopping.reset();
  train.epochs = epochs;
  train.steps.reset();
  // Each epoch gets the rates that it had under validation.
  train.schedule_epochs = Epochs(
      static_cast<double>(network.schedule_steps) / static_cast<double>(network.steps_per_epoch()),
      Length::Unit::epochs);
  DataOptions& data = config.run.data;
  move_paths(data.validation.files, data.train);
  move_paths(data.labels.validation, data.labels.train);
  data.validation = {};
  return config;
}

/// Folds that began with the same weights need only one refit between them.
std::vector<PlannedNetwork> distinct_starts(const Plan& plan, std::size_t member) {
  std::vector<PlannedNetwork> starts;
  for (const PlannedNetwork& network : plan.networks_of(member)) {
    if (!starts.empty() && plan.initial.network_for(network.config) ==
                               plan.initial.network_for(starts.back().config)) {
      starts.back().weight = 1;
    } else {
      starts.push_back(network);
    }
  }
  return starts;
}

/// Whether the run has a time limit, or repeats one that had: its `max_steps` then lists the refits
/// too.
bool is_timed(const Plan& plan) {
  const TrainOptions& train = plan.config.train;
  return train.time_limit || (train.max_steps && train.max_steps->size() > plan.networks.size());
}

void set_steps(Refit& refit, const NetworkJob& start, const PartSummary& member,
               bool goes_further) {
  // The last epoch of a member may have been far from whole.
  refit.steps = std::clamp<std::int64_t>(
      member.was_cut_short || start.config.train.steps
          ? member.steps * refit.steps_per_epoch() / start.steps_per_epoch()
          : INT64_MAX,
      1, member.best_epoch * refit.steps_per_epoch());
  if (start.config.train.steps && !goes_further) {
    refit.config.train.steps = refit.steps;
    refit.config.train.epochs.reset();
  }
  refit.max_steps = goes_further ? 2 * refit.steps : refit.steps;
}

}  // namespace

Split split_for_refit(const Plan& plan) {
  const Split& rows = *plan.rows;
  Split split = union_of({{rows.train, {}, rows.test}, {rows.validation}, {rows.unscored}});
  // A held-out file may have classes that the model has no output for.
  const Table& table = plan.table();
  const std::size_t classes = table.classes().size();
  std::erase_if(split.train, [&](std::uint32_t row) {
    return table.task() == Task::classification && table.class_in(table.row(row)) >= classes;
  });
  return split;
}

std::vector<Refit> plan_refits(const Plan& plan, const Summary& summary) {
  const Split split = split_for_refit(plan);
  InitialModel initial = plan.initial;
  MemoryLog said_before;
  // Members mostly share their encoders.
  std::map<const Dataset*, std::shared_ptr<const Dataset>> encoded;
  std::vector<Refit> refits;
  for (const PartSummary& member : summary.members) {
    if (member.weight == 0) {
      continue;
    }
    const std::vector<PlannedNetwork> starts = distinct_starts(plan, member.index);
    for (const PlannedNetwork& start : starts) {
      // Time that is set aside for the refit is used, if validation was still improving.
      const bool goes_further =
          summary.was_cut_short && 3 * member.best_epoch >= 2 * member.epochs && is_timed(plan);
      const Config config = refit_config(plan, start, (goes_further ? 2 : 1) * member.best_epoch);
      std::shared_ptr<const Dataset>& data = encoded[start.data.get()];
      if (!data) {
        data = std::make_shared<const Dataset>(encode_split(
            config.run, start.data->table, start.data->partition, split, initial, said_before));
      }
      const std::size_t number = member.index * starts.size() + start.split + 1;
      Refit& refit =
          refits.emplace_back(Refit{{make_job(config, data, initial, said_before), member.index, 0,
                                     member.weight * start.weight, plan.members[member.index].name,
                                     number == 1 ? "refit" : fmt::format("refits/{}", number)}});
      refit.runs_at_once = start.runs_at_once;
      refit.temperature = member.temperature;
      set_steps(refit, start, member, goes_further);
    }
  }
  return refits;
}

void adopt_refits(const Plan& plan, const std::vector<Refit>& refits,
                  const std::vector<TrainedNetwork>& trained, std::size_t threads,
                  FitResult& result, Log& log) {
  Summary& summary = result.summary;
  std::vector<Model::Network> networks;
  // A refit that came too short a way is worse than the model before it, unless only it has the
  // newest rows.
  const double least_share = !plan.config.train.time_limit ? 0 : plan.needs_refit ? 0.25 : 0.9;
  for (std::size_t i = 0; i < trained.size(); ++i) {
    const TrainingSummary& own = trained[i].summary;
    if (own.status != Status::completed) {
      summary.status = own.status;
      summary.message = own.message.empty() ? "" : "refit: " + own.message;
      return;
    }
    summary.was_cut_short = summary.was_cut_short || own.was_cut_short;
    if (own.converged ||
        static_cast<double>(own.steps) >= least_share * static_cast<double>(refits[i].steps)) {
      networks.emplace_back(trained[i].model->networks.front()).weight = refits[i].weight;
      apply_temperature(networks.back(), refits[i].temperature);
    }
  }
  if (trained.empty() || networks.size() < refits.size()) {
    log.warn("train.time_limit leaves no time for the refit; the model is the one before it");
    summary.was_cut_short = true;
    return;
  }
  std::ranges::transform(trained, std::back_inserter(result.steps_taken),
                         [](const TrainedNetwork& one) { return one.summary.steps; });
  summary.refitted = true;
  replace_networks(plan, std::move(networks), threads, result);
}

}  // namespace descent

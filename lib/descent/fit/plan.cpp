#include "descent/fit/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/fit/validation_check.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/optim/resolved_spec.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/train/devices.hpp"
#include "descent/train/memory.hpp"
#include "descent/train/warm_start/start_values.hpp"

namespace descent {
namespace {

NetworkPlan plan_network(const Config& config, std::shared_ptr<const Dataset> data,
                         InitialModel& initial, Log& log) {
  const Encoder& encoder = data->encoder;
  const Network network(config.run.model.architecture, encoder.shape());
  NetworkPlan plan{.config = resolved_for(config.run, encoder.task()), .data = std::move(data)};
  plan.weight_count = network.parameter_count();
  plan.memory_bytes = memory_needed(plan.config, network, plan.data->split.train.size());
  plan.schedule_steps = plan.total_steps();

  Problems problems;
  plan.device = open_device(config, problems);
  check_against_network(config, network, problems);
  check_against_task(config, encoder.task(), problems);
  check_batch_norm(config, plan.config.train.batch_rows(plan.data->split.train.size()), problems);
  check_validation_rows(config, *plan.data, problems);
  report_misfits(config.run.recipe, network.parameters(), config.tree, problems);
  check_memory(config, network, plan, problems);
  initial.try_to_use(config.start, problems, [&](Problems& faults) {
    plan.start_values = start_values_of(initial, config, network, encoder, faults, log);
  });
  problems.throw_if_any();
  warn_of_rows_out_of_range(initial.kept_by(config.run.model), *plan.data, log);
  warn_of_idle_layers(config, encoder.shape(), log);
  warn_of_idle_updates(plan.config, plan.total_steps(), log);
  return plan;
}

/// The settings that the networks of a fit leave to the whole.
void check_whole(const Config& config, const Encoder& encoder) {
  Problems problems;
  if (config.run.decision && encoder.task() != Task::multilabel && encoder.classes().size() != 2) {
    config.report(problems, "decision",
                  "a threshold is for two classes or for labels; remove this");
  }
  check_against_task(config, encoder.task(), problems);
  problems.throw_if_any();
}

/// A held-out file may have classes that the model has no output for.
Rows rows_for_refit(const Dataset& data) {
  Rows rows;
  std::ranges::merge(data.split.train, data.split.validation, std::back_inserter(rows));
  const Column& target = *data.table->targets().front();
  std::erase_if(rows, [&](std::uint32_t row) {
    return data.table->task() == Task::classification &&
           static_cast<std::size_t>(data.table->row(row)[target.slot]) >= target.categories.size();
  });
  return rows;
}

void append(std::vector<std::filesystem::path>& to, std::vector<std::filesystem::path>& from) {
  std::ranges::move(std::exchange(from, {}), std::back_inserter(to));
}

}  // namespace

RunConfig resolved_for(RunConfig config, Task task) {
  config.sweep.reset();
  config.data.task = task;
  config.loss = resolve_loss(config.loss, task);
  return config;
}

std::size_t NetworkPlan::rows_per_step() const {
  const std::size_t rows = data->split.train.size();
  return std::min(config.train.batch_rows(rows) * static_cast<std::size_t>(config.train.accumulate),
                  rows);
}

std::int64_t NetworkPlan::steps_per_epoch() const {
  return static_cast<std::int64_t>((data->split.train.size() - 1) / rows_per_step() + 1);
}

std::string NetworkPlan::monitored_metric() const {
  if (config.train.early_stopping) {
    return config.train.early_stopping->metric;
  }
  return data->split.validation.empty() ? "" : "validation_loss";
}

Plan Plan::alone(std::size_t network) const {
  Plan own{.config = networks.at(network).config, .networks = {networks.at(network)}};
  own.initial.fault = initial.fault;
  own.networks.front().weight = 1;
  return own;
}

std::string Plan::describe_networks() const {
  if (!config.train.is_cross_validation()) {
    return fmt::format("{} members", networks.size());
  }
  return fmt::format("{}{} folds",
                     members.size() > 1 ? fmt::format("{} members of ", members.size()) : "",
                     networks_per_member());
}

std::string Plan::name_of_network(std::size_t network) const {
  if (!config.train.is_cross_validation()) {
    return fmt::format("member {}", network + 1);
  }
  return fmt::format("{}fold {}",
                     members.size() > 1 ? fmt::format("member {}, ", member_of(network) + 1) : "",
                     network % networks_per_member() + 1);
}

std::string Plan::folder_of_network(std::size_t network) const {
  if (!config.train.is_cross_validation()) {
    return fmt::format("members/{}", network + 1);
  }
  const std::size_t member = member_of(network);
  return fmt::format("{}folds/{}", member > 0 ? fmt::format("members/{}/", member + 1) : "",
                     network % networks_per_member() + 1);
}

double Plan::seconds_left() const {
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
  return std::max(config.train.time_limit.value_or(HUGE_VAL) - spent.count(), 0.0);
}

std::int64_t Plan::total_steps() const {
  std::int64_t steps = 0;
  for (const NetworkPlan& network : networks) {
    steps += network.total_steps();
  }
  return steps;
}

RowCounts Plan::row_counts() const {
  const auto& [train, validation, test] = first().data->split;
  if (config.train.is_cross_validation()) {
    return {train.size() + validation.size(), train.size() + validation.size(), test.size()};
  }
  return {train.size(), validation.size(), test.size()};
}

void Plan::set_schedule_epochs(std::int64_t epochs) {
  for (NetworkPlan& network : networks) {
    // A member with epochs of its own is not lengthened with the others.
    if (network.config.train.epochs == config.train.epochs) {
      network.schedule_steps = network.steps_per_epoch() * epochs;
      network.config.recipe.default_length(network.schedule_steps);
      network.config.train.schedule_epochs.reset();
    }
  }
  // The epochs of folds and of a refit differ in their steps, so no one number of steps stands for
  // all.
  config.train.schedule_epochs = epochs;
  if (!has_parts() && !config.train.refit) {
    config = first().config;
  }
}

Plan make_plan(const Config& config, const Datasets& data, InitialModel initial, Log& log) {
  Plan plan{.config = {}, .networks = {}, .initial = std::move(initial)};
  check_whole(config, data.front()->encoder);
  Config own = config;
  MemoryLog much_the_same;
  for (RunConfig& network : network_configs(config.run, plan.initial)) {
    own.run = std::move(network);
    const std::size_t index = plan.networks.size();
    plan.networks.push_back(
        plan_network(own, data.at(index), plan.initial, index == 0 ? log : much_the_same));
    const bool keeps_weight =
        data.size() > 1 && plan.initial.members() > 1 && !config.run.model.init_member;
    plan.networks.back().weight = keeps_weight ? plan.initial.model->networks[index].weight
                                               : 1 / static_cast<double>(data.size());
  }
  plan.config = resolved_for(config.run, plan.table().task());
  plan.members = {plan.config};
  if (const std::optional<std::int64_t> epochs = config.run.train.schedule_epochs) {
    plan.set_schedule_epochs(*epochs);
  }
  return plan;
}

Plan join_plans(const RunConfig& config, std::vector<Plan> members) {
  Plan plan{.config = resolved_for(config, members.front().table().task()),
            .networks = {},
            .initial = members.front().initial,
            .members = {}};
  for (Plan& member : members) {
    plan.members.push_back(member.members.front());
    for (NetworkPlan& network : member.networks) {
      plan.networks.push_back(std::move(network));
      plan.networks.back().config.clear_fit_options();
    }
  }
  return plan;
}

Plan make_refit_plan(const Plan& plan, std::size_t member, std::int64_t epochs) {
  const NetworkPlan& first = plan.networks[member * plan.networks_per_member()];
  Config config{.run = plan.members[member], .tree = Value::map(), .start = Start::resumed};
  config.run.clear_fit_options();
  TrainOptions& train = config.run.train;
  train.folds = train.fold = std::nullopt;
  train.early_stopping.reset();
  train.epochs = epochs;
  // Each epoch gets the rates that it had under validation.
  train.schedule_epochs = first.schedule_steps / first.steps_per_epoch();
  DataOptions& data = config.run.data;
  append(data.train, data.validation.files);
  append(data.labels.train, data.labels.validation);
  data.validation = {};

  MemoryLog said_before;
  const Split split{rows_for_refit(*first.data), {}, first.data->split.test};
  const Datasets rows =
      encode_for_networks(config.run, first.data->table, {split}, plan.initial, said_before);
  Plan refit = make_plan(config, rows, plan.initial, said_before);
  for (NetworkPlan& network : refit.networks) {
    network.runs_at_once = first.runs_at_once;
  }
  return refit;
}

}  // namespace descent

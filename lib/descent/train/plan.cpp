#include "descent/train/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/model/task_losses.hpp"
#include "descent/optim/resolved_spec.hpp"
#include "descent/train/config_checks.hpp"
#include "descent/train/memory.hpp"
#include "descent/train/start_values.hpp"
#include "descent/train/validation_check.hpp"

namespace descent {
namespace {

MemberPlan plan_member(const Config& config, std::shared_ptr<const Dataset> data,
                       InitialModel& initial, Log& log) {
  const Encoder& encoder = data->encoder;
  const Network network(config.run.model.architecture, encoder.shape());
  MemberPlan plan{.config = config.run, .data = std::move(data)};
  plan.config.sweep.reset();
  plan.config.data.task = encoder.task();
  plan.config.loss = resolve_loss(config.run.loss, encoder.task());
  plan.weight_count = network.parameter_count();
  plan.memory_bytes = memory_needed(plan.config, network, plan.data->split.train.size());
  plan.schedule_steps = plan.total_steps();

  Problems problems;
  check_against_network(config, network, problems);
  check_against_task(config, encoder.task(), problems);
  check_batch_norm(config, plan.config.train.batch_rows(plan.data->split.train.size()), problems);
  check_validation_rows(config, *plan.data, problems);
  report_misfits(config.run.recipe, network.parameters(), config.tree, problems);
  check_memory(config, network, plan.memory_bytes, problems);
  initial.try_to_use(config.begun, problems, [&](Problems& faults) {
    plan.start_values = start_values_of(initial, config, network, encoder, faults, log);
  });
  problems.throw_if_any();
  warn_of_rows_out_of_range(initial.kept_by(config.run.model), *plan.data, log);
  warn_of_idle_layers(config, encoder.shape(), log);
  warn_of_idle_updates(plan.config, plan.total_steps(), log);
  return plan;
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

std::size_t MemberPlan::rows_per_step() const {
  const std::size_t rows = data->split.train.size();
  return std::min(config.train.batch_rows(rows) * static_cast<std::size_t>(config.train.accumulate),
                  rows);
}

std::int64_t MemberPlan::steps_per_epoch() const {
  return static_cast<std::int64_t>((data->split.train.size() - 1) / rows_per_step() + 1);
}

std::string MemberPlan::monitored_metric() const {
  if (config.train.early_stopping) {
    return config.train.early_stopping->metric;
  }
  return data->split.validation.empty() ? "" : "validation_loss";
}

Plan Plan::alone(std::size_t member) const {
  Plan own{.config = members.at(member).config, .members = {members.at(member)}};
  own.initial.fault = initial.fault;
  return own;
}

std::string Plan::name_of_member(std::size_t member) const {
  return fmt::format("{} {}", config.train.folds ? "fold" : "member", member + 1);
}

std::string Plan::folder_of_member(std::size_t member) const {
  return fmt::format("{}/{}", kind_of_members(), member + 1);
}

std::int64_t Plan::total_steps() const {
  std::int64_t steps = 0;
  for (const MemberPlan& member : members) {
    steps += member.total_steps();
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
  for (MemberPlan& member : members) {
    member.schedule_steps = member.steps_per_epoch() * epochs;
    member.config.recipe.default_length(member.schedule_steps);
    member.config.train.schedule_epochs.reset();
  }
  // The epochs of folds and of a refit differ in their steps, so no one number of steps stands for
  // all.
  config.train.schedule_epochs = epochs;
  if (members.size() == 1 && !config.train.refit) {
    config = first().config;
  }
}

Plan make_plan(const Config& config, const Datasets& data, InitialModel initial, Log& log) {
  Plan plan{.config = {}, .members = {}, .initial = std::move(initial)};
  Config own = config;
  MemoryLog much_the_same;
  for (RunConfig& member : member_configs(config.run, plan.initial)) {
    own.run = std::move(member);
    plan.members.push_back(plan_member(own, data.at(plan.members.size()), plan.initial,
                                       plan.members.empty() ? log : much_the_same));
  }
  plan.config = config.run;
  plan.config.sweep.reset();
  plan.config.data.task = plan.first().config.data.task;
  plan.config.loss = plan.first().config.loss;
  if (const std::optional<std::int64_t> epochs = config.run.train.schedule_epochs) {
    plan.set_schedule_epochs(*epochs);
  }
  return plan;
}

Plan make_refit_plan(const Plan& plan, std::int64_t epochs) {
  const MemberPlan& first = plan.first();
  Config config{.run = plan.config, .tree = Value::map(), .begun = Begun::yes};
  config.run.expect.clear();
  TrainOptions& train = config.run.train;
  train.refit = false;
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
      encode_for_members(config.run, first.data->table, {split}, plan.initial, said_before);
  Plan refit = make_plan(config, rows, plan.initial, said_before);
  for (MemberPlan& member : refit.members) {
    member.runs_at_once = first.runs_at_once;
  }
  return refit;
}

}  // namespace descent

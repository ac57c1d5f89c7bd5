#include "descent/run/smoke.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/fit/planner.hpp"
#include "descent/formats/temporary_folder.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "descent/run/run.hpp"
#include "descent/table/sources.hpp"
#include "descent/table/split/row_sample.hpp"

namespace descent {
namespace {

constexpr std::size_t first_sample_rows = 2000;
constexpr std::size_t max_batch_rows = 128;
constexpr std::size_t max_scored_rows = 128;

Plan plan_on_first_rows(Config config, Log& log) {
  for (const std::size_t rows : {first_sample_rows, 30 * first_sample_rows}) {
    config.run.data.read.max_rows = rows;
    try {
      MemoryLog said;
      Plan plan = plan_run(config, said);
      said.replay(log);
      return plan;
    } catch (const InputError&) {
      // The fault may be the sample's alone. If it is not, the whole table shows it again.
      continue;
    }
  }
  config.run.data.read.max_rows = ReadOptions().max_rows;
  return plan_run(config, log);
}

void predict_first_rows(const Plan& plan, const Model& model) {
  Problems ignored;
  const std::vector<TableSource> sources = find_sources(plan.config.data, Value(), ignored).train;
  const auto is_file = [](const TableSource& source) {
    return std::filesystem::is_regular_file(source.path);
  };
  if (!std::ranges::all_of(sources, is_file)) {
    return;  // A pipe has been read already.
  }
  StreamOptions options{.allow_drift = true};
  options.read.max_rows = max_scored_rows;
  MemoryLog unheard;
  predict_table(model, sources, options, Formulas::keep, [](std::string_view) {}, unheard);
}

Plan shortened(NetworkJob job) {
  // Two epochs of two steps, at the rates that a longer run would start with.
  TrainOptions& train = job.config.train;
  job.config.recipe.fix_lengths({job.schedule_steps, job.steps_per_epoch()});
  job.config.checkpoint = {};
  train.epochs = 2;
  train.steps.reset();
  train.batch_size.count =
      train.batch_rows(std::max<std::size_t>(max_batch_rows, 2 * train.workers));
  train.accumulate = std::min<std::int64_t>(train.accumulate, 2);
  Dataset sample = *job.data;
  const Split& whole = job.data->split;
  sample.split = {.train = sample_of_rows(whole.train, 2 * job.rows_per_step()),
                  .validation = sample_of_rows(whole.validation, max_scored_rows),
                  .test = sample_of_rows(whole.test, max_scored_rows)};
  job.data = std::make_shared<const Dataset>(std::move(sample));
  job.schedule_steps = job.total_steps();
  // A metric such as roc_auc may be undefined on so few rows.
  train.early_stopping.reset();
  return Plan::of_job(job);
}

Summary try_out(const Plan& plan) {
  const TemporaryFolder folder("trainer-smoke");
  Observer nobody;
  Summary whole = run(plan, {.folder = folder.path() / "whole", .sync = Sync::no}, nobody);
  if (whole.status != Status::completed) {
    return whole;
  }
  const RunOptions in_two_parts{
      .folder = folder.path() / "parts", .existing = Existing::resume, .sync = Sync::no};
  StopWhen after_a_step([](const Progress& progress) { return progress.step == 1; });
  run(plan, in_two_parts, after_a_step);
  run(plan, in_two_parts, nobody);

  if (read_file(model_path(in_two_parts.folder)) !=
      read_file(model_path(folder.path() / "whole"))) {
    throw Error("smoke run: resuming gave another model than training in one go");
  }
  predict_first_rows(plan, load_model(in_two_parts.folder));
  return whole;
}

}  // namespace

std::vector<SmokePlan> make_smoke_plans(Config config, Log& log) {
  Problems problems;
  for (const auto& [metric, bounds] : config.run.expect) {
    if (const std::string reason = why_impossible(metric, bounds); !reason.empty()) {
      config.report(problems, "expect." + metric, reason);
    }
  }
  problems.throw_if_any();
  config.run.data.cache = {};
  const Plan whole = plan_on_first_rows(std::move(config), log);
  std::vector<SmokePlan> plans;
  for (std::size_t member = 0; member < whole.members.size(); ++member) {
    plans.push_back({whole.members.size() > 1 ? fmt::format("member {}: ", member + 1) : "",
                     shortened(whole.networks_of(member).front())});
  }
  if (!whole.students.empty()) {
    plans.push_back({"distill: ", shortened(whole.students.front())});
  }
  return plans;
}

Summary run_smoke(const std::vector<SmokePlan>& plans) {
  std::vector<Summary> summaries;
  for (const auto& [prefix, plan] : plans) {
    Summary& summary = summaries.emplace_back(try_out(plan));
    if (summary.status != Status::completed) {
      summary.message.insert(0, prefix);
      return summary;
    }
  }
  return summaries.front();
}

}  // namespace descent

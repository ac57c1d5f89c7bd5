#include "descent/fit/refit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "descent/core/thread_pool.hpp"
#include "descent/model/metrics/scorer.hpp"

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
  // Each epoch gets the rates that it had under validation.
  train.schedule_epochs = network.schedule_steps / network.steps_per_epoch();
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

void renew_test_metrics(const Plan& plan, FitResult& result, std::size_t threads) {
  ThreadPool pool(threads);
  BatchPredictor predictor(*result.model, plan.table(), pool);
  const Metrics tested = score(predictor, plan.rows->test, "test_");
  for (Metric& metric : result.summary.metrics) {
    metric.value = metric.name.starts_with("test_") ? value_of(tested, metric.name) : metric.value;
  }
}

}  // namespace

Split split_for_refit(const Plan& plan) {
  Split split{.test = plan.rows->test};
  std::ranges::set_union(plan.rows->train, plan.rows->validation, std::back_inserter(split.train));
  // A held-out file may have classes that the model has no output for.
  const Table& table = plan.table();
  const Column& target = *table.targets().front();
  std::erase_if(split.train, [&](std::uint32_t row) {
    return table.task() == Task::classification &&
           static_cast<std::size_t>(table.row(row)[target.slot]) >= target.categories.size();
  });
  return split;
}

std::vector<PlannedNetwork> plan_refits(const Plan& plan, const Summary& summary) {
  const std::vector<Split> split{split_for_refit(plan)};
  InitialModel initial = plan.initial;
  MemoryLog said_before;
  // Members mostly share their encoders.
  std::map<const Dataset*, std::shared_ptr<const Dataset>> encoded;
  std::vector<PlannedNetwork> refits;
  for (const PartSummary& member : summary.members) {
    if (member.weight == 0) {
      continue;
    }
    const std::vector<PlannedNetwork> starts = distinct_starts(plan, member.index);
    for (const PlannedNetwork& start : starts) {
      const Config config = refit_config(plan, start, member.best_epoch);
      std::shared_ptr<const Dataset>& data = encoded[start.data.get()];
      data =
          data
              ? data
              : encode_splits({config.run}, start.data->table, split, initial, said_before).front();
      const std::size_t number = member.index * starts.size() + start.split + 1;
      PlannedNetwork& refit = refits.emplace_back(PlannedNetwork{
          make_job(config, data, initial, said_before), member.index, 0,
          member.weight * start.weight,
          plan.members.size() > 1 ? fmt::format("member {}", member.index + 1) : "the model",
          number == 1 ? "refit" : fmt::format("refits/{}", number)});
      refit.runs_at_once = start.runs_at_once;
      if (member.was_cut_short) {
        // Its last epoch may have been far from whole.
        refit.config.train.max_steps =
            std::vector{member.steps * refit.steps_per_epoch() / start.steps_per_epoch()};
      }
    }
  }
  return refits;
}

void adopt_refits(const Plan& plan, const std::vector<PlannedNetwork>& jobs,
                  const TrainedNetworks& trained, std::size_t threads, FitResult& result,
                  Log& log) {
  Summary& summary = result.summary;
  std::vector<Model::Network> networks;
  for (const std::optional<TrainedNetwork>& refit : trained) {
    if (!refit) {
      log.warn("train.time_limit leaves no time for the refit; the model is the one before it");
      summary.was_cut_short = true;
      return;
    }
    if (refit->summary.status != Status::completed) {
      summary.status = refit->summary.status;
      summary.message = refit->summary.message.empty() ? "" : "refit: " + refit->summary.message;
      return;
    }
    const double weight = jobs[networks.size()].weight;
    networks.emplace_back(refit->model->networks.front()).weight = weight;
  }
  // The head and the validation metrics stay, as no rows are left to fit or score them on.
  summary.refitted = true;
  result.model =
      make_model(plan.config.loss, std::move(networks), plan.table().schema(), result.model->head);
  renew_test_metrics(plan, result, threads);
}

}  // namespace descent

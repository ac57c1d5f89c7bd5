#include "descent/fit/assembly.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "descent/calibrate/head.hpp"
#include "descent/calibrate/intervals.hpp"
#include "descent/fit/refit.hpp"
#include "descent/fit/sampling.hpp"
#include "descent/model/metrics/scorer.hpp"
#include "descent/table/split/row_sample.hpp"

namespace descent {
namespace {

/// What one member's networks came to.
struct TrainedMember {
  PartSummary summary;
  std::vector<PartSummary> networks{};
  /// Without a schema. Absent unless each of its networks has a model.
  std::optional<Model> model{};
};

/// Empty if none of its networks was begun. Those after the first that diverged do not count,
/// however far they came meanwhile.
std::optional<TrainedMember> gather_member(const Plan& plan, std::size_t member,
                                           const TrainedNetworks& trained) {
  TrainedMember found;
  Model model{plan.config.loss, {}, nullptr};
  for (const PlannedNetwork& job : plan.networks_of(member)) {
    const std::optional<TrainedNetwork>& network = trained[&job - plan.networks.data()];
    if (!network) {
      break;
    }
    PartSummary& own = found.networks.emplace_back(
        PartSummary{network->summary, job.split, job.weight, job.folder});
    own.message.insert(0, own.message.empty() ? "" : job.label());
    if (network->model) {
      model.networks.emplace_back(network->model->networks.front()).weight = job.weight;
    }
    if (own.status == Status::diverged) {
      break;
    }
  }
  if (found.networks.empty()) {
    return std::nullopt;
  }
  found.summary = {merge_summaries({found.networks.begin(), found.networks.end()}), member, 0,
                   plan.members[member].folder};
  if (found.summary.best_epoch > 0) {
    found.model = std::move(model);
  }
  return found;
}

/// A member that diverged is left out, unless all did. The first member with a model gives the
/// folds, the best epoch and the training loss.
Summary summary_of_members(const Plan& plan, const std::vector<TrainedMember>& members, Log& log) {
  std::vector<TrainingSummary> sound;
  for (const TrainedMember& member : members) {
    if (member.summary.status != Status::diverged) {
      sound.push_back(member.summary);
    }
  }
  Summary whole{merge_summaries(
      sound.empty() ? std::vector<TrainingSummary>{members.front().summary} : sound)};
  for (const TrainedMember& member : members) {
    whole.members.push_back(member.summary);
    if (member.summary.status == Status::diverged && !sound.empty()) {
      log.warn(member.summary.message + ". The ensemble does without this member");
    }
  }
  const auto first =
      std::ranges::find_if(members, [](const TrainedMember& one) { return one.model.has_value(); });
  const TrainedMember& leading = first != members.end() ? *first : members.front();
  whole.best_epoch = leading.summary.best_epoch;
  whole.metrics = leading.summary.metrics;
  whole.folds = plan.has_folds() ? leading.networks : std::vector<PartSummary>();
  whole.was_cut_short = whole.was_cut_short || members.size() < plan.members.size();
  return whole;
}

void announce_thresholds(const Thresholds& thresholds, Log& log) {
  if (!thresholds.values.empty()) {
    log.info(fmt::format("decision: a probability above {:.4g} counts as positive",
                         fmt::join(thresholds.values, ", ")));
  }
  if (!thresholds.doubt.empty()) {
    log.warn(thresholds.doubt);
  }
}

void replace_scores(Metrics& metrics, const Metrics& scores) {
  std::erase_if(metrics, [](const Metric& metric) { return metric.name != "train_loss"; });
  metrics.insert(metrics.end(), scores.begin(), scores.end());
}

bool smooths_labels(const Member& member) {
  const Value loss = to_value(member.config.loss);
  return loss.find("label_smoothing") != nullptr && loss.at("label_smoothing").number() > 0;
}

HeadOptions head_options(const Plan& plan) {
  return {.selection = plan.selection,
          .calibration = plan.config.calibration,
          .fits_biases = !plan.config.data.class_weights.empty() ||
                         std::ranges::any_of(plan.members, smooths_labels),
          .decision = plan.config.decision};
}

void add_member_scores(Summary& summary, const FittedHead& head) {
  std::size_t used = 0;
  for (PartSummary& member : summary.members) {
    if (member.best_epoch > 0) {
      member.weight = head.weights[used];
      replace_scores(member.metrics, head.member_metrics[used++]);
    }
  }
}

void adopt_head(FittedHead head, FitResult& result, Log& log) {
  Summary& summary = result.summary;
  announce_thresholds(head.thresholds, log);
  replace_scores(summary.metrics, head.metrics);
  summary.threshold = head.model.output_head().describe_thresholds();
  summary.message = summary.status == Status::completed ? head.thresholds.fault : summary.message;
  for (std::size_t fold = 0; fold < std::min(head.part_metrics.size(), summary.folds.size());
       ++fold) {
    replace_scores(summary.folds[fold].metrics, head.part_metrics[fold]);
  }
  result.model = std::move(head.model);
  result.held_out = std::move(head.held_out);
}

RowSet validation_rows(const Plan& plan) {
  return {plan.table(), plan.rows->validation, plan.first().data->partition->clusters};
}

/// With the step at which a network diverged, so that a rerun ends alike.
std::vector<std::int64_t> steps_taken(const TrainedNetworks& trained) {
  std::vector<std::int64_t> steps;
  for (const std::optional<TrainedNetwork>& network : trained) {
    steps.push_back(network ? network->summary.steps +
                                  (network->summary.status == Status::diverged ? 1 : 0)
                            : 0);
  }
  return steps;
}

}  // namespace

FitResult result_of_network(const NetworkJob& job, const TrainedNetwork& trained) {
  FitResult result{{trained.summary, false, {{trained.summary}}}, trained.history, trained.model};
  result.steps_taken = steps_taken({trained});
  if (trained.model) {
    result.held_out = {{*trained.model, job.data->split}};
  }
  return result;
}

FitResult assemble(const Plan& plan, const TrainedNetworks& trained, std::size_t threads,
                   Observer& observer) {
  const HeadOptions options = head_options(plan);
  if (plan.first().folder.empty() && (!trained.front()->model || !options.changes_predictions())) {
    return result_of_network(plan.first(), *trained.front());
  }
  std::vector<TrainedMember> members;
  std::vector<MemberCandidate> candidates;
  for (std::size_t member = 0; member < plan.members.size(); ++member) {
    if (std::optional<TrainedMember> own = gather_member(plan, member, trained);
        own && members.emplace_back(std::move(*own)).model) {
      candidates.push_back({*members.back().model, plan.members[member].weight});
    }
  }
  FitResult result{summary_of_members(plan, members, observer)};
  result.steps_taken = steps_taken(trained);
  if (candidates.empty()) {
    return result;
  }
  ThreadPool pool(threads);
  const Device device = plan.first().device.fork();
  std::vector<Split> splits = splits_of(plan.networks_of(0));
  const std::size_t few_rows = rows_scored_in_a_moment(plan);
  const bool takes_long = plan.rows->validation.size() + plan.rows->test.size() > few_rows;
  const RowSet rows = validation_rows(plan);
  std::optional<FittedHead> fitted =
      fit_head(candidates, rows, splits, options, {device, pool},
               [&] { return takes_long && observer.should_stop({}); });
  if (!fitted) {
    result.summary.status = Status::interrupted;
    for (Split& split : splits) {
      sample_validation_rows(split, few_rows / splits.size() + 1);
      split.test = sample_of_rows(split.test, few_rows);
    }
    fitted = fit_head(candidates, rows, splits, options, {device, pool}, [] { return false; });
  }
  add_member_scores(result.summary, *fitted);
  adopt_head(std::move(*fitted), result, observer);
  return result;
}

void adopt_student(const Plan& plan, Model student, std::size_t threads, FitResult& result,
                   Log& log) {
  HeadOptions options = head_options(plan);
  options.scores_folds = true;
  ThreadPool pool(threads);
  const std::array candidates{MemberCandidate{std::move(student)}};
  result.summary.teacher_metrics = result.summary.metrics;
  adopt_head(*fit_head(candidates, validation_rows(plan), splits_of(plan.networks_of(0)), options,
                       pool, [] { return false; }),
             result, log);
}

void replace_networks(const Plan& plan, std::vector<Model::Network> networks, std::size_t threads,
                      FitResult& result) {
  result.model =
      make_model(plan.config.loss, std::move(networks), plan.table().schema(), result.model->head);
  ThreadPool pool(threads);
  BatchPredictor predictor(*result.model, plan.table(), pool);
  const Metrics tested = score(predictor, plan.rows->test, "test_");
  for (Metric& metric : result.summary.metrics) {
    metric.value = metric.name.starts_with("test_") ? value_of(tested, metric.name) : metric.value;
  }
}

void add_distributions(const Plan& plan, FitResult& result) {
  if (!result.model) {
    return;
  }
  const Table& table = plan.table();
  const Partition& partition = *plan.first().data->partition;
  const bool has_all_rows = result.summary.has_trained_on_all_rows();
  const Split refitted = has_all_rows ? split_for_refit(plan) : Split();
  std::vector<const Split*> splits{&refitted};
  if (!has_all_rows) {
    splits.resize(plan.splits());
    std::ranges::transform(plan.networks_of(0), splits.begin(),
                           [](const NetworkJob& job) { return &job.data->split; });
  }
  Model& model = *result.model;
  model.sketch = partition.sketched.sketch_for(splits);
  const RowSet rows(table, has_all_rows ? refitted.train : plan.rows->train);
  model.histograms = make_histograms(*model.schema, rows);
  model.background = make_background(model, rows);
  if (table.task() == Task::regression) {
    model.head.intervals = fit_intervals(result.held_out, validation_rows(plan), model.histograms);
  }
}

}  // namespace descent

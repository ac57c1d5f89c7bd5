#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "descent/core/text.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/model/scorer.hpp"
#include "descent/train/fit_plan.hpp"
#include "descent/train/fold_progress.hpp"
#include "descent/train/held_out.hpp"
#include "descent/train/observers.hpp"
#include "descent/train/parallelism.hpp"

namespace descent {
namespace {

/// Lowers `bound` to `value`, unless it is lower already.
void lower_to(std::atomic<std::size_t>& bound, std::size_t value) {
  std::size_t seen = bound;
  while (value < seen && !bound.compare_exchange_weak(seen, value)) {
  }
}

std::vector<FitResult> fit_each(const Plan& plan, std::size_t at_once, FoldProgress& progress,
                                Cluster& cluster) {
  std::vector<FitResult> results(plan.members.size());
  // The members from this one on are not begun, or are stopped.
  std::atomic<std::size_t> wanted = results.size();
  const auto fit_member = [&](std::size_t member) {
    Plan own = plan.alone(member);
    own.members.front().members_at_once = at_once;
    StopWhen unwanted([&](const Progress&) { return member >= wanted; });
    const std::unique_ptr<Observers> observers = progress.observe(member);
    observers->add(unwanted);
    results[member] = fit(own, *observers, cluster);
    if (results[member].summary.status == Status::diverged) {
      // Earlier members go on, so that which one is blamed does not depend on which was faster.
      lower_to(wanted, member + 1);
    }
  };
  std::atomic<std::size_t> next = 0;
  Team(at_once).run(at_once, [&](std::size_t) {
    try {
      for (std::size_t member = next++; member < wanted; member = next++) {
        fit_member(member);
      }
    } catch (...) {
      wanted = 0;
      throw;
    }
  });
  return results;
}

/// The members after the first that diverged do not count, however far they came meanwhile.
Summary combine_summaries(const Plan& plan, const std::vector<FitResult>& results) {
  Summary summary{.stopped_early = true};
  std::vector<std::int64_t> best_epochs;
  for (const FitResult& result : results) {
    const Summary& member = summary.members.emplace_back(result.summary);
    if (member.status == Status::diverged) {
      return {.status = Status::diverged,
              .message = plan.name_of_member(best_epochs.size()) + ": " + member.message,
              .epochs = member.epochs,
              .steps = member.steps,
              .members = summary.members};
    }
    summary.status = member.status == Status::completed ? summary.status : member.status;
    summary.stopped_early = summary.stopped_early && member.stopped_early;
    summary.epochs = std::max(summary.epochs, member.epochs);
    summary.steps = std::max(summary.steps, member.steps);
    best_epochs.push_back(member.best_epoch);
  }
  std::ranges::sort(best_epochs);
  const bool all_have_models = best_epochs.front() > 0;
  summary.best_epoch = all_have_models ? best_epochs[(results.size() - 1) / 2] : 0;
  return summary;
}

Model join_members(const Plan& plan, std::vector<FitResult> results) {
  std::vector<Model::Member> members;
  for (FitResult& result : results) {
    members.push_back(std::move(result.model->members.front()));
    members.back().weight = 1 / static_cast<double>(results.size());
  }
  return make_model(plan.config.loss, std::move(members), plan.table().schema());
}

Metrics score_members(const Plan& plan, const Model& model, const Summary& summary, Team& team) {
  Metrics metrics{{"train_loss", value_of(mean_of(summary.member_metrics()), "train_loss")}};
  if (plan.row_counts().validation > 0) {
    Scorer scorer(model);
    for (const HeldOut& part : held_out_parts(plan, model)) {
      Inference inference(part.model, plan.table(), team);
      scorer.add(inference, part.split->validation);
    }
    std::ranges::copy(scorer.result("validation_"), std::back_inserter(metrics));
  }
  if (const Rows& test = plan.first().data->split.test; !test.empty()) {
    Inference inference(model, plan.table(), team);
    std::ranges::copy(score(inference, test, "test_"), std::back_inserter(metrics));
  }
  return metrics;
}

}  // namespace

FitResult train_members(const Plan& plan, Observer& observer, Cluster& cluster) {
  FoldProgress progress(plan, observer);
  const std::size_t at_once = count_members_at_once(plan, cluster);
  const std::string_view kind = plan.kind_of_members();
  observer.info(fmt::format("training {} {} of {} parameters on {} rows ({} more for test)",
                            plan.members.size(), kind, format_count(plan.first().weight_count),
                            plan.row_counts().train, plan.row_counts().test));
  observer.info(fmt::format("kernels: {}; ranks: {}; {} at a time: {}", kernels::instruction_set(),
                            cluster.size(), kind, at_once));
  std::vector<FitResult> members = fit_each(plan, at_once, progress, cluster);
  FitResult result{combine_summaries(plan, members), progress.history()};
  if (result.summary.best_epoch > 0) {
    result.model = join_members(plan, std::move(members));
    Team team(threads_for_members(plan, cluster));
    result.summary.metrics = score_members(plan, *result.model, result.summary, team);
  }
  return result;
}

}  // namespace descent

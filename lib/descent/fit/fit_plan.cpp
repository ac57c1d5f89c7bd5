#include "descent/fit/fit_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "descent/core/machine.hpp"
#include "descent/fit/assembly.hpp"
#include "descent/fit/distill.hpp"
#include "descent/fit/parallelism.hpp"
#include "descent/fit/refit.hpp"
#include "descent/fit/scheduler.hpp"

namespace descent {
namespace {

/// Whether the last quarter of its epochs lowered its loss by over a hundredth. Too few epochs
/// cannot show that it did not.
bool was_still_improving(const TrainedNetwork& network) {
  const std::vector<EpochRow>& history = network.history;
  const auto loss_of = [](const EpochRow& row) {
    return value_of(row.metrics, row.metrics.size() > 1 ? "validation_loss" : "train_loss");
  };
  const auto best_of_first = [&](std::size_t epochs) {
    return loss_of(std::ranges::min(std::span(history).first(epochs), {}, loss_of));
  };
  return history.size() < 3 ||
         best_of_first(history.size()) < 0.99 * best_of_first(history.size() * 3 / 4);
}

/// It looks at the first member, which is the config's own, and at the one with the most weight.
void warn_if_undertrained(const Plan& plan, const TrainedNetworks& trained, const Summary& summary,
                          Log& log) {
  if (!plan.config.train.time_limit || !summary.was_cut_short ||
      summary.status != Status::completed) {
    return;
  }
  const std::size_t heaviest = std::ranges::max(summary.members, {}, &PartSummary::weight).index;
  for (const std::size_t member : {heaviest, std::size_t{0}}) {
    const std::optional<TrainedNetwork>& network = trained[member * plan.splits()];
    const std::string& name = plan.members[member].name;
    const NetworkJob& job = plan.networks_of(member).front();
    const std::int64_t warmup = job.config.recipe.schedule.timing().warmup_steps.steps_in(
        {job.schedule_steps, job.steps_per_epoch()});
    if (!network || (network->summary.was_cut_short &&
                     (network->summary.steps < warmup || was_still_improving(*network)))) {
      log.warn(fmt::format(
          "the model may be undertrained: train.time_limit {}. Raise the limit, and {}",
          network ? fmt::format("ended {} after {} of its {} steps, while it was still {}", name,
                                network->summary.steps, job.total_steps(),
                                network->summary.steps < warmup ? "warming up" : "improving")
                  : "left no time for " + name,
          // A resumed run keeps the text encoders that the short limit chose.
          plan.config.data.max_text_bytes ? "train again" : "go on with --resume"));
      return;
    }
  }
}

}  // namespace

FitResult fit(const Plan& plan, Observer& observer, Cluster& cluster) {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t threads = std::min(threads_for_networks(plan, cluster), usable_cores());
  Scheduler scheduler(plan, observer, cluster);
  const TrainedNetworks trained = scheduler.train_networks();
  FitResult result = assemble(plan, trained, threads, observer);
  result.history = scheduler.history();
  warn_if_undertrained(plan, trained, result.summary, observer);
  if (plan.config.train.refit && result.summary.status == Status::completed) {
    const std::vector<Refit> refits =
        scheduler.begin_refits() ? plan_refits(plan, result.summary) : std::vector<Refit>();
    adopt_refits(plan, refits, scheduler.train_refits(refits), threads, result, observer);
  }
  if (!plan.students.empty() && result.summary.status == Status::completed) {
    distill(plan, scheduler, threads, result, observer);
  }
  add_distributions(plan, result);
  result.summary.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  observer.on_end(plan, result);
  return result;
}

}  // namespace descent

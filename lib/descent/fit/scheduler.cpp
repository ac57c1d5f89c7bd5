#include "descent/fit/scheduler.hpp"

#include <fmt/format.h>

#include <atomic>

#include "descent/core/text.hpp"
#include "descent/core/thread_pool.hpp"
#include "descent/fit/assembly.hpp"
#include "descent/fit/fold_progress.hpp"
#include "descent/fit/observers.hpp"
#include "descent/fit/parallelism.hpp"
#include "descent/train/devices.hpp"
#include "descent/train/trainer.hpp"

namespace descent {
namespace {

/// Tells an observer of one network's training, as of the only network of a plan.
class TrainingRelay final : public TrainingObserver {
 public:
  TrainingRelay(const Plan& plan, Observer& observer, StepLimit limit)
      : plan_(plan), observer_(observer), limit_(std::move(limit)) {}

  void info(const std::string& message) override { observer_.info(message); }
  void warn(const std::string& message) override { observer_.warn(message); }
  void on_start(Trainer& trainer) override { observer_.on_start(view(trainer)); }
  Verdict before_step(Trainer& trainer, std::int64_t step) override {
    if (limit_(trainer, step)) {
      return Verdict::cut_short;
    }
    return observer_.should_stop(trainer.progress()) ? Verdict::interrupt : Verdict::go_on;
  }
  bool reads_tensors_after(std::int64_t step) const override {
    return observer_.reads_tensors_after(step);
  }
  void on_step(Trainer& trainer, const StepResult& step) override {
    observer_.on_step(view(trainer), step);
  }
  void on_epoch(Trainer& trainer) override {
    observer_.on_epoch(view(trainer), trainer.progress().history.back());
  }
  void on_trained(Trainer& trainer) override { observer_.on_trained(view(trainer)); }

 private:
  FitView view(Trainer& trainer) const {
    const Progress& progress = trainer.progress();
    return {plan_, progress.history, plan_.first().total_steps() - progress.step, &trainer};
  }

  const Plan& plan_;
  Observer& observer_;
  StepLimit limit_;
};

/// Lowers `bound` to `value`, unless it is lower already.
void lower_to(std::atomic<std::size_t>& bound, std::size_t value) {
  std::size_t seen = bound;
  while (value < seen && !bound.compare_exchange_weak(seen, value)) {
  }
}

void announce_networks(const Plan& plan, std::size_t at_once, const Cluster& cluster, Log& log) {
  const RowCounts rows = plan.row_counts();
  log.info(fmt::format(
      "training {} on {} rows ({} more for test); the first network has {} parameters",
      plan.description, rows.train, rows.test, format_count(plan.first().weight_count)));
  log.info(fmt::format("kernels: {}; ranks: {}; networks at a time: {}", kernels_of(plan.first()),
                       cluster.size(), at_once));
}

}  // namespace

TrainedNetworks Scheduler::train_networks() {
  if (!plan_.first().folder.empty()) {
    return train_side_by_side();
  }
  // The only network of a plain run is the run itself.
  TrainingRelay relay(plan_, observer_, budget_.limit_for(0, 1));
  TrainedNetworks trained{train(plan_.first(), relay, cluster_)};
  history_ = trained.front()->history;
  return trained;
}

TrainedNetwork Scheduler::train_part(const NetworkJob& job, Observer& observer, StepLimit limit) {
  const Plan alone = plan_.alone(job);
  TrainingRelay relay(alone, observer, std::move(limit));
  TrainedNetwork trained = train(job, relay, cluster_);
  FitResult result = result_of_network(job, trained);
  add_distributions(alone, result);
  observer.on_end(alone, result);
  return trained;
}

TrainedNetworks Scheduler::train_side_by_side() {
  FoldProgress progress(plan_, observer_);
  const std::size_t at_once = count_networks_at_once(plan_, cluster_);
  announce_networks(plan_, at_once, cluster_, observer_);

  TrainedNetworks trained(plan_.networks.size());
  // For each member, its networks from this one on are not begun, or are stopped.
  std::vector<std::atomic<std::size_t>> wanted(plan_.members.size());
  std::ranges::for_each(wanted, [&](auto& bound) { bound = trained.size(); });
  const auto train_if_wanted = [&](std::size_t index) {
    PlannedNetwork network = plan_.networks[index];
    std::atomic<std::size_t>& bound = wanted[network.member];
    if (index >= bound || !budget_.may_begin(index, at_once)) {
      return;
    }
    // A network of a resumed run has a best epoch to give, even if it takes no further step.
    if (plan_.start == Start::fresh && progress.should_stop({})) {
      trained[index] = TrainedNetwork{{.status = Status::interrupted}};
      return;
    }
    network.networks_at_once = at_once;
    StopWhen unwanted([&](const Progress&) { return index >= bound; });
    const std::unique_ptr<Observers> observers = progress.observe(index);
    observers->add(unwanted);
    trained[index] = train_part(network, *observers, budget_.limit_for(index, at_once));
    budget_.on_closed(index);
    if (trained[index]->summary.status == Status::diverged) {
      // Earlier folds go on, so that which one is blamed does not depend on which was faster.
      lower_to(bound, index + 1);
    }
  };
  std::atomic<std::size_t> next = 0;
  ThreadPool(at_once).run(at_once, [&](std::size_t) {
    try {
      for (std::size_t index = next++; index < trained.size(); index = next++) {
        train_if_wanted(budget_.order()[index]);
      }
    } catch (...) {
      std::ranges::for_each(wanted, [](auto& bound) { bound = 0; });
      throw;
    }
  });
  history_ = progress.finish();
  return trained;
}

std::vector<TrainedNetwork> Scheduler::train_students(
    std::size_t count, const std::function<NetworkJob(std::size_t)>& job_of) {
  const std::size_t at_once = std::min(count, count_networks_at_once(plan_, cluster_));
  std::mutex mutex;
  StopWhen stop([&](const Progress& progress) {
    const std::lock_guard lock(mutex);
    return observer_.should_stop(progress);
  });
  std::vector<TrainedNetwork> trained(count, {{.status = Status::interrupted}});
  std::atomic<std::size_t> next = 0;
  ThreadPool(at_once).run(at_once, [&](std::size_t) {
    for (std::size_t index = next++; index < count && !stop.should_stop({}); index = next++) {
      NetworkJob job = job_of(index);
      job.runs_at_once = plan_.first().runs_at_once;
      job.networks_at_once = at_once;
      const Plan alone = plan_.alone(job);
      TrainingRelay relay(alone, stop, [](Trainer&, std::int64_t) { return false; });
      trained[index] = train(job, relay, cluster_);
    }
  });
  return trained;
}

std::vector<TrainedNetwork> Scheduler::train_refits(const std::vector<Refit>& refits) {
  std::vector<TrainedNetwork> trained;
  for (const Refit& refit : refits) {
    observer_.info(fmt::format("refitting {} on {} rows for {} epochs", refit.name,
                               refit.data->split.train.size(),
                               (refit.steps - 1) / refit.steps_per_epoch() + 1));
    StopWhen stop([&](const Progress& progress) { return observer_.should_stop(progress); });
    Observers observers;
    observers.add(stop);
    observers.add(observer_.observe_part(refit.folder));
    trained.push_back(
        train_part(refit, observers, budget_.limit_for_refit(refits, trained.size())));
    if (trained.back().summary.status != Status::completed) {
      break;
    }
  }
  return trained;
}

}  // namespace descent

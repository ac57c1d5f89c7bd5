#include "descent/run/run.hpp"

#include <fmt/format.h>

#include "descent/config/difference.hpp"
#include "descent/core/error.hpp"
#include "descent/fit/fit_plan.hpp"
#include "descent/fit/observers.hpp"
#include "descent/formats/json.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/run/resume.hpp"

namespace descent {
namespace {

/// Ranks stay in step only if they compute the same, down to the instruction set.
void check_same_on_all_ranks(const Plan& plan, Cluster& cluster) {
  if (cluster.size() == 1) {
    return;
  }
  if (!plan.first().device.is_cpu()) {
    throw InputError(
        "train.device: a run on a GPU is one process; start it without mpirun, or share a sweep's "
        "trials among the ranks");
  }
  Value own = to_value(plan.config);
  own.set("the data", fingerprint_of(plan.table()));
  own.set("DESCENT_KERNEL", kernels::instruction_set());
  const std::vector<Difference> found =
      differences(parse_json(cluster.broadcast(to_json(own), 0)), parse_json(to_json(own)));
  if (!found.empty()) {
    throw InputError(fmt::format(
        "{} is {} on rank 0 and {} on rank {}; make it the same on all ranks", found.front().key,
        to_json(found.front().first), to_json(found.front().second), cluster.rank()));
  }
  // This waits for the other ranks' verdicts, so that nothing is written if one of them objects.
  cluster.largest(0);
}

/// In a run that is made longer, schedules keep the length of the first start. It is written into
/// the config, so that running the saved one again gives the same weights.
void keep_first_schedule(Plan& plan, const Epochs& first, Log& log) {
  if (first == plan.config.train.length() || plan.config.train.schedule_epochs) {
    return;
  }
  plan.set_schedule_length(first);
  const Schedule& schedule = plan.first().config.recipe.schedule;
  const std::int64_t steps = plan.first().total_steps();
  const std::int64_t length = schedule.timing().total_steps.value_or(steps).steps_in({});
  if (length < steps && schedule.type() != "constant" && schedule.type() != "none") {
    log.warn(fmt::format(
        "the schedule ends at step {}, as it did at the first start; then its last factor holds",
        length));
  }
}

/// Gives each network the state that the lead's recorder found for it.
class Follower final : public Observer {
 public:
  explicit Follower(Cluster& cluster) : cluster_(cluster) {}

  void on_start(const FitView& fit) override {
    if (fit.trainer != nullptr) {
      share_checkpoint(fit, {}, cluster_);
    }
  }

  std::unique_ptr<Observer> observe_part(const std::string&) override {
    return std::make_unique<Follower>(cluster_);
  }

 private:
  Cluster& cluster_;
};

}  // namespace

Summary run(Plan plan, const RunOptions& options, Observer& observer) {
  Cluster& cluster = *options.cluster;
  check_same_on_all_ranks(plan, cluster);
  RunFolder folder(options.folder, options.existing, input_files(plan.config));

  MemoryLog earlier = options.earlier;
  earlier.pass_on_to(&observer);
  Resumption found = check_resumption(plan, folder, earlier);
  if (found.finished) {
    observer.info("this run is finished; there is nothing to resume");
    return *found.finished;
  }
  cluster.broadcast(to_json(to_value(found.first_length)), 0);
  keep_first_schedule(plan, found.first_length, earlier);

  RunRecorder recorder(std::move(folder), {options.make_reporter, options.sync, &cluster}, earlier);
  Observers all;
  all.add(recorder);
  all.add(observer);
  return fit(plan, all, cluster).summary;
}

void follow_run(Plan plan, Cluster& cluster, Observer& observer) {
  check_same_on_all_ranks(plan, cluster);
  Follower follower(cluster);
  keep_first_schedule(plan, from_value<Epochs>(parse_json(cluster.broadcast("", 0))), follower);
  Observers all;
  all.add(follower);
  all.add(observer);
  fit(plan, all, cluster);
}

}  // namespace descent

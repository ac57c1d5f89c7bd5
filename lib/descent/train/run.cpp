#include "descent/train/run.hpp"

#include <fmt/format.h>

#include <utility>

#include "descent/config/difference.hpp"
#include "descent/core/error.hpp"
#include "descent/formats/json.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/model/model_file.hpp"
#include "descent/train/cross_validation.hpp"
#include "descent/train/resume.hpp"
#include "descent/train/session.hpp"

namespace descent {
namespace {

/// Ranks stay in step only if they compute the same, down to the instruction set.
void check_same_on_all_ranks(const Plan& plan, Cluster& cluster) {
  if (cluster.size() == 1) {
    return;
  }
  Value own = to_value(plan.config);
  own.set("the data", fingerprint_of(*plan.data));
  own.set("DESCENT_KERNEL", kernels::instruction_set());
  const std::vector<Difference> found =
      differences(parse_json(cluster.broadcast(to_json(own), 0)), parse_json(to_json(own)));
  if (!found.empty()) {
    throw InputError(fmt::format(
        "{} is {} on rank 0 and {} on rank {}; make it the same on all ranks", found.front().key,
        to_json(found.front().first), to_json(found.front().second), cluster.rank()));
  }
}

void check_can_start(const Plan& plan) {
  if (!plan.start_fault.empty()) {
    throw InputError(
        "there is no checkpoint to go on from, and model.init_from cannot start the run again: " +
        plan.start_fault);
  }
}

}  // namespace

Summary run(const Plan& plan, const RunOptions& options, Log& log) {
  Cluster& cluster = *options.cluster;
  check_same_on_all_ranks(plan, cluster);
  // This waits for the other ranks' verdicts, so that nothing is written if one of them objects.
  cluster.largest(0);

  const RunFolder folder(options.folder, options.existing, plan.input_files());
  if (!plan.folds.empty()) {
    return cross_validate(plan, options, folder, log);
  }
  MemoryLog earlier = options.earlier;
  earlier.pass_on_to(&log);
  Resumption resumption;
  if (options.existing == Existing::resume) {
    resumption = find_resumption(plan, folder, earlier);
  }
  if (resumption.finished) {
    log.info("this run is finished; there is nothing to resume");
    return *resumption.finished;
  }
  if (!resumption.checkpoint) {
    check_can_start(plan);
  }
  // The other machines need not see the lead's disk.
  const bool sends_checkpoint = cluster.size() > 1 && resumption.checkpoint;
  cluster.broadcast(sends_checkpoint ? read_file(resumption.file) : "", 0);

  const Plan continued =
      resumption.checkpoint ? continued_plan(plan, *resumption.checkpoint, earlier) : plan;
  folder.save_config(to_value(continued.config), options.sync);
  if (!resumption.checkpoint) {
    std::filesystem::remove(folder / "summary.json");
    std::filesystem::remove(folder / model_file_name);
  }
  Session session(continued, options, folder, earlier, log);
  if (resumption.checkpoint) {
    session.restore(*std::exchange(resumption.checkpoint, std::nullopt));
  }
  return session.run_to_end();
}

void follow_run(const Plan& plan, const RunOptions& options) {
  Cluster& cluster = *options.cluster;
  check_same_on_all_ranks(plan, cluster);
  cluster.largest(0);
  if (!plan.folds.empty()) {
    follow_folds(plan, options);
    return;
  }
  std::optional<Checkpoint> checkpoint;
  if (const std::string bytes = cluster.broadcast("", 0); !bytes.empty()) {
    checkpoint =
        checkpoint_from(parse_safetensors(bytes, "rank 0's checkpoint"), "rank 0's checkpoint");
  }
  if (!checkpoint) {
    check_can_start(plan);
  }
  MemoryLog unheard;
  const Plan continued = checkpoint ? continued_plan(plan, *checkpoint, unheard) : plan;
  Trainer trainer(continued, cluster);
  if (checkpoint) {
    trainer.restore(checkpoint->progress, checkpoint->tensors);
    checkpoint.reset();
  }
  try {
    while (!trainer.is_finished()) {
      if (options.should_stop && options.should_stop(trainer.progress())) {
        return;
      }
      trainer.step();
    }
  } catch (const NonFiniteError&) {
    // The lead has the same numbers, and reports it.
    return;
  }
}

}  // namespace descent

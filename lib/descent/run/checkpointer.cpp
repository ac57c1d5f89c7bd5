#include "descent/run/checkpointer.hpp"

#include "descent/settings/stored_config.hpp"

namespace descent {

Checkpointer::Checkpointer(const Plan& plan, const RunFolder& folder, Sync sync)
    : plan_(plan), folder_(folder), sync_(sync), fingerprint_(fingerprint_of(plan.table())) {
  std::filesystem::create_directory(folder.checkpoint_path(0).parent_path());
}

bool Checkpointer::is_due(std::int64_t steps_done) const {
  constexpr double usual_seconds = 60;
  const CheckpointOptions& options = plan_.config.checkpoint;
  if (options.every_steps && steps_done % *options.every_steps == 0) {
    return true;
  }
  if (options.every_steps && !options.every_seconds) {
    return false;
  }
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - saved_at_;
  return waited.count() >= options.every_seconds.value_or(usual_seconds);
}

void Checkpointer::save(Trainer& trainer) {
  const std::int64_t step = trainer.progress().step;
  if (step == saved_step_) {
    return;
  }
  trainer.check_state();
  std::vector<NamedTensor> tensors = trainer.tensors();
  for (NamedTensor& named : tensors) {
    named.tensor = named.tensor.to(Device());
  }
  const std::filesystem::path path = folder_.checkpoint_path(step);
  save_checkpoint(path,
                  {.config = to_stored(plan_.config),
                   .fingerprint = fingerprint_,
                   .schedule_steps = plan_.first().schedule_steps,
                   .progress = trainer.progress(),
                   .tensors = std::move(tensors)},
                  sync_);
  saved_step_ = step;
  saved_at_ = std::chrono::steady_clock::now();

  // Files of later steps are damaged ones that a resume passed over, and must not oust this one.
  std::int64_t kept = 0;
  for (const std::filesystem::path& file : folder_.checkpoints()) {
    if (file > path || ++kept > plan_.config.checkpoint.keep) {
      std::filesystem::remove(file);
    }
  }
}

}  // namespace descent

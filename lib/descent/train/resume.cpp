#include "descent/train/resume.hpp"

#include <fmt/format.h>

#include "descent/config/difference.hpp"
#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/model_file.hpp"
#include "descent/train/checkpointer.hpp"
#include "descent/train/format_1.hpp"
#include "descent/train/moved_files.hpp"

namespace descent {
namespace {

bool may_change(std::string_view key) {
  return key == "train.epochs" || key == "train.threads" || key == "train.workers" ||
         key == "train.schedule_epochs" || key.starts_with("checkpoint") ||
         key.starts_with("expect") ||
         // Version 1 guessed it. The fingerprint tells whether the cells are the same.
         key == "data.encoding";
}

/// Reading the saved settings gives keys that are newer than they are their defaults.
void check_same_settings(const Value& saved, RunConfig now, std::int64_t schedule_steps,
                         const RunFolder& folder) {
  auto before = from_value<RunConfig>(migrate_settings(saved));
  before.recipe.default_length(schedule_steps);
  now.recipe.default_length(schedule_steps);
  // A checkpoint's JSON does not keep the bytes of a path that is not UTF-8.
  const auto as_saved = [](const RunConfig& run) { return parse_json(to_json(to_value(run))); };
  const Value wanted = as_saved(now);
  const std::string changes =
      describe_changes(follow_moved_files(as_saved(before), wanted), wanted, may_change);
  if (!changes.empty()) {
    throw InputError(
        fmt::format("{}: cannot resume, since the settings differ:\n{}"
                    "only epochs, threads, workers, checkpoint and expect may change; "
                    "undo the rest, or start anew with --overwrite or another --out",
                    folder.path().string(), changes));
  }
}

void check_same_run(const Checkpoint& checkpoint, const Plan& plan, const RunFolder& folder) {
  check_same_settings(checkpoint.config, plan.config, checkpoint.schedule_steps, folder);
  if (const std::string now = fingerprint_of(*plan.data); now != checkpoint.fingerprint) {
    throw InputError(
        fmt::format("{}: cannot resume, since the data has changed: it was {}, and is now {}; "
                    "restore it, or start anew with --overwrite or another --out",
                    folder.path().string(), checkpoint.fingerprint, now));
  }
  if (checkpoint.progress.step > plan.total_steps()) {
    throw InputError(
        fmt::format("{}: this run is already past epoch {}; raise train.epochs to at least {}",
                    folder.path().string(), plan.config.train.epochs,
                    (checkpoint.progress.step - 1) / plan.steps_per_epoch() + 1));
  }
}

std::optional<TensorFile> load_if_whole(const std::filesystem::path& path, Log& log) {
  // A file that cannot be read may well be whole, so that is no reason to go back.
  const std::string bytes = read_file(path);
  std::string fault = path.string() + ": it has no checksum";
  try {
    if (TensorFile file = parse_safetensors(bytes, path.string()); file.checksummed) {
      return file;
    }
  } catch (const InputError& error) {
    fault = error.what();
  }
  log.warn("passing over a damaged checkpoint: " + fault);
  return std::nullopt;
}

/// A summary or model that cannot be read is written again from the checkpoint.
std::optional<Summary> completed_summary(const RunFolder& folder) {
  try {
    Summary summary = summary_from_value(parse_json(read_file(folder / "summary.json")));
    load_model(folder.path());
    summary.folder = std::filesystem::absolute(folder.path());
    return summary.status == Status::completed ? std::optional(summary) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Value saved_config(const RunFolder& folder) {
  Problems ignored;
  return parse_yaml(read_file(folder / "config.yaml"), std::make_shared<Source>(), ignored);
}

}  // namespace

Resumption find_resumption(const Plan& plan, const RunFolder& folder, Log& log) {
  Resumption found;
  for (const std::filesystem::path& path : folder.checkpoints()) {
    if (const std::optional<TensorFile> file = load_if_whole(path, log)) {
      found = {.checkpoint = checkpoint_from(*file, path.string()), .file = path};
      check_same_run(*found.checkpoint, plan, folder);
      break;
    }
  }
  const std::optional<Summary> summary = completed_summary(folder);
  if (!found.checkpoint && (summary || !folder.checkpoints().empty() || folder.holds_folds())) {
    check_same_settings(saved_config(folder), plan.config, plan.total_steps(), folder);
  }
  if (!summary) {
    return found;
  }
  if (summary->stopped_early || summary->epochs == plan.config.train.epochs) {
    found.finished = summary;
  } else if (!found.checkpoint && !folder.holds_folds()) {
    throw InputError(
        fmt::format("{}: this run is complete and has no checkpoint to go on from; start a "
                    "new one from its model with model.init_from",
                    folder.path().string()));
  }
  return found;
}

Plan continued_plan(Plan plan, const Checkpoint& checkpoint, Log& log) {
  plan.schedule_steps = checkpoint.schedule_steps;
  // Written into the config, so that running the saved one again gives the same weights.
  if (plan.schedule_steps != plan.total_steps()) {
    plan.config.recipe.default_length(plan.schedule_steps);
  }
  const Schedule& schedule = plan.config.recipe.schedule;
  const std::int64_t length = schedule.timing().total_steps.value_or(plan.total_steps());
  if (length < plan.total_steps() && schedule.type() != "constant" && schedule.type() != "none") {
    log.warn(fmt::format(
        "the schedule ends at step {}, as it did at the first start; then its last factor holds",
        length));
  }
  return plan;
}

std::int64_t first_epochs(const RunFolder& folder) {
  const TrainOptions saved = from_value<RunConfig>(saved_config(folder)).train;
  return saved.schedule_epochs.value_or(saved.epochs);
}

}  // namespace descent

#include "descent/run/resume.hpp"

#include <fmt/format.h>

#include "descent/config/difference.hpp"
#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/model_file.hpp"
#include "descent/run/checkpoint.hpp"
#include "descent/run/migration.hpp"
#include "descent/run/moved_files.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/train/trainer.hpp"

namespace descent {
namespace {

bool may_change(std::string_view key) {
  // Also of a member.
  return key.ends_with("train.epochs") || key.ends_with("train.steps") ||
         key == "train.time_limit" || key.starts_with("train.max_steps") ||
         key == "train.threads" || key == "train.workers" || key == "train.device" ||
         key.ends_with("train.schedule_epochs") || key.starts_with("checkpoint") ||
         key.starts_with("expect") || key.starts_with("decision") || key.starts_with("distill") ||
         key == "train.precision" ||
         // Version 1 guessed it. The fingerprint tells whether the cells are the same.
         key == "data.encoding";
}

/// Spells all lengths alike, so that `2 epochs` equals as many steps.
void count_in_steps(Recipe& recipe, RunLength run) {
  recipe.fix_lengths(run);
  for (const auto& [section, schedule] : recipe.schedules()) {
    for (const auto& [key, length] : schedule->lengths()) {
      length->unit = Length::Unit::none;
    }
  }
}

/// Reading the saved settings gives keys that are newer than they are their defaults.
void check_same_settings(const Value& saved, const Plan& plan, std::int64_t schedule_steps,
                         const RunFolder& folder) {
  RunConfig before = migrate_settings(saved);
  RunConfig now = plan.config;
  for (RunConfig* run : {&before, &now}) {
    count_in_steps(run->recipe, {schedule_steps, plan.first().steps_per_epoch()});
  }
  // A time limit may have left the refit out.
  before.train.refit = before.train.refit || (before.train.max_steps && now.train.refit);
  // Members may be added, as a higher time limit does under a preset.
  if (before.ensemble && now.ensemble &&
      now.ensemble->members.size() > before.ensemble->members.size()) {
    now.ensemble->members.resize(before.ensemble->members.size());
  }
  // A checkpoint's JSON does not keep the bytes of a path that is not UTF-8.
  const auto as_saved = [](const RunConfig& run) { return parse_json(to_json(to_value(run))); };
  const Value wanted = as_saved(now);
  const std::string changes =
      describe_changes(follow_moved_files(as_saved(before), wanted), wanted, may_change);
  if (!changes.empty()) {
    throw InputError(
        fmt::format("{}: cannot resume, since the settings differ:\n{}"
                    "only epochs, steps, time_limit, threads, workers, device, precision, "
                    "checkpoint, decision, "
                    "distill and expect may change, and members may be added; "
                    "undo the rest, or start anew with --overwrite or another --out",
                    folder.path().string(), changes));
  }
}

void check_same_rows(const Checkpoint& checkpoint, const NetworkJob& plan,
                     const RunFolder& folder) {
  if (const std::string now = fingerprint_of(*plan.data->table); now != checkpoint.fingerprint) {
    throw InputError(
        fmt::format("{}: cannot resume, since the data has changed: it was {}, and is now {}; "
                    "restore it, or start anew with --overwrite or another --out",
                    folder.path().string(), checkpoint.fingerprint, now));
  }
  if (checkpoint.progress.step > plan.total_steps()) {
    const std::int64_t step = checkpoint.progress.step;
    const std::optional<std::int64_t>& steps = plan.config.train.steps;
    throw InputError(
        fmt::format("{0}: this run is already past {1} {2}; raise train.{1}s to at least {3}",
                    folder.path().string(), steps ? "step" : "epoch", steps.value_or(plan.epochs()),
                    steps ? step : (step - 1) / plan.steps_per_epoch() + 1));
  }
}

struct SavedCheckpoint {
  std::string bytes;
  Checkpoint checkpoint;
};

std::optional<SavedCheckpoint> newest_whole_checkpoint(const std::filesystem::path& folder,
                                                       Log& log) {
  for (const std::filesystem::path& path : checkpoints_in(folder)) {
    // A file that cannot be read may well be whole, so that is no reason to go back.
    std::string bytes = read_file(path);
    TensorFile file;
    std::string fault = path.string() + ": it has no checksum";
    try {
      file = parse_safetensors(bytes, path.string());
    } catch (const InputError& error) {
      fault = error.what();
    }
    if (file.checksummed) {
      return SavedCheckpoint{std::move(bytes), checkpoint_from(file, path.string())};
    }
    log.warn("passing over a damaged checkpoint: " + fault);
  }
  return std::nullopt;
}

/// A summary or model that cannot be read is written again from the checkpoint.
std::optional<Summary> completed_summary(const RunFolder& folder) {
  try {
    Summary summary = summary_from_value(parse_json(read_file(folder / "summary.json")));
    load_model(folder.path());
    return summary.status == Status::completed ? std::optional(summary) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Value saved_config(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "config.yaml";
  try {
    Problems ignored;
    Value saved = parse_yaml(read_file(file), std::make_shared<Source>(), ignored);
    if (saved.find("expect") == nullptr) {
      throw InputError("its end is missing");
    }
    migrate_settings(saved);
    return saved;
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}: this run's saved settings are damaged: {}. Restore the file, or start "
                    "anew with --overwrite or another --out",
                    file.string(), error.what()));
  }
}

/// A run that was cut short goes on if it is given more time.
bool is_finished(const Summary& summary, const TrainOptions& train, const RunFolder& folder) {
  if (!summary.was_cut_short) {
    return summary.stopped_early || summary.steps == train.steps ||
           (summary.epochs == train.epochs &&
            !migrate_settings(saved_config(folder.path())).train.steps);
  }
  const Value saved = parse_json(read_file(folder / "summary.json"));
  const Value& limit = saved.at("time_limit");
  return train.time_limit && !limit.is_null() && *train.time_limit <= limit.number();
}

/// Of what may change, a decision, a student and the members' own epochs do not show in a summary.
bool asks_the_same(const RunConfig& now, const RunFolder& folder) {
  const RunConfig before = migrate_settings(saved_config(folder.path()));
  return to_value(before.decision) == to_value(now.decision) &&
         to_value(before.distill) == to_value(now.distill) &&
         to_value(before.ensemble) == to_value(now.ensemble);
}

void check_can_start(const Plan& plan) {
  if (!plan.initial.fault.empty()) {
    throw InputError(
        "there is no checkpoint to go on from, and model.init_from cannot start the run again: " +
        plan.initial.fault);
  }
}

void check_members_can_resume(const Plan& plan, const RunFolder& folder, Log& log) {
  for (const PlannedNetwork& network : plan.networks) {
    const std::filesystem::path path = folder / network.folder;
    if (std::filesystem::exists(path / "config.yaml")) {
      check_resumption(plan.alone(network), RunFolder(path, Existing::resume, {}), log);
    }
  }
}

}  // namespace

Value stored_settings(const std::filesystem::path& folder) {
  MemoryLog said_later;
  if (const std::optional<SavedCheckpoint> saved = newest_whole_checkpoint(folder, said_later)) {
    return saved->checkpoint.config;
  }
  return is_saved_config(folder / "config.yaml") ? saved_config(folder) : Value();
}

Resumption check_resumption(const Plan& plan, const RunFolder& folder, Log& log) {
  const NetworkJob& first = plan.first();
  Resumption found{.first_length = plan.config.train.length()};
  const std::optional<Summary> summary = completed_summary(folder);
  const std::optional<SavedCheckpoint> saved = newest_whole_checkpoint(folder.path(), log);
  if (saved) {
    check_same_settings(saved->checkpoint.config, plan, saved->checkpoint.schedule_steps, folder);
    check_same_rows(saved->checkpoint, first, folder);
    const std::int64_t steps = saved->checkpoint.schedule_steps;
    found.first_length = steps % first.steps_per_epoch() == 0 && !plan.config.train.steps
                             ? Epochs(steps / first.steps_per_epoch())
                             : Epochs(static_cast<double>(steps), Length::Unit::steps);
  } else if (summary || !folder.checkpoints().empty() || folder.holds_members()) {
    check_same_settings(saved_config(folder.path()), plan, first.total_steps(), folder);
  }
  if (folder.holds_members()) {
    const TrainOptions train = migrate_settings(saved_config(folder.path())).train;
    found.first_length = train.schedule_epochs.value_or(train.length());
    check_members_can_resume(plan, folder, log);
  }
  if (summary && is_finished(*summary, plan.config.train, folder) &&
      asks_the_same(plan.config, folder)) {
    found.finished = summary;
  } else if (summary && !saved && !folder.holds_members()) {
    throw InputError(
        fmt::format("{}: this run is complete and has no checkpoint to go on from; start a "
                    "new one from its model with model.init_from",
                    folder.path().string()));
  } else if (!saved && !folder.holds_members()) {
    check_can_start(plan);
  }
  return found;
}

std::string newest_checkpoint(const Plan& plan, const RunFolder& folder) {
  MemoryLog said_before;
  std::optional<SavedCheckpoint> saved = newest_whole_checkpoint(folder.path(), said_before);
  if (!saved) {
    return {};
  }
  try {
    check_same_settings(saved->checkpoint.config, plan, saved->checkpoint.schedule_steps, folder);
    check_same_rows(saved->checkpoint, plan.first(), folder);
  } catch (const InputError&) {
    // Only a refit gets here, whose settings follow from the run before it. It starts anew.
    return {};
  }
  return std::move(saved->bytes);
}

void share_checkpoint(const FitView& fit, std::string bytes, Cluster& cluster) {
  bytes = cluster.broadcast(std::move(bytes), 0);
  if (bytes.empty()) {
    check_can_start(fit.plan);
    return;
  }
  const std::string name = "the checkpoint";
  const Checkpoint checkpoint = checkpoint_from(parse_safetensors(bytes, name), name);
  fit.trainer->restore(checkpoint.progress, checkpoint.tensors);
}

}  // namespace descent

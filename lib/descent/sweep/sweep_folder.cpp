#include "descent/sweep/sweep_folder.hpp"

#include <fmt/format.h>

#include "descent/config/difference.hpp"
#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/formats/json.hpp"
#include "descent/run/migration.hpp"
#include "descent/run/moved_files.hpp"
#include "descent/run/run_record.hpp"

namespace descent {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view settings_heading = "# This sweep's settings, saved by trainer.\n";
const std::vector<std::string> sweep_file_names{"summary.json", "trials.csv",  "best.yaml",
                                                "report.html",  "repeats.csv", "kept-trials.json",
                                                "sweep.yaml"};

std::vector<fs::path> trial_folders(const fs::path& sweep) {
  return entries_matching(sweep / "trials", {"[0-9][0-9][0-9][0-9]*"});
}

std::vector<fs::path> files_of_sweep(const fs::path& sweep) {
  std::vector<fs::path> files = entries_matching(sweep, sweep_file_names);
  for (const fs::path& trial : trial_folders(sweep)) {
    std::vector<fs::path> runs = entries_matching(trial, {"repeat-[0-9]*"});
    runs.push_back(trial);
    for (const fs::path& run : runs) {
      std::ranges::copy(all_files_of_run(run), std::back_inserter(files));
    }
  }
  return files;
}

}  // namespace

void SweepFolder::claim(const Value& settings, const std::string& fingerprint, int format,
                        Existing existing, Shard shard, const std::vector<fs::path>& inputs) {
  const bool is_shared = shard.count > 1;
  lock_.emplace(lock_folder(
      is_shared ? path_ / fmt::format(".shard-{}-of-{}", shard.index % shard.count, shard.count)
                : path_));
  const fs::path file = path_ / "sweep.yaml";
  // In this order, a shard that starts beside this one cannot have its file taken for a stranger's.
  const std::vector<fs::path> others = entries_matching(path_, sweep_file_names);
  const bool holds_sweep = fs::exists(file) && read_file(file).starts_with(settings_heading);
  if (!holds_sweep && !others.empty()) {
    throw InputError(fmt::format(
        "{}: no sweep wrote this file, and this one would replace it; choose another --out",
        others.front().string()));
  }
  if (holds_sweep && existing == Existing::refuse && (!is_shared || holds_trials_of(shard))) {
    throw InputError(
        fmt::format("{}: this folder already holds a sweep; add --resume to continue it or "
                    "--overwrite to replace it, or choose another --out",
                    path_.string()));
  }
  for (const fs::path& own : holds_sweep ? files_of_sweep(path_) : std::vector<fs::path>()) {
    refuse_to_replace(own, inputs);
  }
  const std::string heading = fmt::format("{}# Its data: {}.\n", settings_heading, fingerprint);
  if (holds_sweep && existing == Existing::overwrite) {
    remove_sweep();
  } else if (holds_sweep) {
    const Growth growth = check_same_sweep(settings, format);
    if (!read_file(file).starts_with(heading)) {
      throw InputError(
          fmt::format("{}: the data has changed since this sweep began; restore it, or start anew "
                      "with --overwrite or another --out",
                      path_.string()));
    }
    grow(trials_to_keep(settings, format), growth);
  }
  write_file(file, heading + to_yaml(settings));
}

std::vector<Value> SweepFolder::kept_trials() const {
  const Value kept = read_json_if_present(path_ / "kept-trials.json");
  return kept.is_null() ? std::vector<Value>() : kept.items();
}

std::vector<Value> SweepFolder::trials_to_keep(const Value& settings, int format) const {
  if (!fs::exists(path_ / "sweep.yaml") ||
      !read_file(path_ / "sweep.yaml").starts_with(settings_heading)) {
    return {};
  }
  if (check_same_sweep(settings, format) == Growth::none) {
    return kept_trials();
  }
  const Value summary = read_json_if_present(path_ / "summary.json");
  if (summary.is_null() || read_saved_config(path_ / "sweep.yaml").at("sweep").at("trials") !=
                               summary.at("trials").items().size()) {
    throw InputError(fmt::format(
        "{0}: only a finished sweep can grow; finish it first with --config {1} --resume",
        path_.string(), (path_ / "sweep.yaml").string()));
  }
  std::vector<Value> kept;
  if (summary.at("parameters").items().size() !=
      settings.at("sweep").at("parameters").entries().size()) {
    throw InputError(
        fmt::format("{}: a sweep can grow by values, but not gain or lose a key; start anew with "
                    "--overwrite or another --out",
                    path_.string()));
  }
  for (const Value& trial : summary.at("trials").items()) {
    kept.push_back(trial.at("parameters"));
  }
  return kept;
}

void SweepFolder::check_same_rows(const DataOptions& data) const {
  const fs::path file = run_folder(1, 0) / "config.yaml";
  if (!fs::exists(file)) {
    return;
  }
  const DataOptions first = migrate_settings(read_saved_config(file)).data;
  if (first.split_by != data.split_by) {
    throw InputError(fmt::format(
        "{}: the new values change the inputs that all trials share, and with them the split; "
        "start anew with --overwrite or another --out. A sweep with its own data.split_by can grow "
        "by any columns",
        path_.string()));
  }
}

void SweepFolder::grow(const std::vector<Value>& kept, Growth growth) const {
  if (growth == Growth::none) {
    return;
  }
  write_file(path_ / "kept-trials.json", to_pretty_json(Value::list(kept)));
  // A trial without its result is taken up again, and its finished runs are only read.
  for (std::size_t trial = 1; growth == Growth::repeats && trial <= kept.size(); ++trial) {
    if (load_result(trial, std::nullopt).value_or(TrialResult()).is_sound()) {
      fs::remove(result_file(trial, std::nullopt));
    }
  }
}

SweepFolder::Growth SweepFolder::check_same_sweep(const Value& given, int format) const {
  Problems ignored;
  const auto [saved, settings] = comparable_sweep_settings(
      follow_moved_files(
          parse_yaml(read_file(path_ / "sweep.yaml"), std::make_shared<Source>(), ignored), given),
      given, format);
  const Value& before = saved.at("sweep");
  const Value& now = settings.at("sweep");
  const auto is_no_less = [&](const char* key) {
    return now.at(key).number() >= before.at(key).number();
  };
  // Without halving no trial depends on later ones, so there may be more of them.
  const bool may_grow =
      now.at("halving").is_null() && is_no_less("trials") && is_no_less("repeats");
  const Growth growth = now.at("repeats") != before.at("repeats")         ? Growth::repeats
                        : now.at("parameters") != before.at("parameters") ? Growth::values
                                                                          : Growth::none;
  // The first repeat is the same whatever varies.
  const bool has_no_repeats = before.at("repeats") == 1;
  const std::string changes = describe_changes(saved, settings, [&](std::string_view key) {
    return key == "train.threads" || key == "train.device" || key == "data.encoding" ||
           key.starts_with("checkpoint") || key.starts_with("expect") ||
           (has_no_repeats && key == "sweep.vary") ||
           (may_grow && (key == "sweep.trials" || key == "sweep.repeats" ||
                         key.starts_with("sweep.parameters")));
  });
  if (!changes.empty()) {
    throw InputError(
        fmt::format("{}: the sweep in this folder has other settings:\n{}undo that, or start anew "
                    "with --overwrite or another --out",
                    path_.string(), changes));
  }
  return growth;
}

bool SweepFolder::holds_trials_of(Shard shard) const {
  return std::ranges::any_of(trial_folders(path_), [&](const fs::path& folder) {
    return shard.takes(std::stoul(folder.filename().string()));
  });
}

void SweepFolder::remove_sweep() const {
  for (const fs::path& trial : trial_folders(path_)) {
    for (const fs::path& result : entries_matching(trial, {"result*.json"})) {
      fs::remove(result);
    }
    for (const fs::path& repeat : entries_matching(trial, {"repeat-[0-9]*"})) {
      remove_run(repeat);
    }
    remove_run(trial);
  }
  for (const std::string& name : sweep_file_names) {
    fs::remove(path_ / name);
  }
}

fs::path SweepFolder::trial_folder(std::size_t trial) { return fmt::format("trials/{:04}", trial); }

fs::path SweepFolder::run_folder(std::size_t trial, std::int64_t repeat) const {
  const fs::path folder = path_ / trial_folder(trial);
  return repeat == 0 ? folder : folder / fmt::format("repeat-{}", repeat + 1);
}

fs::path SweepFolder::result_file(std::size_t trial, std::optional<std::int64_t> epochs) const {
  return path_ / trial_folder(trial) /
         (epochs ? fmt::format("result-at-{}.json", *epochs) : "result.json");
}

void SweepFolder::save_result(std::size_t trial, std::optional<std::int64_t> epochs,
                              const TrialResult& result) const {
  fs::create_directories(path_ / trial_folder(trial));
  write_file(result_file(trial, epochs), to_pretty_json(result.to_value()), Sync::no);
}

std::optional<TrialResult> SweepFolder::load_result(std::size_t trial,
                                                    std::optional<std::int64_t> epochs) const {
  try {
    return TrialResult::from_value(parse_json(read_file(result_file(trial, epochs))));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace descent

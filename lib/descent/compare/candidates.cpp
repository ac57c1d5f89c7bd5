#include "descent/compare/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "descent/config/difference.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/run/migration.hpp"
#include "descent/run/run_folder.hpp"
#include "descent/run/run_record.hpp"
#include "descent/settings/config.hpp"
#include "descent/settings/stored_config.hpp"

namespace descent {
namespace {

namespace fs = std::filesystem;

Value settings_of(const SavedRun& run) {
  static const std::vector<std::string> left_out{"seed",       "data.*_seed",      "data.cache",
                                                 "train.fold", "train.threads",    "checkpoint*",
                                                 "expect*",    "began_with_format"};
  // An earlier release saved other keys.
  const bool is_earlier = format_of_stored(run.config) < current_format;
  Value settings = flatten(is_earlier ? to_value(migrate_settings(run.config)) : run.config);
  std::erase_if(settings.entries(), [](const Value::Entry& entry) {
    return std::ranges::any_of(left_out,
                               [&](const auto& glob) { return glob_matches(glob, entry.key); });
  });
  // A time limit is saved as the steps that it allowed, which differ from run to run.
  if (const Value* limit = run.summary.find("time_limit"); limit != nullptr && !limit->is_null()) {
    settings.set("train.time_limit", *limit);
    settings.erase("train.max_steps");
  }
  return settings;
}

std::vector<fs::path> begun_trials(const fs::path& sweep) {
  std::vector<fs::path> trials = entries_matching(sweep / "trials", {"[0-9]*"});
  std::erase_if(trials, [](const fs::path& trial) { return !exists(trial / "config.yaml"); });
  std::ranges::sort(trials);
  return trials;
}

}  // namespace

bool SavedRun::has_status(std::string_view status) const {
  return summary.find("status") != nullptr && summary.at("status").text() == status;
}

std::string SavedRun::held_out_rows() const {
  const Value* hash = summary.find("judged_rows");
  // Folds are judged on all rows, whichever way those are shared out. Version 1 had no hash.
  std::vector<std::string> keys{"folds", "split_seed", "validation_seed"};
  if (hash == nullptr) {
    keys.insert(keys.end(),
                {"train", "validation", "test", "target", "split", "group", "time", "fold"});
  } else if (summary.find("folds") == nullptr) {
    keys.clear();
  }
  Value facts = Value::list({hash != nullptr ? *hash : Value()});
  for (const std::string& key : keys) {
    const Value* setting = setting_in(config, key.starts_with("fold") ? "train" : "data", key);
    facts.push_back(setting != nullptr ? *setting : Value());
  }
  return to_json(facts);
}

std::vector<fs::path> repeat_folders(const fs::path& folder) {
  std::vector<fs::path> folders;
  for (fs::path next = folder; exists(next / "config.yaml");
       next = folder / fmt::format("repeat-{}", folders.size() + 1)) {
    folders.push_back(next);
  }
  return folders;
}

Candidate read_candidate(const fs::path& folder) {
  Candidate candidate;
  for (const fs::path& run : repeat_folders(folder)) {
    candidate.runs.push_back(
        {run, read_saved_config(run / "config.yaml"), read_json_if_present(run / "summary.json")});
  }
  if (candidate.runs.empty()) {
    throw InputError(fmt::format(
        "{}: this holds no run and no sweep; name a folder that training wrote", folder.string()));
  }
  candidate.settings = settings_of(candidate.runs.front());
  return candidate;
}

std::vector<Candidate> read_candidates(const std::vector<fs::path>& folders) {
  std::vector<Candidate> candidates;
  std::map<std::string, std::size_t> places;
  for (const fs::path& given : folders) {
    for (const fs::path& folder : exists(given / "sweep.yaml") && !exists(given / "config.yaml")
                                      ? begun_trials(given)
                                      : std::vector{given}) {
      Candidate candidate = read_candidate(folder);
      const auto [place, is_new] =
          places.try_emplace(to_json(candidate.settings), candidates.size());
      if (is_new) {
        candidates.push_back(std::move(candidate));
      } else {
        std::ranges::move(candidate.runs, std::back_inserter(candidates[place->second].runs));
      }
    }
  }
  if (candidates.empty()) {
    throw InputError("there is nothing to compare, since no trial has begun");
  }
  return candidates;
}

}  // namespace descent

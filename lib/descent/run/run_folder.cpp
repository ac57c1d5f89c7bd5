#include "descent/run/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <functional>
#include <iterator>

#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/io/table_source.hpp"
#include "descent/model/model_file.hpp"

namespace descent {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view config_heading = "# Every setting of this run, resolved by trainer.\n";
constexpr const char* checkpoint_glob = "step-[0-9]*.safetensors";
constexpr const char* temporary_suffix = ".tmp-*";
const std::vector<std::string> run_file_globs{"config.yaml",
                                              "metrics.csv",
                                              "summary.json",
                                              "model.safetensors",
                                              "loss.svg",
                                              "train.log",
                                              "report.html",
                                              "diagnostics.json",
                                              "events.out.tfevents.*",
                                              std::string(out_of_fold_file_name),
                                              std::string(initial_model_file_name)};

std::vector<fs::path> files_of_run(const fs::path& folder, const std::string& suffix = {}) {
  std::vector<fs::path> files = entries_matching(folder, run_file_globs, suffix);
  const auto checkpoints = entries_matching(folder / "checkpoints", {checkpoint_glob}, suffix);
  files.insert(files.end(), checkpoints.begin(), checkpoints.end());
  return files;
}

bool has_saved_config(const fs::path& folder) { return is_saved_config(folder / "config.yaml"); }

/// The folders that may hold numbered run folders, each after those inside it.
std::vector<fs::path> parents_of_parts(const fs::path& folder) {
  std::vector<fs::path> parents;
  for (const fs::path& member : entries_matching(folder / "members", {"[1-9]*"})) {
    parents.push_back(member / "folds");
  }
  parents.insert(parents.end(), {folder / "folds", folder / "members", folder / "refits"});
  return parents;
}

/// The run folders inside a run's.
std::vector<fs::path> parts_of(const fs::path& folder) {
  std::vector<fs::path> parts;
  for (const fs::path& parent : parents_of_parts(folder)) {
    std::ranges::copy(entries_matching(parent, {"[1-9]*"}), std::back_inserter(parts));
  }
  std::erase_if(parts, [](const fs::path& part) {
    return part.filename().string().find_first_not_of("0123456789") != std::string::npos;
  });
  parts.push_back(folder / "refit");
  std::erase_if(parts, std::not_fn(has_saved_config));
  return parts;
}

/// The config stays, so that a kill leaves the folder marked as a run's.
void remove_all_but_config(const fs::path& folder) {
  // Without its summary, what a kill leaves does not pass for a finished run.
  fs::remove(folder / "summary.json");
  for (const fs::path& part : parts_of(folder)) {
    remove_run(part);
  }
  for (const std::string suffix : {"", temporary_suffix}) {
    for (const fs::path& file : files_of_run(folder, suffix)) {
      if (file.filename() != "config.yaml") {
        fs::remove(file);
      }
    }
  }
  std::error_code holds_other_files;
  for (const fs::path& parent : parents_of_parts(folder)) {
    fs::remove(parent, holds_other_files);
    if (parent.parent_path() != folder) {
      fs::remove(parent.parent_path(), holds_other_files);
    }
  }
  fs::remove(folder / "checkpoints", holds_other_files);
}

}  // namespace

std::vector<fs::path> entries_matching(const fs::path& folder,
                                       const std::vector<std::string>& globs,
                                       const std::string& suffix) {
  std::vector<fs::path> found;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, no_folder)) {
    const std::string name = entry.path().filename().string();
    if (std::ranges::any_of(globs,
                            [&](const auto& glob) { return glob_matches(glob + suffix, name); })) {
      found.push_back(entry.path());
    }
  }
  std::ranges::sort(found);
  return found;
}

bool is_saved_config(const fs::path& file) {
  return fs::is_regular_file(file) && read_file(file).starts_with(config_heading);
}

std::vector<fs::path> all_files_of_run(const fs::path& folder) {
  std::vector<fs::path> files = files_of_run(folder);
  for (const fs::path& part : parts_of(folder)) {
    std::ranges::copy(all_files_of_run(part), std::back_inserter(files));
  }
  return files;
}

std::vector<fs::path> input_files(const RunConfig& config) {
  const DataOptions& data = config.data;
  std::vector<fs::path> files;
  for (const auto* names : {&data.train, &data.validation.files, &data.test.files,
                            &data.labels.train, &data.labels.validation, &data.labels.test}) {
    for (const fs::path& name : *names) {
      try {
        std::ranges::copy(expand_globs({name}), std::back_inserter(files));
      } catch (const InputError&) {
        continue;  // The files of an old run may be gone.
      }
    }
  }
  if (config.model.init_from) {
    files.push_back(model_path(*config.model.init_from));
  }
  return files;
}

void remove_run(const fs::path& folder) {
  {
    const FileLock not_in_use = lock_folder(folder);
    remove_all_but_config(folder);
    fs::remove(folder / "config.yaml");
  }
  std::error_code holds_other_files;
  fs::remove(folder, holds_other_files);
}

RunFolder::RunFolder(const fs::path& path, Existing existing, const std::vector<fs::path>& inputs)
    : path_(path), lock_(lock_folder(path)) {
  const fs::path config = path_ / "config.yaml";
  const std::vector<fs::path> present = all_files_of_run(path_);
  const bool has_config = fs::exists(config);
  if (has_config ? !has_saved_config(path_) : !present.empty() && checkpoints().empty()) {
    throw InputError(
        fmt::format("{}: no run wrote this file, and this one would replace it; rename it, or "
                    "choose another --out",
                    (has_config ? config : present.front()).string()));
  }
  for (const fs::path& file : present) {
    refuse_to_replace(file, inputs);
  }
  if (!present.empty() && existing == Existing::refuse) {
    throw InputError(
        fmt::format("{}: this folder already holds a run ({}); add --resume to continue it or "
                    "--overwrite to replace it, or choose another --out",
                    path_.string(), present.front().filename().string()));
  }
  if (existing == Existing::overwrite) {
    remove_all_but_config(path_);
  }
  for (const fs::path& left_by_a_kill : files_of_run(path_, temporary_suffix)) {
    fs::remove(left_by_a_kill);
  }
}

void RunFolder::save_config(const Value& config, Sync sync) const {
  write_file(path_ / "config.yaml", std::string(config_heading) + to_yaml(config), sync);
}

void RunFolder::save_summary(const Value& summary, Sync sync) const {
  write_file(path_ / "summary.json", to_pretty_json(summary), sync);
}

fs::path RunFolder::checkpoint_path(std::int64_t step) const {
  return path_ / "checkpoints" / fmt::format("step-{:012}.safetensors", step);
}

std::vector<fs::path> checkpoints_in(const fs::path& folder) {
  std::vector<fs::path> files = entries_matching(folder / "checkpoints", {checkpoint_glob});
  std::ranges::reverse(files);
  return files;
}

bool RunFolder::holds_members() const {
  return std::ranges::any_of(parts_of(path_),
                             [](const fs::path& part) { return part.filename() != "refit"; });
}

fs::path new_run_folder(const fs::path& config_file) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 32> stamp{};
  const std::size_t length = std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", &local);
  const std::string name =
      fmt::format("{}-{}", std::string_view(stamp.data(), length), config_file.stem().string());

  fs::path folder = fs::path("runs") / name;
  std::error_code error;
  for (int number = 2; !fs::create_directories(folder, error); ++number) {
    if (error) {
      throw SystemError(fmt::format("{}: cannot make this folder: {}; name another with --out",
                                    folder.string(), error.message()));
    }
    folder = fs::path("runs") / fmt::format("{}-{}", name, number);
  }
  return folder;
}

}  // namespace descent

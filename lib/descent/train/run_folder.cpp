#include "descent/train/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <iterator>

#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"

namespace descent {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view config_heading = "# Every setting of this run, resolved by trainer.\n";
constexpr const char* checkpoint_glob = "step-[0-9]*.safetensors";
constexpr const char* temporary_suffix = ".tmp-[0-9]*";
const std::vector<std::string> run_file_globs{"config.yaml",
                                              "metrics.csv",
                                              "summary.json",
                                              "model.safetensors",
                                              "loss.svg",
                                              "train.log",
                                              "report.html",
                                              "diagnostics.json",
                                              "events.out.tfevents.*",
                                              std::string(out_of_fold_file_name)};

std::vector<fs::path> files_of_run(const fs::path& folder, const std::string& suffix = {}) {
  std::vector<fs::path> files = entries_matching(folder, run_file_globs, suffix);
  const auto checkpoints = entries_matching(folder / "checkpoints", {checkpoint_glob}, suffix);
  files.insert(files.end(), checkpoints.begin(), checkpoints.end());
  return files;
}

bool has_saved_config(const fs::path& folder) {
  const fs::path config = folder / "config.yaml";
  return fs::exists(config) && read_file(config).starts_with(config_heading);
}

std::vector<fs::path> fold_runs_of(const fs::path& folder) {
  std::vector<fs::path> folds = entries_matching(folder / "folds", {"[1-9]*"});
  std::erase_if(folds, [](const fs::path& fold) {
    return fold.filename().string().find_first_not_of("0123456789") != std::string::npos ||
           !has_saved_config(fold);
  });
  return folds;
}

/// The config stays, so that a kill leaves the folder marked as a run's.
void remove_all_but_config(const fs::path& folder) {
  // Without its summary, what a kill leaves does not pass for a finished run.
  fs::remove(folder / "summary.json");
  for (const fs::path& fold : fold_runs_of(folder)) {
    const FolderLock not_in_use(fold);
    remove_run(fold);
  }
  for (const std::string suffix : {"", temporary_suffix}) {
    for (const fs::path& file : files_of_run(folder, suffix)) {
      if (file.filename() != "config.yaml") {
        fs::remove(file);
      }
    }
  }
  std::error_code holds_other_files;
  fs::remove(folder / "folds", holds_other_files);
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

void remove_run(const fs::path& folder) {
  remove_all_but_config(folder);
  fs::remove(folder / "config.yaml");
  std::error_code holds_other_files;
  fs::remove(folder, holds_other_files);
}

RunFolder::RunFolder(const fs::path& path, Existing existing, const std::vector<fs::path>& inputs)
    : path_(path), lock_(path) {
  const fs::path config = path_ / "config.yaml";
  std::vector<fs::path> present = files_of_run(path_);
  const bool has_config = fs::exists(config);
  if (has_config ? !has_saved_config(path_) : !present.empty() && checkpoints().empty()) {
    throw InputError(
        fmt::format("{}: no run wrote this file, and this one would replace it; rename it, or "
                    "choose another --out",
                    (has_config ? config : present.front()).string()));
  }
  for (const fs::path& fold : fold_runs_of(path_)) {
    std::ranges::copy(files_of_run(fold), std::back_inserter(present));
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

std::vector<fs::path> RunFolder::checkpoints() const {
  std::vector<fs::path> files = entries_matching(path_ / "checkpoints", {checkpoint_glob});
  std::ranges::reverse(files);
  return files;
}

fs::path RunFolder::fold_path(std::size_t fold) const {
  return path_ / "folds" / std::to_string(fold + 1);
}

bool RunFolder::holds_folds() const { return !fold_runs_of(path_).empty(); }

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

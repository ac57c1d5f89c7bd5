#include "descent/train/run_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view config_heading = "# Every setting of this run, resolved by trainer.\n";
constexpr const char* checkpoint_glob = "step-[0-9]*.safetensors";
const std::vector<std::string> run_file_globs{
    "config.yaml", "metrics.csv", "summary.json",     "model.safetensors",    "loss.svg",
    "train.log",   "report.html", "diagnostics.json", "events.out.tfevents.*"};

std::vector<fs::path> files_of_run(const fs::path& folder, const std::string& suffix = {}) {
  std::vector<fs::path> files = entries_matching(folder, run_file_globs, suffix);
  const auto checkpoints = entries_matching(folder / "checkpoints", {checkpoint_glob}, suffix);
  files.insert(files.end(), checkpoints.begin(), checkpoints.end());
  return files;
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
  for (const fs::path& file : files_of_run(folder, "")) {
    fs::remove(file);
  }
  std::error_code holds_other_files;
  fs::remove(folder / "checkpoints", holds_other_files);
  fs::remove(folder, holds_other_files);
}

RunFolder::RunFolder(const fs::path& path, Existing existing, const std::vector<fs::path>& inputs)
    : path_(path), lock_(path) {
  const fs::path config = path_ / "config.yaml";
  const std::vector<fs::path> present = files_of_run(path_);
  const bool has_config = fs::exists(config);
  if (has_config ? !read_file(config).starts_with(config_heading)
                 : !present.empty() && checkpoints().empty()) {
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
    // The config stays until it is replaced, so that a kill leaves the folder marked as a run's.
    for (const fs::path& file : present) {
      if (file != config) {
        fs::remove(file);
      }
    }
  }
  for (const fs::path& left_by_a_kill : files_of_run(path_, ".tmp-[0-9]*")) {
    fs::remove(left_by_a_kill);
  }
  fs::create_directory(path_ / "checkpoints");
}

void RunFolder::save_config(const Value& config, Sync sync) const {
  write_file(path_ / "config.yaml", std::string(config_heading) + to_yaml(config), sync);
}

fs::path RunFolder::checkpoint_path(std::int64_t step) const {
  return path_ / "checkpoints" / fmt::format("step-{:012}.safetensors", step);
}

std::vector<fs::path> RunFolder::checkpoints() const {
  std::vector<fs::path> files = entries_matching(path_ / "checkpoints", {checkpoint_glob});
  std::ranges::reverse(files);
  return files;
}

fs::path new_run_folder(const fs::path& config_file) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 32> stamp{};
  const std::size_t length = std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", &local);
  const std::string name =
      fmt::format("{}-{}", std::string_view(stamp.data(), length), config_file.stem().string());

  fs::create_directories("runs");
  fs::path folder = fs::path("runs") / name;
  for (int number = 2; !fs::create_directory(folder); ++number) {
    folder = fs::path("runs") / fmt::format("{}-{}", name, number);
  }
  return folder;
}

}  // namespace descent

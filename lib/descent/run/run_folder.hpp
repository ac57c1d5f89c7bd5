#pragma once

#include <filesystem>
#include <vector>

#include "descent/formats/file_lock.hpp"
#include "descent/formats/files.hpp"
#include "descent/settings/config.hpp"

namespace descent {

inline constexpr std::string_view out_of_fold_file_name = "out_of_fold.csv";
/// A run's copy of the model of `model.init_from`, which decides how it reads, encodes and splits
/// its work.
inline constexpr std::string_view initial_model_file_name = "initial_model.safetensors";

/// A run's checkpoints, the newest first.
std::vector<std::filesystem::path> checkpoints_in(const std::filesystem::path& folder);

/// What to do with a folder that already holds a run.
enum class Existing : std::uint8_t { refuse, resume, overwrite };

/// The folder of one run, locked for as long as this lives.
class RunFolder {
 public:
  /// Makes the folder if need be. Throws InputError if another process has it, or if it holds a run
  /// that must not be touched. Overwriting removes only what a run wrote, and is refused if one
  /// of the run's `inputs` is among that.
  RunFolder(const std::filesystem::path& path, Existing existing,
            const std::vector<std::filesystem::path>& inputs);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// This comes first: it is what marks the folder as a run's.
  void save_config(const Value& config, Sync sync) const;
  /// This comes last: a folder that has a summary has everything else.
  void save_summary(const Value& summary, Sync sync) const;

  std::filesystem::path checkpoint_path(std::int64_t step) const;
  std::vector<std::filesystem::path> checkpoints() const { return checkpoints_in(path_); }

  bool holds_members() const;

 private:
  std::filesystem::path path_;
  FileLock lock_;
};

/// Whether it is a run's config.yaml, or a copy of one.
bool is_saved_config(const std::filesystem::path& file);

/// What a run wrote into the folder and those inside it.
std::vector<std::filesystem::path> all_files_of_run(const std::filesystem::path& folder);

/// The files that a run reads, with globs expanded.
std::vector<std::filesystem::path> input_files(const RunConfig& config);

/// Removes what a run wrote, and the folder too if that was all.
void remove_run(const std::filesystem::path& folder);

/// The entries of a folder whose names match one of the globs followed by `suffix`, sorted.
std::vector<std::filesystem::path> entries_matching(const std::filesystem::path& folder,
                                                    const std::vector<std::string>& globs,
                                                    const std::string& suffix = {});

/// Makes a folder of its own under `runs/`, named by the time and the config.
std::filesystem::path new_run_folder(const std::filesystem::path& config_file);

}  // namespace descent

#pragma once

#include <optional>

#include "descent/run/run_folder.hpp"
#include "descent/sweep/trial.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// One of several jobs that share a sweep. It takes the trials whose number leaves the same
/// remainder as its index, so indices may count from 0 or from 1.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  bool takes(std::size_t trial) const { return trial % count == index % count; }
};

/// Where a sweep's files lie. Each stage of each trial leaves its result in a file of its own, so
/// jobs and ranks need not talk to share a folder, and a resumed sweep replays its decisions from
/// them.
class SweepFolder {
 public:
  explicit SweepFolder(std::filesystem::path path) : path_(std::move(path)) {}

  /// Locks the folder, or a shard's part of it, and saves `settings`. Throws InputError if it holds
  /// a sweep that must not be touched, one that wrote any of the `inputs`, or one with other
  /// settings or data.
  void claim(const Value& settings, const std::string& fingerprint, int format, Existing existing,
             Shard shard, const std::vector<std::filesystem::path>& inputs);

  /// The settings of the trials that the sweep had when it last grew; none if it never did.
  std::vector<Value> kept_trials() const;
  /// The same, for the sweep that would go on with these settings. Throws InputError if that must
  /// not replace the one in the folder. Writes nothing.
  std::vector<Value> trials_to_keep(const Value& settings, int format) const;

  /// What places a row in the split may follow from the swept values. Throws InputError if the
  /// first trial had it otherwise.
  void check_same_rows(const DataOptions& data) const;

  const std::filesystem::path& path() const { return path_; }
  /// Relative to the sweep's folder.
  static std::filesystem::path trial_folder(std::size_t trial);
  /// The first repeat's is the trial's own folder.
  std::filesystem::path run_folder(std::size_t trial, std::int64_t repeat) const;

  /// `epochs` is the rung's budget; without one, the trial ran to its end.
  void save_result(std::size_t trial, std::optional<std::int64_t> epochs,
                   const TrialResult& result) const;
  std::optional<TrialResult> load_result(std::size_t trial,
                                         std::optional<std::int64_t> epochs) const;

 private:
  std::filesystem::path result_file(std::size_t trial, std::optional<std::int64_t> epochs) const;
  enum class Growth : std::uint8_t { none, values, repeats };

  Growth check_same_sweep(const Value& given, int format) const;
  void grow(const std::vector<Value>& kept, Growth growth) const;
  bool holds_trials_of(Shard shard) const;
  void remove_sweep() const;

  std::filesystem::path path_;
  std::optional<FileLock> lock_;
};

}  // namespace descent

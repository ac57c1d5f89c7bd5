#pragma once

#include <filesystem>
#include <vector>

#include "descent/core/value.hpp"
#include "descent/train/progress.hpp"

namespace descent {

inline constexpr std::string_view page_file_name = "report.html";
inline constexpr std::string_view diagnostics_file_name = "diagnostics.json";

/// The columns of metrics.csv. An empty cell is NaN.
struct Curves {
  std::vector<std::string> names;
  std::vector<std::vector<double>> columns;

  /// Empty for a folder without the file. A last line that is still being written is left out.
  static Curves read(const std::filesystem::path& folder);

  static Curves of(const std::vector<EpochRow>& history);
  /// Over runs of the same settings, the mean and the standard deviation in each epoch. A run that
  /// has stopped early goes on counting with its last row.
  static std::pair<Curves, Curves> read_repeats(const std::vector<std::filesystem::path>& folders);
  /// Empty if there is no such column, or no number in it.
  std::vector<double> operator[](std::string_view name) const;
  /// The names of the validation metrics that are worth a chart, other than the loss.
  std::vector<std::string> scores() const;
};

/// All that pages show of a run.
struct RunRecord {
  std::string name;
  std::filesystem::path folder{};
  Value config;
  Curves curves;
  /// Null while the run is under way, or after a kill.
  Value summary;
  /// May be null, and has only the steps and the tensors until the run ends.
  Value diagnostics;

  /// Throws InputError for a folder that holds no run, or a damaged file.
  static RunRecord read(const std::filesystem::path& folder);

  std::string status() const;
  /// 0 if there is none.
  std::int64_t best_epoch() const;
};

Value read_saved_config(const std::filesystem::path& file);

/// Null if there is no such file. An InputError names the file.
Value read_json_if_present(const std::filesystem::path& file);

/// Pages are passed on, and a path may name its owner. This cuts each absolute path in the texts of
/// a tree down to its file's name, and for a run's model its folder's too.
Value without_folders(Value tree);

/// The folder's own name, also for `.` or a path that ends in a slash.
std::string folder_title(const std::filesystem::path& folder);

}  // namespace descent

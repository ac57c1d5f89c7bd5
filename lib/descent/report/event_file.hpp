#pragma once

#include <chrono>

#include "descent/formats/growing_file.hpp"
#include "descent/train/progress.hpp"

namespace descent {

/// The rows of metrics.csv as TensorBoard scalars, by step.
class EventFile {
 public:
  /// Replaces the folder's event files by one that holds the history, so that curves neither
  /// double back nor lose rows after a resume.
  EventFile(const std::filesystem::path& folder, const std::vector<EpochRow>& history);

  /// Epochs that follow each other within a second are written together.
  void append(const EpochRow& row);
  void flush();

 private:
  GrowingFile file_;
  std::string pending_;
  std::chrono::steady_clock::time_point flushed_at_ = std::chrono::steady_clock::now();
};

}  // namespace descent

#pragma once

#include "descent/fit/plan.hpp"
#include "descent/formats/growing_file.hpp"
#include "descent/train/progress.hpp"

namespace descent {

/// metrics.csv.
class MetricsFile {
 public:
  /// Starts anew with the rows so far, so that after a resume none is doubled or lost.
  MetricsFile(const std::filesystem::path& path, const Plan& plan,
              const std::vector<EpochRow>& history);

  void append(const EpochRow& row) { file_.append(line_of(row)); }

 private:
  std::string line_of(const EpochRow& row) const;
  std::string text_of(const std::vector<EpochRow>& history) const;

  std::vector<std::string> metrics_;
  GrowingFile file_;
};

}  // namespace descent

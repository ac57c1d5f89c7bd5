#pragma once

#include <filesystem>
#include <memory>

#include "descent/core/log.hpp"
#include "descent/fit/summary.hpp"
#include "descent/train/progress.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace descent {

/// train.log: each message is appended with its time.
class RunLog final : public Log {
 public:
  /// `earlier` is what was said before there was a file.
  RunLog(const std::filesystem::path& path, const MemoryLog& earlier);

  void info(const std::string& message) override;
  void warn(const std::string& message) override;
  void record(const EpochRow& row);
  void record(const Summary& summary);

 private:
  std::shared_ptr<spdlog::logger> file_;
};

}  // namespace descent

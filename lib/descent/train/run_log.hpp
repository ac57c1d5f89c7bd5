#pragma once

#include <filesystem>
#include <memory>

#include "descent/core/log.hpp"
#include "descent/train/progress.hpp"
#include "descent/train/summary.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace descent {

/// train.log: each message is appended with its time, and passed on.
class RunLog final : public Log {
 public:
  /// `earlier` is what was said before there was a file, and has already been passed on.
  RunLog(const std::filesystem::path& path, const MemoryLog& earlier, Log& next);

  void info(const std::string& message) override;
  void warn(const std::string& message) override;
  /// For the file alone.
  void record(const EpochRow& row);
  void record(const Summary& summary);

 private:
  std::shared_ptr<spdlog::logger> file_;
  Log& next_;
};

}  // namespace descent

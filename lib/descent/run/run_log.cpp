#include "descent/run/run_log.hpp"

#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>

#include "descent/core/error.hpp"

namespace descent {
namespace {

std::shared_ptr<spdlog::logger> open_logger(const std::filesystem::path& path) {
  try {
    auto sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path.string());
    auto logger = std::make_shared<spdlog::logger>("run", std::move(sink));
    logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
    logger->flush_on(spdlog::level::info);
    // A full disk is reported by the next file that matters.
    logger->set_error_handler([](const std::string&) {});
    return logger;
  } catch (const spdlog::spdlog_ex& error) {
    throw SystemError(error.what());
  }
}

}  // namespace

RunLog::RunLog(const std::filesystem::path& path, const MemoryLog& earlier)
    : file_(open_logger(path)) {
  for (const MemoryLog::Line& line : earlier.lines()) {
    file_->log(line.warning ? spdlog::level::warn : spdlog::level::info, line.message);
  }
}

void RunLog::info(const std::string& message) { file_->info(message); }

void RunLog::warn(const std::string& message) { file_->warn(message); }

void RunLog::record(const EpochRow& row) {
  file_->info(fmt::format("epoch {}: {}", row.epoch, format_metrics(row.metrics)));
}

void RunLog::record(const Summary& summary) {
  file_->info(
      fmt::format("{}: {}", name_of(summary.status),
                  summary.message.empty() ? format_metrics(summary.metrics) : summary.message));
}

}  // namespace descent

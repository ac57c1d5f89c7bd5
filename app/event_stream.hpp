#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <string>

#include "descent/core/value.hpp"
#include "descent/fit/observer.hpp"

namespace trainer {

/// What `--events` writes: a line of JSON for each event, at once. Safe from any thread.
class EventStream final : public descent::Log {
 public:
  /// Writes nothing without a path. `-` is standard output.
  EventStream(const std::string& path, bool appends);

  /// `details` is a map.
  void write(const std::string& event, const descent::Value& details);
  void info(const std::string&) override {}
  void warn(const std::string& message) override;
  /// The last event. Only the first call counts.
  void end(const descent::Value& summary);

  /// Writes each epoch of a fit, after the entries of `source`.
  std::unique_ptr<descent::Observer> observe(descent::Value source = descent::Value::map());

 private:
  std::string path_;
  std::ofstream file_;
  std::mutex mutex_;
  bool has_ended_ = false;
};

}  // namespace trainer

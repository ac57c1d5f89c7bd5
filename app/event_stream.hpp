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

  /// An earlier file is replaced only now, so that a command which is refused leaves it its events.
  /// Until then, events are held back.
  void start(const descent::Value& details);
  /// `details` is a map.
  void write(const std::string& event, const descent::Value& details);
  void info(const std::string&) override {}
  void warn(const std::string& message) override;
  /// The last event. Only the first call counts.
  void end(const descent::Value& summary);

  /// Writes the start of a run, once it has its folder, and each epoch.
  std::unique_ptr<descent::Observer> observe_run(descent::Value start);
  /// Writes each epoch of a sweep's run, after the entries of `source`.
  std::unique_ptr<descent::Observer> observe_repeat(descent::Value source);

 private:
  void open(bool appends);

  std::string path_;
  bool appends_;
  std::string held_back_;
  std::ofstream file_;
  std::mutex mutex_;
  bool has_ended_ = false;
};

}  // namespace trainer

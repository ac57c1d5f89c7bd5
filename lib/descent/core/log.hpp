#pragma once

#include <string>
#include <vector>

namespace descent {

/// Where the library tells of its guesses and doubts. The library itself prints nothing.
class Log {
 public:
  virtual ~Log() = default;
  virtual void info(const std::string& message) = 0;
  virtual void warn(const std::string& message) = 0;
};

/// Keeps messages until there is somewhere to send them.
class MemoryLog final : public Log {
 public:
  struct Line {
    bool warning = false;
    std::string message;
  };

  void info(const std::string& message) override { lines_.push_back({false, message}); }
  void warn(const std::string& message) override { lines_.push_back({true, message}); }

  const std::vector<Line>& lines() const { return lines_; }

  void replay(Log& log) const {
    for (const Line& line : lines_) {
      if (line.warning) {
        log.warn(line.message);
      } else {
        log.info(line.message);
      }
    }
  }

 private:
  std::vector<Line> lines_;
};

}  // namespace descent

#pragma once

#include <string>
#include <vector>

namespace descent {

/// Receives the library's notes on what it guessed, and its warnings. The library itself prints
/// nothing.
class Log {
 public:
  virtual ~Log() = default;
  virtual void info(const std::string& message) = 0;
  virtual void warn(const std::string& message) = 0;
};

/// Keeps messages, and passes them on if there is somewhere to send them.
class MemoryLog final : public Log {
 public:
  struct Line {
    bool warning = false;
    std::string message;
  };

  MemoryLog() = default;
  explicit MemoryLog(Log* next) : next_(next) {}

  /// Forwards later messages to `next`. Null stops the forwarding.
  void pass_on_to(Log* next) { next_ = next; }

  void info(const std::string& message) override {
    lines_.push_back({false, message});
    if (next_ != nullptr) {
      next_->info(message);
    }
  }

  void warn(const std::string& message) override {
    lines_.push_back({true, message});
    if (next_ != nullptr) {
      next_->warn(message);
    }
  }

  const std::vector<Line>& lines() const { return lines_; }

  void replay(Log& log) const {
    for (const Line& line : lines_) {
      line.warning ? log.warn(line.message) : log.info(line.message);
    }
  }

 private:
  std::vector<Line> lines_;
  Log* next_ = nullptr;
};

}  // namespace descent

#pragma once

#include <mutex>
#include <string>

#include "descent/core/log.hpp"

namespace trainer {

/// Standard error: messages, and in a terminal one live line below them. Safe from any thread.
class Console final : public descent::Log {
 public:
  /// A quiet console shows only warnings and errors.
  explicit Console(bool quiet = false);
  ~Console() override;

  void info(const std::string& message) override;
  void warn(const std::string& message) override;
  void error(const std::string& message);

  bool is_quiet() const { return quiet_; }
  bool has_live_line() const { return is_terminal_ && !quiet_; }
  /// Replaces the live line; an empty text removes it.
  void show_live(const std::string& line);

 private:
  void say(std::string_view label, std::string_view color, const std::string& message);

  bool quiet_;
  bool is_terminal_;
  bool uses_color_;
  std::mutex mutex_;
  std::size_t live_length_ = 0;
};

/// Empty if the variable is not set.
std::string environment(const char* name);

/// Writes a result to standard output. Throws SystemError if it cannot.
void print(std::string_view text);

/// "42 s", "3 min 20 s", "2 h 05 min".
std::string format_duration(double seconds);

}  // namespace trainer

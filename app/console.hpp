#pragma once

#include <mutex>
#include <string>

#include "descent/core/log.hpp"
#include "descent/report/text_table.hpp"

namespace trainer {

/// Standard error: messages, and in a terminal one live line below them. Safe from any thread.
class Console final : public descent::Log {
 public:
  /// A quiet console shows only warnings and errors.
  /// `listener` hears of the warnings too.
  explicit Console(bool quiet = false, descent::Log* listener = nullptr);
  ~Console() override;

  void info(const std::string& message) override;
  void warn(const std::string& message) override;
  void error(const std::string& message);

  const std::string& last_error() const { return last_error_; }
  bool is_quiet() const { return quiet_; }
  bool has_live_line() const { return is_terminal_ && !quiet_; }
  /// Replaces the live line; an empty text removes it.
  void show_live(const std::string& line);

 private:
  void say(std::string_view label, std::string_view color, const std::string& message);

  bool quiet_;
  descent::Log* listener_;
  std::string last_error_;
  bool is_terminal_;
  bool uses_color_;
  std::mutex mutex_;
  std::size_t live_length_ = 0;
};

/// Empty if the variable is not set.
std::string environment(const char* name);

/// Writes a result to standard output. Throws SystemError if it cannot.
void print(std::string_view text);

/// Whether `print` has been called.
bool has_printed();

/// Prints a table. In a terminal it is `narrowed`, so that no line wraps.
void print_table(const descent::TextTable& table, const std::vector<std::string>& expendable = {});

/// "42 s", "3 min 20 s", "2 h 05 min".
std::string format_duration(double seconds);

}  // namespace trainer

#include "console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace trainer {
namespace {

std::size_t terminal_width(int stream) {
  winsize size{};
  return ioctl(stream, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::atomic<bool>& printed() {
  static std::atomic<bool> flag = false;
  return flag;
}

/// A log that cannot be written is no reason to stop a run.
void write_to_stderr(const std::string& text) {
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

/// With spaces, not escape codes, so that NO_COLOR leaves none at all.
std::string eraser(std::size_t length) {
  return length == 0 ? "" : fmt::format("\r{:{}}\r", "", length);
}

}  // namespace

Console::Console(bool quiet, descent::Log* listener)
    : quiet_(quiet),
      listener_(listener),
      is_terminal_(isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb"),
      uses_color_(is_terminal_ && environment("NO_COLOR").empty()) {}

Console::~Console() { write_to_stderr(eraser(live_length_)); }

void Console::info(const std::string& message) {
  if (!quiet_) {
    say("", "", message);
  }
}

void Console::warn(const std::string& message) {
  say("warning: ", "33", message);
  if (listener_ != nullptr) {
    listener_->warn(message);
  }
}

void Console::error(const std::string& message) {
  say("error: ", "31", message);
  last_error_ = message;
}

void Console::say(std::string_view label, std::string_view color, const std::string& message) {
  const std::lock_guard lock(mutex_);
  std::string text = eraser(std::exchange(live_length_, 0));
  text += uses_color_ && !label.empty() ? fmt::format("\033[1;{}m{}\033[0m", color, label)
                                        : std::string(label);
  for (const std::string& line : descent::split(message, '\n')) {
    text += descent::printable(line) + '\n';
  }
  write_to_stderr(text);
}

void Console::show_live(const std::string& line) {
  if (!has_live_line()) {
    return;
  }
  const std::lock_guard lock(mutex_);
  const std::string shown = line.substr(0, terminal_width(STDERR_FILENO) - 1);
  write_to_stderr(shown.empty() ? eraser(live_length_)
                                : fmt::format("\r{:{}}", shown, live_length_));
  live_length_ = shown.size();
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void print(std::string_view text) {
  printed() = true;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw descent::SystemError("cannot write the output: " +
                               std::generic_category().message(errno));
  }
}

bool has_printed() { return printed(); }

void print_table(const descent::TextTable& table, const std::vector<std::string>& expendable) {
  print(format_table(isatty(STDOUT_FILENO) == 1
                         ? narrowed(table, terminal_width(STDOUT_FILENO), expendable)
                         : table));
}

std::string format_duration(double seconds) {
  const auto whole = static_cast<long>(std::min(seconds, 1e9));
  if (whole < 60) {
    return fmt::format("{:.{}f} s", seconds, whole < 10 ? 2 : 0);
  }
  if (whole < 3600) {
    return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  }
  return fmt::format("{} h {:02} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace trainer

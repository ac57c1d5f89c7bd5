#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "support/scratch.hpp"

namespace descent::test {

using Arguments = std::vector<std::string>;

struct Finished {
  /// The exit status, or minus the signal that killed it.
  int status = 0;
  std::string out;
  std::string err;
};

/// A program running in a folder, with its output going to files. It is killed if nobody waits for
/// it.
class Process {
 public:
  Process(const Arguments& command, const std::filesystem::path& folder);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void signal(int number) const;
  Finished wait();

 private:
  Scratch output_;
  pid_t id_ = -1;
};

Arguments operator+(Arguments first, const Arguments& second);

/// The built trainer with these arguments.
Arguments trainer_command(const Arguments& arguments);

Finished run_trainer(const Scratch& folder, const Arguments& arguments);

/// Runs a bash script in which `trainer` is the built one.
Finished run_shell(const Scratch& folder, const std::string& script);

/// Returns once the file exists; throws if that takes a minute.
void wait_for_file(const std::filesystem::path& file);

}  // namespace descent::test

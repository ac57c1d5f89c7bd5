#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace descent::test {

Process::Process(const Arguments& command, const std::filesystem::path& folder) {
  std::vector<char*> words;
  Arguments copies = command;
  for (std::string& word : copies) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, (output_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, 2, (output_ / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = posix_spawnp(&id_, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::runtime_error("cannot start " + command.front());
  }
}

Process::~Process() {
  if (id_ > 0) {
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

void Process::signal(int number) const {
  if (id_ > 0) {
    kill(id_, number);
  }
}

Finished Process::wait() {
  int state = 0;
  waitpid(id_, &state, 0);
  id_ = -1;
  return {WIFEXITED(state) ? WEXITSTATUS(state) : -WTERMSIG(state), output_.read("out"),
          output_.read("err")};
}

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Arguments trainer_command(const Arguments& arguments) {
  return Arguments{DESCENT_BINARY_DIR "/trainer"} + arguments;
}

Finished run_trainer(const Scratch& folder, const Arguments& arguments) {
  return Process(trainer_command(arguments), folder.path()).wait();
}

Finished run_shell(const Scratch& folder, const std::string& script) {
  return Process({"bash", "-c", "PATH='" DESCENT_BINARY_DIR "':$PATH\n" + script}, folder.path())
      .wait();
}

void wait_for_file(const std::filesystem::path& file) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!std::filesystem::exists(file)) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(file.string() + " did not appear");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace descent::test

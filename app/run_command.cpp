#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "command.hpp"
#include "console.hpp"
#include "descent/command.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "exit_status.hpp"
#include "launch.hpp"

namespace trainer {

std::vector<Subcommand> all_subcommands() {
  std::vector<Subcommand> all;
  all.push_back({"init", "Print a commented config for a table", init_command()});
  all.push_back({"predict", "Write a model's predictions for a table, as CSV", predict_command()});
  all.push_back(
      {"evaluate", "Score a model on a table, and measure its drift", evaluate_command()});
  all.push_back({"explain", "Write each column's share in each prediction", explain_command()});
  all.push_back({"report", "Draw a page of a run, a sweep, or several runs", report_command()});
  all.push_back({"sweep", "Try many settings and rank them", sweep_command()});
  all.push_back(
      {"compare", "Tell which settings of runs and sweeps are better", compare_command()});
  all.push_back({"find-rate", "Suggest a learning rate for a config", find_rate_command()});
  all.push_back({"export", "Write a model as an ONNX graph", export_command()});
  all.push_back({"inspect", "Show what a model or a checkpoint holds", inspect_command()});
  all.push_back({"schema", "Print the config's JSON Schema, for editors", schema_command()});
  all.push_back({"completion", "Print a completion script for bash or zsh", completion_command()});
  return all;
}

namespace {

/// Else the next file that is opened would take a closed stream's place, and get its text. These
/// stand-ins fail as the closed ones do.
void occupy_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
}

/// Whether ranks share the work: they do in training and in sweeps.
bool is_parallel(const std::vector<std::string>& words) {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  return !words.empty() && (words.front() == "sweep" || words.front().starts_with('-')) &&
         !has("--help") && !has("-h") && !has("--version");
}

int parse_and_run(int argc, char** argv) {
  // A file size limit is then a failed write, like a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  if (const std::string name = environment("DESCENT_KERNEL"); !name.empty()) {
    descent::kernels::use_instruction_set(name);
  }
  const std::unique_ptr<Command> train = train_command();
  const std::vector<Subcommand> subcommands = all_subcommands();
  Command* command = parse_command_line(argc, argv, *train, subcommands);
  return command != nullptr ? command->run() : exit_status::done;
}

int dispatch(int argc, char** argv) {
  occupy_standard_streams();
  const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  const bool json = std::ranges::count(words, "--json") > 0;
  const auto command = [=] { return parse_and_run(argc, argv); };
  return run_reporting_errors(json, [&] {
    return is_parallel(words) ? command() : run_once(descent::join(words, "\n"), json, command);
  });
}

}  // namespace
}  // namespace trainer

int descent::run_command(int argc, char** argv) {
  return trainer::run_reporting_errors(false, [=] { return trainer::dispatch(argc, argv); });
}

#pragma once

#include <memory>
#include <string>
#include <vector>

namespace trainer {

/// Where a command declares its arguments. A name without dashes is a required positional one.
/// Values are taken as text and read by our own codecs, which know `010` for ten.
class Arguments {
 public:
  virtual ~Arguments() = default;

  virtual void flag(const std::string& name, bool& target, const std::string& help) = 0;
  virtual void value(const std::string& name, const std::string& placeholder, std::string& target,
                     const std::string& help) = 0;
  /// An option takes one value each time that it is given.
  virtual void values(const std::string& name, const std::string& placeholder,
                      std::vector<std::string>& target, const std::string& help) = 0;
  virtual void examples(const std::string& lines) = 0;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Arguments& arguments) = 0;
  /// Returns the exit status.
  virtual int run() = 0;
};

std::unique_ptr<Command> train_command();
std::unique_ptr<Command> init_command();
std::unique_ptr<Command> predict_command();
std::unique_ptr<Command> evaluate_command();
std::unique_ptr<Command> explain_command();
std::unique_ptr<Command> sweep_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> find_rate_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> inspect_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> schema_command();
std::unique_ptr<Command> completion_command();

struct Subcommand {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> command;
};

std::vector<Subcommand> all_subcommands();

/// Fills in the arguments of the command that the words name, and returns it; null after --help or
/// --version. Throws InputError for bad arguments.
Command* parse_command_line(int argc, char** argv, Command& main_command,
                            const std::vector<Subcommand>& subcommands);

}  // namespace trainer

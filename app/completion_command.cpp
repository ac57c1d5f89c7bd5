#include <fmt/format.h>

#include "command.hpp"
#include "console.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "exit_status.hpp"

namespace trainer {
namespace {

/// What a command declares, taken down instead of parsed.
struct Usage final : Arguments {
  struct Switch {
    std::string name;
    /// Empty for a flag.
    std::string placeholder;
    std::string help;
    bool repeats = false;

    bool takes_path() const { return placeholder == "FILE" || placeholder == "DIR"; }
  };

  std::vector<Switch> switches{{"--help", "", "Show how to use this command"}};

  explicit Usage(Command& command) { command.declare(*this); }

  void flag(const std::string& name, bool&, const std::string& help) override {
    add({name, "", help});
  }
  void value(const std::string& name, const std::string& placeholder, std::string&,
             const std::string& help) override {
    add({name, placeholder, help});
  }
  void values(const std::string& name, const std::string& placeholder, std::vector<std::string>&,
              const std::string& help) override {
    add({name, placeholder, help, true});
  }
  void examples(const std::string&) override {}

  /// Positional arguments are completed as files, so they need no entry.
  void add(const Switch& declared) {
    if (declared.name.starts_with('-')) {
      switches.push_back(declared);
    }
  }
};

std::string bash_case(const std::string& pattern, const Usage& usage) {
  std::vector<std::string> names;
  std::vector<std::string> without_path;
  for (const Usage::Switch& option : usage.switches) {
    names.push_back(option.name);
    if (!option.placeholder.empty() && !option.takes_path()) {
      without_path.push_back(option.name);
    }
  }
  return fmt::format("    {}) options='{}' without_path=' {} ' ;;\n", pattern,
                     descent::join(names, " "), descent::join(without_path, " "));
}

std::string bash_script(const Usage& main_usage, const std::vector<Subcommand>& subcommands) {
  std::vector<std::string> names;
  std::string cases;
  for (const Subcommand& subcommand : subcommands) {
    names.push_back(subcommand.name);
    cases += bash_case(subcommand.name, Usage(*subcommand.command));
  }
  return fmt::format(R"sh(_trainer() {{
  local word=$2 previous=$3 options without_path
  case ${{COMP_WORDS[1]}} in
{}{}  esac
  if [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
  elif ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W "{} $options" -- "$word")
  elif [[ $without_path == *" $previous "* ]]; then
    compopt +o default 2>/dev/null
  fi
}}
complete -o default -F _trainer trainer
)sh",
                     cases, bash_case("*", main_usage), descent::join(names, " "));
}

/// For a place within single quotes where brackets and colons part the fields.
std::string zsh_escaped(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("[]:\\").find(letter) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += letter == '\'' ? std::string("'\\''") : std::string{letter};
  }
  return escaped;
}

std::string zsh_arguments(const Usage& usage) {
  std::string call = "_arguments";
  for (const Usage::Switch& option : usage.switches) {
    const std::string value =
        option.placeholder.empty()
            ? ""
            : fmt::format(":{}:{}", option.placeholder, option.takes_path() ? "_files" : " ");
    call += fmt::format(" \\\n      '{}{}[{}]{}'", option.repeats ? "*" : "", option.name,
                        zsh_escaped(option.help), value);
  }
  return call;
}

std::string zsh_script(const Usage& main_usage, const std::vector<Subcommand>& subcommands) {
  std::string summaries;
  std::string cases;
  for (const Subcommand& subcommand : subcommands) {
    summaries += fmt::format("  '{}:{}'\n", subcommand.name, zsh_escaped(subcommand.summary));
    cases += fmt::format(
        "  {})\n    shift words\n    ((CURRENT--))\n    {} \\\n      '*:file:_files' ;;\n",
        subcommand.name, zsh_arguments(Usage(*subcommand.command)));
  }
  return fmt::format(R"sh(#compdef trainer
local -a subcommands=(
{})
if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
  _describe command subcommands
  return
fi
case $words[2] in
{}  *)
    {} ;;
esac
)sh",
                     summaries, cases, zsh_arguments(main_usage));
}

class CompletionCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.value("SHELL", "", shell_, "bash or zsh");
    arguments.examples(
        "  source <(trainer completion bash)\n"
        "  trainer completion zsh > \"$fpath[1]/_trainer\"");
  }

  int run() override {
    if (shell_ != "bash" && shell_ != "zsh") {
      throw descent::InputError(
          fmt::format("there is no completion for {}; choose bash or zsh", descent::quote(shell_)));
    }
    const auto script = shell_ == "bash" ? bash_script : zsh_script;
    print(script(Usage(*train_command()), all_subcommands()));
    return exit_status::done;
  }

 private:
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> completion_command() { return std::make_unique<CompletionCommand>(); }

}  // namespace trainer

#include <CLI/CLI.hpp>

#include "command.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace trainer {
namespace {

class CliArguments final : public Arguments {
 public:
  explicit CliArguments(CLI::App& app) : app_(app) {}

  void flag(const std::string& name, bool& target, const std::string& help) override {
    app_.add_flag(name, target, help);
  }

  void value(const std::string& name, const std::string& placeholder, std::string& target,
             const std::string& help) override {
    // An empty value is more often an unset shell variable than a wish for the default.
    const auto refuse_empty = [](const std::string& text) -> std::string {
      return text.empty() ? "the value is empty" : "";
    };
    app_.add_option(name, target, help)
        ->type_name(placeholder)
        ->required(is_positional(name))
        ->check(refuse_empty);
  }

  void values(const std::string& name, const std::string& placeholder,
              std::vector<std::string>& target, const std::string& help) override {
    app_.add_option(name, target, help)
        ->type_name(placeholder)
        ->required(is_positional(name))
        ->allow_extra_args(is_positional(name));
  }

  void examples(const std::string& lines) override { app_.footer("Examples:\n" + lines); }

 private:
  static bool is_positional(const std::string& name) { return !name.starts_with('-'); }

  CLI::App& app_;
};

/// Names the first word that nothing took, with the nearest that would have been taken.
std::string describe_extra(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining();
  const std::string word = extras.empty() ? "" : extras.front();
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) {
    if (word.starts_with('-') && option->nonpositional()) {
      known.push_back(option->get_name());
    }
  }
  for (const CLI::App* subcommand : app.get_subcommands({})) {
    if (!word.starts_with('-')) {
      known.push_back(subcommand->get_name());
    }
  }
  if (word.find('=') != std::string::npos && app.get_option_no_throw("--set") != nullptr &&
      (!word.starts_with('-') || word.find('.') < word.find('='))) {
    return "a setting follows --set, as in --set " +
           descent::quote(word.substr(word.find_first_not_of("-+")));
  }
  if (word.ends_with(".yaml") || word.ends_with(".yml")) {
    return "a config follows --config, as in --config " + word;
  }
  return "unexpected " + descent::quote(word) +
         (known.empty() ? "" : "; " + descent::suggest(word, known));
}

void parse_or_refuse(CLI::App& app, int argc, char** argv) {
  const auto refuse = [&app](const auto& describe) {
    const auto chosen = app.get_subcommands();
    const CLI::App& at_fault = chosen.empty() || !app.remaining().empty() ? app : *chosen.front();
    const std::string name = &at_fault == &app ? "" : at_fault.get_name() + ' ';
    throw descent::InputError(describe(at_fault) + " (see trainer " + name + "--help)");
  };
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success&) {
    throw;
  } catch (const CLI::ExtrasError&) {
    refuse(describe_extra);
  } catch (const CLI::ParseError& error) {
    refuse([&error](const CLI::App&) { return std::string(error.what()); });
  }
}

}  // namespace

Command* parse_command_line(int argc, char** argv, Command& main_command,
                            const std::vector<Subcommand>& subcommands) {
  CLI::App app("Trains a multilayer perceptron on a table, as a YAML file describes.", "trainer");
  app.set_version_flag("--version", "trainer " DESCENT_VERSION);
  app.require_subcommand(0, 1);
  for (const Subcommand& subcommand : subcommands) {
    CliArguments arguments(*app.add_subcommand(subcommand.name, subcommand.summary));
    subcommand.command->declare(arguments);
  }
  CliArguments arguments(app);
  main_command.declare(arguments);

  try {
    parse_or_refuse(app, argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  }
  for (const Subcommand& subcommand : subcommands) {
    if (app.got_subcommand(subcommand.name)) {
      if (!app.parse_order().empty()) {
        throw descent::InputError(app.parse_order().front()->get_name() + " must come after `" +
                                  subcommand.name + "`");
      }
      return subcommand.command.get();
    }
  }
  return &main_command;
}

}  // namespace trainer

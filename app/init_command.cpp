#include <fmt/format.h>

#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/fit/planner.hpp"
#include "descent/report/plan_tables.hpp"
#include "descent/settings/preset.hpp"
#include "descent/settings/read_config.hpp"
#include "exit_status.hpp"

namespace trainer {
namespace {

std::string as_comment(const std::string& lines) {
  std::string comment;
  for (const std::string& line : descent::split(descent::trim(lines), '\n')) {
    comment += "#   " + line + '\n';
  }
  return comment;
}

/// The settings that were given, with paths made absolute so that the file can be saved anywhere.
descent::Value given_settings(const descent::Value& given, const descent::Value& resolved) {
  if (given.is_null()) {
    return given;  // What a reset resolves to can mean something else once it is spelt out.
  }
  if (!given.is_map() || !resolved.is_map()) {
    return resolved;
  }
  descent::Value settings = descent::Value::map();
  for (const auto& [key, value] : given.entries()) {
    const descent::Value* counterpart = resolved.find(key);
    settings.set(key, counterpart != nullptr ? given_settings(value, *counterpart) : value);
  }
  return settings;
}

std::string config_text(const descent::Outline& outline) {
  const descent::Table& table = *outline.table;
  descent::Value settings = given_settings(
      outline.config.given, to_value(resolved_for(outline.config.run, table.task())));
  descent::Value data = descent::Value::map({{"data", settings.at("data")}});
  data.find("data")->set("task", name_of(table.task()));
  settings.erase("data");
  std::string text = fmt::format(
      "# Run this with `trainer --config FILE`; add --dry-run to see all that it would do.\n"
      "# The table has {} rows, and its columns are read so:\n{}\n"
      "{}"
      "  # ignore: [NAME]        leave columns out\n"
      "  # categorical: [NAME]   read numbers, such as postcodes, as categories\n"
      "  # test: 0.1             a fraction or a file, scored once at the end\n\n",
      table.rows(), as_comment(format_table(descent::column_table(table))), to_yaml(data));
  if (settings.find("preset") != nullptr) {
    text +=
        "# For this table the preset stands for these settings. A key in this file overrides "
        "them,\n"
        "# and data.validation or a split by time takes the place of the folds.\n";
    text += as_comment(to_yaml(outline.preset));
    text += fmt::format("preset: {}\n", settings.at("preset").text());
    settings.erase("preset");
  }
  return settings.entries().empty() ? text : text + to_yaml(settings);
}

class InitCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.values("DATA", "", files_, "The table, in one or more files");
    arguments.values("--target", "COLUMN", targets_, "The column to predict");
    arguments.values("--set", "KEY=VALUE", overrides_,
                     "Put a key into the config; the value is YAML");
    arguments.examples("  trainer init rows.csv --target label > run.yaml");
  }

  int run() override {
    if (targets_.empty()) {
      throw descent::InputError("name the column to predict with --target COLUMN");
    }
    // A config's paths are files, and this one names whatever is piped into the run.
    std::ranges::replace(files_, "-", "/dev/stdin");
    Console console(true);
    const descent::Config config = descent::config_of_map(starting_point(), overrides_);
    print(config_text(outline_run(config, console)));
    return exit_status::done;
  }

 private:
  descent::Value starting_point() const {
    using descent::Value;
    const auto given_as = [](const std::string& argument, const std::vector<std::string>& words) {
      return Value::list_of(words).from(
          {std::make_shared<descent::Source>(descent::Source{argument, ""})});
    };
    const Value data = Value::map(
        {{"train", given_as("DATA", files_)}, {"target", given_as("--target", targets_)}});
    return Value::map({{"data", data}, {"preset", "tabular"}});
  }

  std::vector<std::string> files_;
  std::vector<std::string> targets_;
  std::vector<std::string> overrides_;
};

}  // namespace

std::unique_ptr<Command> init_command() { return std::make_unique<InitCommand>(); }

}  // namespace trainer

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>

#include "command.hpp"
#include "console.hpp"
#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/fit/planner.hpp"
#include "descent/io/arrow/arrow_helper.hpp"
#include "descent/io/table_file.hpp"
#include "descent/report/plan_tables.hpp"
#include "descent/settings/preset.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/table/cell_error.hpp"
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

/// Makes the `data` section read the table in spite of a cell, and says what that means.
std::string work_around(const descent::BadCell& cell, descent::Value& data) {
  using descent::Value;
  if (data.find("columns") == nullptr) {
    data.set("columns", Value::map());
  }
  Value& columns = *data.find("columns");
  if (cell.text.empty()) {
    columns.set(cell.column, "ignored");
    return "Until then, this config ignores the column.";
  }
  if (columns.find(cell.column) == nullptr) {
    columns.set(cell.column, Value::map({{"missing", Value::list()}}));
  }
  Value& own = *columns.find(cell.column);
  if (constexpr std::size_t max_listed = 3; own.at("missing").items().size() < max_listed) {
    own.find("missing")->push_back(cell.text);
    return "This config reads that cell as missing.";
  }
  own.set("type", name_of(cell.kind));
  own.set("invalid", "missing");
  return "This config reads all such cells of the column as missing.";
}

std::string config_text(const descent::Outline& outline, const std::vector<std::string>& findings) {
  const descent::Table& table = *outline.table;
  descent::Value settings = given_settings(
      outline.config.given, to_value(resolved_for(outline.config.run, table.task())));
  descent::Value data = descent::Value::map({{"data", settings.at("data")}});
  data.find("data")->set("task", name_of(table.task()));
  settings.erase("data");
  std::string text = fmt::format(
      "# Run this with `trainer --config FILE`; add --dry-run to see all that it would do.\n"
      "# The table has {} rows, and its columns are read so:\n{}{}\n"
      "{}"
      "  # ignore: [NAME]        leave columns out\n"
      "  # categorical: [NAME]   read numbers, such as postcodes, as categories\n"
      "  # test: 0.1             a fraction or a file, scored once at the end\n\n",
      table.rows(), as_comment(format_table(descent::column_table(table))),
      findings.empty() ? ""
                       : "#\n# Check these findings:\n" + as_comment(descent::join(findings, "\n")),
      to_yaml(data));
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
    // A pipe cannot be read again.
    std::list<descent::Spool> copies;
    std::vector<std::string> readable = files_;
    for (std::string& file : readable) {
      if (descent::is_pipe(file)) {
        // A config spells the path of the copy so.
        file = descent::path_for_helper(
            copies.emplace_back(descent::open_bytes(file).get(), file).path());
      }
    }
    std::string text = config_for(readable, console);
    for (std::size_t i = 0; i < files_.size(); ++i) {
      for (std::size_t at = 0;
           readable[i] != files_[i] && (at = text.find(readable[i], at)) != std::string::npos;
           at += files_[i].size()) {
        text.replace(at, readable[i].size(), files_[i]);
      }
    }
    print(text);
    return exit_status::done;
  }

 private:
  /// Reads the table again after each cell that would stop a run.
  std::string config_for(const std::vector<std::string>& files, Console& console) const {
    descent::Value settings = starting_point(files);
    std::vector<std::string> findings;
    std::set<std::string> seen;
    while (true) {
      descent::MemoryLog log;
      try {
        const descent::Outline outline =
            outline_run(descent::config_of_map(settings, overrides_), log);
        std::ranges::for_each(findings, [&](const std::string& finding) { console.warn(finding); });
        log.replay(console);
        for (const auto& [is_warning, message] : log.lines()) {
          findings.insert(findings.end(), is_warning ? 1 : 0, descent::printable(message));
        }
        return config_text(outline, findings);
      } catch (const descent::CellError& error) {
        for (const descent::BadCell& cell : error.cells()) {
          const bool is_fixable = cell.role == descent::Role::input ||
                                  (cell.role == descent::Role::target && !cell.text.empty());
          if (!is_fixable || !seen.insert(cell.message).second) {
            throw;
          }
          findings.push_back(descent::printable(cell.message) + ". " +
                             work_around(cell, *settings.find("data")));
        }
      } catch (const descent::InputError&) {
        log.replay(console);
        throw;
      }
    }
  }

  descent::Value starting_point(const std::vector<std::string>& files) const {
    using descent::Value;
    const auto given_as = [](const std::string& argument, const std::vector<std::string>& words) {
      return Value::list_of(words).from(
          {std::make_shared<descent::Source>(descent::Source{argument, ""})});
    };
    const Value data = Value::map(
        {{"train", given_as("DATA", files)}, {"target", given_as("--target", targets_)}});
    return Value::map({{"data", data}, {"preset", "tabular"}});
  }

  std::vector<std::string> files_;
  std::vector<std::string> targets_;
  std::vector<std::string> overrides_;
};

}  // namespace

std::unique_ptr<Command> init_command() { return std::make_unique<InitCommand>(); }

}  // namespace trainer

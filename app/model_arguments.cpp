#include "model_arguments.hpp"

#include <algorithm>

#include "descent/config/stack.hpp"
#include "descent/core/text.hpp"
#include "descent/io/cells/number.hpp"
#include "descent/model/model_file.hpp"
#include "descent/run/protected_files.hpp"

namespace trainer {
namespace {

/// The keys of `data` that say how one file is read. All else is the model's to say.
struct ReadingKeys {
  descent::StreamOptions stream;

  void declare(descent::Options& options) {
    stream.read.declare(options);
    stream.cells.declare(options);
  }
};

struct ReadingConfig {
  ReadingKeys data;

  void declare(descent::Options& options) { options.add("data", data, "How the table is read."); }
};

}  // namespace

void ModelArguments::declare(Arguments& arguments) {
  arguments.value("MODEL", "", model,
                  "A model file, a run folder, or a sweep folder for its best trial");
  arguments.values("DATA", "", data, "The table, in one or more files; - is standard input");
  arguments.values("--set", "KEY=VALUE", overrides,
                   "Override a guess about the file, such as data.decimal=comma");
  arguments.flag("--allow-drift", allow_drift,
                 "Go on if an input is all missing, or far outside its training range");
  arguments.flag("--quiet", quiet, "Log only warnings and errors");
}

void ModelArguments::declare_threshold(Arguments& arguments) {
  arguments.value("--threshold", "P", threshold,
                  "Predict the positive class, or a label, above this probability");
}

descent::Model ModelArguments::load_model() const {
  descent::Model loaded = descent::load_model(model);
  if (!threshold.empty()) {
    set_threshold(loaded, number_in("--threshold", threshold));
  }
  return loaded;
}

descent::Value ModelArguments::take_section(const std::string& name) {
  const auto others = std::ranges::stable_partition(overrides, [&](const std::string& setting) {
    return setting.substr(0, setting.find_first_of(".=")) != name;
  });
  descent::Problems problems;
  const descent::Value tree =
      descent::stack_config(descent::Value::map(), {others.begin(), others.end()}, {}, problems);
  problems.throw_if_any();
  overrides.erase(others.begin(), others.end());
  return tree.find(name) != nullptr ? tree.at(name) : descent::Value();
}

double number_in(const std::string& flag, const std::string& text) {
  const std::optional<double> number =
      text.ends_with('%') ? std::nullopt : descent::parse_number(text);
  return number ? *number
                : throw descent::InputError(flag + " takes a number such as 0.9, not " +
                                            descent::quote(text));
}

std::vector<std::filesystem::path> ModelArguments::files() const {
  return descent::expand_globs({data.begin(), data.end()});
}

void ModelArguments::check_output(const std::filesystem::path& output) const {
  descent::refuse_to_replace(output, files());
  descent::protect_runs(output, model);
}

descent::StreamOptions ModelArguments::stream_options() const {
  descent::Problems problems;
  const descent::Value tree = descent::stack_config(descent::Value::map(), overrides, {}, problems);
  problems.throw_if_any();
  descent::StreamOptions options = descent::from_value<ReadingConfig>(tree).data.stream;
  options.allow_drift = allow_drift;
  return options;
}

}  // namespace trainer

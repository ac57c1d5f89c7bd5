#include "model_arguments.hpp"

#include "descent/config/stack.hpp"

namespace trainer {
namespace {

/// The keys of `data` that say how one file is read. All else is the model's to say.
struct ReadingKeys {
  descent::StreamOptions stream;

  void declare(descent::Options& options) {
    stream.read.declare(options);
    options.add("decimal", stream.decimal, "The decimal mark.");
    options.add("date_order", stream.date_order, "The order of day and month.");
    options.add("missing", stream.missing, "More markers of a missing cell.");
    options.add("rename", stream.rename, "More cells to read as others.");
  }
};

struct ReadingConfig {
  ReadingKeys data;

  void declare(descent::Options& options) { options.add("data", data, "How the table is read."); }
};

}  // namespace

void ModelArguments::declare(Arguments& arguments) {
  arguments.value("MODEL", "", model, "A model file or a run folder");
  arguments.values("DATA", "", data, "The table, in one or more files; - is standard input");
  arguments.values("--set", "KEY=VALUE", overrides,
                   "Override a guess about the file, such as data.decimal=comma");
  arguments.flag("--quiet", quiet, "Log only warnings and errors");
}

std::vector<std::filesystem::path> ModelArguments::files() const {
  return descent::expand_globs({data.begin(), data.end()});
}

descent::StreamOptions ModelArguments::stream_options() const {
  descent::Problems problems;
  const descent::Value tree = descent::stack_config(descent::Value::map(), overrides, {}, problems);
  problems.throw_if_any();
  return descent::from_value<ReadingConfig>(tree).data.stream;
}

}  // namespace trainer

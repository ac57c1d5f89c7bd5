#include "descent/data/options.hpp"

namespace descent {

std::vector<std::string> choice_names(Task) { return {"auto", "classification", "regression"}; }
std::vector<std::string> choice_names(Normalize) { return {"standard", "none"}; }

void Codec<Holdout>::read(const Value& value, Holdout& target, const Place& place) {
  target = {};
  if (value.is_number()) {
    if (value.number() >= 0 && value.number() < 1) {
      target.fraction = value.number();
    } else {
      place.report(
          value, "a fraction must be at least 0 and below 1, such as 0.2; got " + value.describe());
    }
  } else if (value.is_map() || value.kind() == Value::Kind::boolean) {
    place.report(value, "expected a fraction, a file, or 0 for none; got " + value.describe());
  } else if (!is_word(value, "none")) {
    Codec<std::vector<std::filesystem::path>>::read(value, target.files, place);
  }
}

Value Codec<Holdout>::write(const Holdout& source) {
  if (source.files.empty()) {
    return source.fraction;
  }
  const Value files = to_value(source.files);
  return source.files.size() == 1 ? files.items().front() : files;
}

Value Codec<Holdout>::schema(const Holdout& fallback) {
  return any_of({Value::map({{"type", "number"}, {"minimum", 0}, {"exclusiveMaximum", 1}}),
                 Codec<std::vector<std::filesystem::path>>::schema(fallback.files)});
}

void DataOptions::declare(Options& options) {
  options.add("train", train, "The CSV file to train on, or a list of files with the same columns.")
      .required()
      .usually_one();
  options.add("validation", validation,
              "Rows that choose the best epoch: a fraction of `train`, a file, or 0 for none.");
  options.add("test", test, "Rows that only score the result: a fraction of `train`, or a file.");
  options.add("split_seed", split_seed, "Alone decides which rows the fractions draw.");
  options.add("target", target, "The column to predict, or a list of numeric columns.")
      .required()
      .usually_one();
  options.add("task", task, "`auto` takes text and a few distinct whole numbers as classes.");
  options.add("ignore", ignore, "Columns to leave out.");
  options.add("categorical", categorical, "Columns to read as categories, whatever they hold.");
  options.add("missing", missing, "What marks a missing cell, besides the usual markers.");
  options.add("normalize", normalize,
              "`standard` gives each numeric input mean 0 and variance 1 over the training rows.");
  read.declare(options);
  options.check(
      "test", [this] { return validation.fraction + test.fraction < 1; },
      "with `validation` it leaves no rows to train on; their sum must be below 1");
  options.check(
      "target", [this] { return task != Task::classification || target.size() == 1; },
      "classification takes one target column");
}

}  // namespace descent

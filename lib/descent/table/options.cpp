#include "descent/table/options.hpp"

namespace descent {

std::vector<std::string> choice_names(SplitKind) {
  return {"auto", "stratified", "random", "grouped", "time"};
}

std::vector<std::string> choice_names(InferenceRules) { return {"full", "basic"}; }

std::vector<std::string> choice_names(Direction) { return {"none", "increasing", "decreasing"}; }
std::vector<std::string> choice_names(Normalize) {
  return {"standard", "robust", "quantile", "quantile_linear", "none"};
}

std::vector<std::string> choice_names(TargetTransform) { return {"none", "log", "log1p"}; }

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

void Codec<ClassWeights>::read(const Value& value, ClassWeights& target, const Place& place) {
  target = {.balanced = is_word(value, "balanced")};
  if (value.is_map()) {
    Codec<decltype(target.of_class)>::read(value, target.of_class, place);
  } else if (!target.balanced && !is_word(value, "none")) {
    place.report(value, "expected `balanced`, `none` or {label: weight}, got " + value.describe());
  }
}

Value Codec<ClassWeights>::write(const ClassWeights& source) {
  if (source.of_class.empty()) {
    return source.balanced ? "balanced" : "none";
  }
  return to_value(source.of_class);
}

Value Codec<ClassWeights>::schema(const ClassWeights& fallback) {
  return any_of({Value::map({{"enum", Value::list({"none", "balanced"})}}),
                 Codec<decltype(fallback.of_class)>::schema(fallback.of_class)});
}

void Codec<CacheChoice>::read(const Value& value, CacheChoice& target, const Place& place) {
  target = {};
  if (value.kind() == Value::Kind::boolean) {
    target.enabled = value.boolean();
  } else if (!value.is_text() || is_word(value, "yes") || is_word(value, "no") ||
             is_word(value, "on") || is_word(value, "off")) {
    place.report(value, "expected true, false or a folder, got " + value.describe());
  } else if (!is_word(value, "none")) {
    target.enabled = true;
    Codec<std::filesystem::path>::read(value, target.folder, place);
  }
}

Value Codec<CacheChoice>::write(const CacheChoice& source) {
  return source.enabled && !source.folder.empty() ? to_value(source.folder) : Value(source.enabled);
}

Value Codec<CacheChoice>::schema(const CacheChoice& fallback) {
  return any_of(
      {Codec<bool>::schema(false), Codec<std::filesystem::path>::schema(fallback.folder)});
}

void GenerateOptions::declare(Options& options) {
  options
      .add("arithmetic", arithmetic,
           "The most inputs to add that are a difference, ratio or product of two numeric columns.")
      .at_least(0)
      .at_most(1000);
  options
      .add("crosses", crosses,
           "The most inputs to add that are a target mean or a row count, grouped by one to three "
           "categorical columns.")
      .at_least(0)
      .at_most(1000);
}

void LabelFiles::declare(Options& options) {
  options.add("train", train, "The labels of `data.train`.").usually_one();
  options.add("validation", validation, "The labels of `data.validation`.").usually_one();
  options.add("test", test, "The labels of `data.test`.").usually_one();
}

namespace {

void declare_rows(DataOptions& data, Options& options) {
  options.add("train", data.train, "The file to train on, or a list or glob of files.")
      .required()
      .usually_one();
  options.add("validation", data.validation,
              "Rows that choose the best epoch: a fraction of `train`, a file, or 0 for none.");
  options.add("test", data.test,
              "Rows that only score the result: a fraction of `train`, or a file.");
  options
      .add("max_validation_rows", data.max_validation_rows,
           "Score only a sample of this many validation rows, counted over all folds. A short time "
           "limit sets it.")
      .at_least(1)
      .sparse();
  options.add("labels", data.labels, "Files that hold the targets, as a column named `label`.");
  options.add("split", data.split,
              "How fractions are drawn. `auto` is stratified, unless `group` or `time` is set.");
  options.add("split_seed", data.split_seed,
              "This seed and the rows' content together decide which rows are held out.");
  options
      .add("validation_seed", data.validation_seed,
           "A seed that draws other validation rows or folds. The test rows stay the same.")
      .sparse();
  options
      .add("split_by", data.split_by,
           "The columns whose cells, with the target, place a row in the split. By default, all "
           "inputs.")
      .sparse();
  options.add(
      "group", data.group,
      "A column such as a customer ID. Rows with the same value stay on one side of a split.");
  options.add("time", data.time, "A column of dates or numbers; the latest rows are held out.");
  options.check(
      "test", [&data] { return data.validation.fraction + data.test.fraction < 1; },
      "with `validation` it leaves no rows to train on; their sum must be below 1");
  options.check(
      "group", [&data] { return !data.group || !data.time; },
      "this cannot be combined with `time`; keep one of them");
  options.check(
      "split",
      [&data] {
        return (data.group && data.time) ||
               data.group.has_value() == (data.split_kind() == SplitKind::grouped);
      },
      "`split: grouped` and `group` go together; set both or neither");
  options.check(
      "time", [&data] { return !data.time || data.group || data.split_kind() == SplitKind::time; },
      "it only serves `split: time`; remove it, or the other kind of split");
}

void declare_targets(DataOptions& data, Options& options) {
  options
      .add("target", data.target,
           "The column to predict, or a list or glob of numeric or 0/1 columns.")
      .required()
      .usually_one();
  options.add("task", data.task,
              "What kind of prediction is learnt. `auto` infers it from the target, and asks you "
              "to set it if the target is ambiguous.");
  options.add("group_duplicates", data.group_duplicates,
              "Keep the copies of a row in one part of a split, and in one fold.");
  options.add("id", data.id,
              "A column that names the rows. It is no input, and is copied into predictions.");
  options.add("weight", data.weight, "A column that says how much each row counts in the loss.");
  options.add("weighted_metrics", data.weighted_metrics,
              "Whether `weight` applies to all metrics, and not only to the loss.");
  options
      .add("class_weights", data.class_weights,
           "How much each class counts in the loss: `balanced`, or {label: weight}.")
      .at_least(0);
  options.add("positive", data.positive,
              "Which of two classes is the positive one. By default it is 1, true or yes, and "
              "otherwise the rarer class.");
  options.add("target_transform", data.target_transform,
              "Learn the target's logarithm. Predictions are in its own units.");
  options.add("keep_nonnegative", data.keep_nonnegative,
              "Never predict a negative value for a target that had none in training.");
}

void declare_inputs(DataOptions& data, Options& options) {
  options.add("inputs", data.inputs,
              "If any are listed, only these columns are inputs. A target may be one too.");
  options.add("ignore", data.ignore, "Columns to leave out.");
  options.add("categorical", data.categorical,
              "Columns to read as categories, whatever they hold.");
  options.add("numeric", data.numeric,
              "Columns to keep as numbers, even if they are constant or count the rows.");
  options.add("normalize", data.normalize,
              "Scales numbers by mean and deviation, by median and quartiles, or to a normal "
              "distribution.");
  options
      .add("min_category_rows", data.min_category_rows,
           "Categories with fewer training rows are pooled into one. `auto` is 5 for a column with "
           "over 20 categories, and otherwise usually 2.")
      .at_least(1);
  options
      .add("max_categories", data.max_categories,
           "A column keeps at most this many categories, the most frequent ones. The rest are "
           "pooled into one.")
      .at_least(1);
  options
      .add("generate", data.generate,
           "Adds inputs that are made from several columns; `{}` asks for the defaults.")
      .sparse();
  options.add("detect_text", data.detect_text,
              "Read free text and categories with many rare spellings as `text` columns.");
  options
      .add("text_components", data.text_components,
           "How many inputs summarize the character n-grams of a text column.")
      .at_least(0)
      .at_most(256);
  options
      .add("max_text_bytes", data.max_text_bytes,
           "A text column's encoder is fitted on a sample of about this many bytes; by default 4 "
           "million. A short time limit sets it.")
      .at_least(1)
      .sparse();
  options.add("text_target_encoding", data.text_target_encoding,
              "Also give a text column a linear model's estimate of the target from its n-grams.");
}

}  // namespace

void DataOptions::declare(Options& options) {
  declare_rows(*this, options);
  declare_targets(*this, options);
  declare_inputs(*this, options);
  cells.declare(options);
  read.declare(options);
  options.add("cache", cache, "Keeps the parsed table on disk for later runs: true, or a folder.");
}

std::vector<std::string> DataOptions::encoding_keys() {
  return {"normalize",        "min_category_rows", "max_categories",       "class_weights",
          "weighted_metrics", "text_components",   "text_target_encoding", "positive",
          "target_transform", "keep_nonnegative",  "max_text_bytes",       "max_validation_rows",
          "generate"};
}

SplitKind DataOptions::split_kind() const {
  if (split != SplitKind::automatic) {
    return split;
  }
  if (group) {
    return SplitKind::grouped;
  }
  return time ? SplitKind::time : SplitKind::stratified;
}

}  // namespace descent

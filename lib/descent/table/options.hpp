#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/options.hpp"
#include "descent/core/task.hpp"
#include "descent/io/read_options.hpp"
#include "descent/table/cell_options.hpp"

namespace descent {

struct ArrowTable;
struct Schema;

/// The version of the files that this release writes.
inline constexpr int current_format = 3;

/// The rules by which a model reads its cells. A model of format version 1 has the `basic` rules.
/// Those do not recognize units, partial dates, placeholder dates or zero-padded codes. They drop a
/// percent sign, match categories exactly, and keep the names of rare categories.
enum class InferenceRules : std::uint8_t { full, basic };
std::vector<std::string> choice_names(InferenceRules);

enum class Normalize : std::uint8_t { standard, robust, quantile, quantile_linear, none };
std::vector<std::string> choice_names(Normalize);

enum class TargetTransform : std::uint8_t { none, log, log1p };
std::vector<std::string> choice_names(TargetTransform);

enum class SplitKind : std::uint8_t { automatic, stratified, random, grouped, time };
std::vector<std::string> choice_names(SplitKind);

/// Rows that are held out from training: a fraction of the training files' rows, or separate files.
struct Holdout {
  double fraction = 0;
  std::vector<std::filesystem::path> files = {};

  bool empty() const { return fraction == 0 && files.empty(); }
};

template <>
struct Codec<Holdout> {
  static void read(const Value& value, Holdout& target, const Place& place);
  static Value write(const Holdout& source);
  static Value schema(const Holdout& fallback);
};

/// For each file of rows, a file of their labels.
struct LabelFiles {
  std::vector<std::filesystem::path> train;
  std::vector<std::filesystem::path> validation;
  std::vector<std::filesystem::path> test;

  void declare(Options& options);
};

/// A config writes this as `none`, `balanced`, or `{label: weight}`.
struct ClassWeights {
  bool balanced = false;
  std::map<std::string, double> of_class = {};

  bool empty() const { return !balanced && of_class.empty(); }
};

template <>
struct Codec<ClassWeights> {
  static void read(const Value& value, ClassWeights& target, const Place& place);
  static Value write(const ClassWeights& source);
  static Value schema(const ClassWeights& fallback);
};

/// Whether and where the parsed table is cached. A config writes `false`, `true`, or a folder.
struct CacheChoice {
  bool enabled = false;
  /// Empty for the user's cache folder.
  std::filesystem::path folder = {};
};

template <>
struct Codec<CacheChoice> {
  static void read(const Value& value, CacheChoice& target, const Place& place);
  static Value write(const CacheChoice& source);
  static Value schema(const CacheChoice& fallback);
};

/// The most generated features of each kind. A candidate is used only if it helps to explain the
/// target.
struct GenerateOptions {
  std::int64_t arithmetic = 24;
  std::int64_t crosses = 32;

  void declare(Options& options);
};

/// How a prediction must change as an input grows.
enum class Direction : std::uint8_t { none, increasing, decreasing };
std::vector<std::string> choice_names(Direction);
/// The direction for each column, by name.
using Directions = std::map<std::string, Direction>;

/// The `data` section of a config.
struct DataOptions {
  std::vector<std::filesystem::path> train;
  Holdout validation{.fraction = 0.2};
  Holdout test;
  std::int64_t split_seed = 0;
  std::optional<std::int64_t> validation_seed;
  std::vector<std::string> split_by;
  std::vector<std::string> target;
  Task task = Task::automatic;
  std::vector<std::string> inputs;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  Normalize normalize = Normalize::standard;
  std::vector<std::string> numeric;
  Guessed<std::int64_t> min_category_rows;
  std::int64_t max_categories = 100'000;
  std::optional<GenerateOptions> generate;
  bool detect_text = false;
  std::int64_t text_components = 8;
  bool text_target_encoding = true;
  static constexpr std::int64_t usual_text_bytes = 4'000'000;
  std::optional<std::int64_t> max_text_bytes;
  std::optional<std::int64_t> max_validation_rows;

  SplitKind split = SplitKind::automatic;
  std::optional<std::string> group;
  std::optional<std::string> time;
  bool group_duplicates = true;
  std::optional<std::string> id;
  std::optional<std::string> weight;
  bool weighted_metrics = true;
  ClassWeights class_weights;
  std::optional<std::string> positive;
  TargetTransform target_transform = TargetTransform::none;
  bool keep_nonnegative = false;

  LabelFiles labels;
  ReadOptions read;
  CellOptions cells;
  CacheChoice cache;
  /// The members from here on are not config keys.
  ///
  /// The format version that a resumed run began with.
  int format = current_format;
  /// The entries of `model.monotone`, under the table's own column names. Entries of `none` are
  /// left out.
  Directions monotone;
  /// The schema of an existing model. If it is set, that model's inputs are read as the model reads
  /// them.
  std::shared_ptr<const Schema> known;
  /// A table in memory that replaces `train`.
  std::shared_ptr<const ArrowTable> frame;
  /// A table in memory that replaces `validation`.
  std::shared_ptr<const ArrowTable> validation_frame;

  void declare(Options& options);
  InferenceRules rules() const {
    return format == 1 ? InferenceRules::basic : InferenceRules::full;
  }
  /// The kind of split in effect. It is never `automatic`.
  SplitKind split_kind() const;
  /// The keys that affect only how a table is encoded. They change neither its cells nor its split.
  static std::vector<std::string> encoding_keys();
};

}  // namespace descent

#pragma once

#include <filesystem>
#include <optional>

#include "descent/nn/architecture.hpp"
#include "descent/nn/loss.hpp"
#include "descent/optim/length.hpp"
#include "descent/optim/recipe.hpp"
#include "descent/settings/decision.hpp"
#include "descent/settings/expectation.hpp"
#include "descent/settings/sweep_options.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// An option that is either a count or one special word, such as `batch_size: 64` or
/// `batch_size: all`.
struct CountOrWord {
  std::string_view word;
  std::optional<std::int64_t> count{};
};

template <>
struct Codec<CountOrWord> {
  static void read(const Value& value, CountOrWord& target, const Place& place);
  static Value write(const CountOrWord& source);
  static Value schema(const CountOrWord& fallback);
};

struct ModelOptions {
  Architecture architecture;
  Directions monotone;
  std::optional<std::filesystem::path> init_from;
  std::vector<std::string> init_skip;
  /// Which network of `init_from` to start from, counted from 1.
  std::optional<std::int64_t> init_member;
  bool fresh_encoders = false;

  void declare(Options& options);
  /// Whether `init_skip` matches the parameter.
  bool skips(const std::string& parameter) const;
};

struct EarlyStopping {
  std::string metric = "validation_loss";
  std::int64_t patience = 10;
  Tolerance min_delta{};
  std::int64_t start_from_epoch = 1;

  void declare(Options& options);
  /// Whether each epoch is scored after temperature scaling. The best epoch is then kept with its
  /// best temperature.
  bool calibrates() const { return metric == "validation_calibrated_loss"; }
};

enum class DeviceKind : std::uint8_t { cpu, cuda };
std::vector<std::string> choice_names(DeviceKind);

enum class Precision : std::uint8_t { float32, bf16 };
std::vector<std::string> choice_names(Precision);

struct TrainOptions {
  /// After a config has been read, exactly one of `epochs` and `steps` is set.
  std::optional<std::int64_t> epochs = 20;
  std::optional<std::int64_t> steps;
  CountOrWord batch_size{"all", 64};
  std::int64_t accumulate = 1;
  bool shuffle = true;
  CountOrWord threads{"auto"};
  std::int64_t workers = 1;
  DeviceKind device = DeviceKind::cpu;
  Precision precision = Precision::float32;
  std::optional<EarlyStopping> early_stopping;
  /// After a config has been read, this is never 0.
  std::optional<std::int64_t> folds;
  /// The only fold to train, counted from 1.
  std::optional<std::int64_t> fold;
  std::optional<Epochs> schedule_epochs;
  bool refit = false;
  std::optional<double> time_limit;
  std::optional<std::vector<std::int64_t>> max_steps;

  void declare(Options& options);
  Epochs length() const {
    return steps ? Epochs(static_cast<double>(*steps), Length::Unit::steps) : Epochs(*epochs);
  }
  /// The number of rows in a batch, if there are `rows` training rows.
  std::size_t batch_rows(std::size_t rows) const {
    return batch_size.count ? std::min<std::size_t>(*batch_size.count, rows) : rows;
  }
};

enum class Selection : std::uint8_t { greedy, mean };
std::vector<std::string> choice_names(Selection);

struct EnsembleOptions {
  /// Each member is a map of settings.
  std::vector<Value> members;
  Selection selection = Selection::greedy;

  void declare(Options& options);
};

enum class Calibration : std::uint8_t { none, temperature };
std::vector<std::string> choice_names(Calibration);

struct CheckpointOptions {
  std::optional<std::int64_t> every_steps;
  std::optional<double> every_seconds;
  std::int64_t keep = 3;

  void declare(Options& options);
};

/// Every setting of a run.
struct RunConfig {
  std::int64_t seed = 0;
  DataOptions data;
  ModelOptions model;
  Loss loss;
  Recipe recipe;
  TrainOptions train;
  std::optional<EnsembleOptions> ensemble;
  Calibration calibration = Calibration::none;
  std::optional<Decision> decision;
  /// The settings in which the student differs from this config.
  std::optional<Value> distill;
  CheckpointOptions checkpoint;
  Expectations expect;
  std::optional<SweepOptions> sweep;

  void declare(Options& options);
  bool chooses_threshold() const { return decision && !decision->threshold; }
  /// Resets the options that concern a whole fit, such as `ensemble` and `calibration`. The options
  /// for training one network remain.
  void clear_fit_options();
  /// The seed of the random streams. It is `seed`, unless `train.fold` is set; each fold derives a
  /// seed of its own from `seed`.
  std::int64_t own_seed() const;
  /// How many rows go through the network at once, summed over all workers, if there are `rows`
  /// training rows.
  std::size_t rows_at_once(std::size_t rows) const;
};

/// Returns the config with the task and the loss filled in, and without its sweep.
RunConfig resolved_for(RunConfig config, Task task);

/// A run that is resumed has its weights in its checkpoints, and can do without `model.init_from`.
enum class Start : std::uint8_t { fresh, resumed };

/// The sample sizes that a short time limit may have set in the `data` section.
struct SampleSizes {
  std::optional<std::int64_t> text_bytes;
  std::optional<std::int64_t> validation_rows;
};

/// The settings of a run, and the tree that they were read from. The tree knows the file and line
/// of each setting.
struct Config {
  RunConfig run;
  Value tree;
  /// Like `tree`, but without the settings that a preset adds.
  Value given = Value::map();
  Start start = Start::fresh;
  /// If this is set, it is a copy of `model.init_from`, and is read instead of the original.
  std::optional<std::filesystem::path> initial_copy{};
  /// For a resumed run, the sample sizes that it began with.
  std::optional<SampleSizes> sample_sizes{};
  /// For a resumed run, the members that its ensemble began with. They replace a preset's members.
  std::vector<Value> stored_members{};

  /// Reports a problem with the setting at a dotted key, along with the line where it was written.
  void report(Problems& problems, const std::string& key, std::string_view message) const {
    problems.add(origin_of(tree, key), key, message);
  }
};

/// Reads the settings from a tree as it stands, and checks each section by itself.
Config read_settings(Value tree, Problems& problems);

/// Reads one section of a tree. A faulty option is reported and keeps its default.
template <class Section>
Section read_section(const Value& tree, std::string_view name, Problems& problems) {
  Section section;
  const Value* given = tree.find(name);
  Codec<Section>::read(given != nullptr ? *given : Value::map(), section, Place(problems));
  return section;
}

/// Returns the value of `section.key`. Returns null if the key is absent or was reset.
const Value* setting_in(const Value& tree, std::string_view section, std::string_view key);

}  // namespace descent

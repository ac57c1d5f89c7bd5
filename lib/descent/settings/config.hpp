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

/// A count, or the word that stands in for one.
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
  /// From 1.
  std::optional<std::int64_t> init_member;
  bool fresh_encoders = false;

  void declare(Options& options);
  /// Whether `init_skip` matches the parameter.
  bool skips(const std::string& parameter) const;
};

struct EarlyStopping {
  std::string metric = "validation_loss";
  std::int64_t patience = 10;
  double min_delta = 0;
  std::int64_t start_from_epoch = 1;

  void declare(Options& options);
  /// Whether each epoch is judged, and the best is kept, at its best temperature.
  bool calibrates() const { return metric == "validation_calibrated_loss"; }
};

enum class DeviceKind : std::uint8_t { cpu, cuda };
std::vector<std::string> choice_names(DeviceKind);

struct TrainOptions {
  /// Once read, just one of these two is set.
  std::optional<std::int64_t> epochs = 20;
  std::optional<std::int64_t> steps;
  CountOrWord batch_size{"all", 64};
  std::int64_t accumulate = 1;
  bool shuffle = true;
  CountOrWord threads{"auto"};
  std::int64_t workers = 1;
  DeviceKind device = DeviceKind::cpu;
  std::optional<EarlyStopping> early_stopping;
  /// Once read, never 0.
  std::optional<std::int64_t> folds;
  /// From 1.
  std::optional<std::int64_t> fold;
  std::optional<Epochs> schedule_epochs;
  bool refit = false;
  std::optional<double> time_limit;
  std::optional<std::vector<std::int64_t>> max_steps;

  void declare(Options& options);
  Epochs length() const {
    return steps ? Epochs(static_cast<double>(*steps), Length::Unit::steps) : Epochs(*epochs);
  }
  /// Of so many training rows.
  std::size_t batch_rows(std::size_t rows) const {
    return batch_size.count ? std::min<std::size_t>(*batch_size.count, rows) : rows;
  }
};

enum class Selection : std::uint8_t { greedy, mean };
std::vector<std::string> choice_names(Selection);

struct EnsembleOptions {
  /// Each is a map of settings.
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
  CheckpointOptions checkpoint;
  Expectations expect;
  std::optional<SweepOptions> sweep;

  void declare(Options& options);
  bool chooses_threshold() const { return decision && !decision->threshold; }
  /// Drops the options that concern a whole fit, and leaves those of one network.
  void clear_fit_options();
  /// What random streams start from: `seed`, or for one fold a seed that is made from it.
  std::int64_t own_seed() const;
  /// How many of so many training rows go through the network together, over all workers.
  std::size_t rows_at_once(std::size_t rows) const;
};

/// With the task and the loss filled in, and no sweep.
RunConfig resolved_for(RunConfig config, Task task);

/// A run that is resumed has its weights in its checkpoints, and can do without `model.init_from`.
enum class Start : std::uint8_t { fresh, resumed };

/// What a short time limit may have set in the `data` section.
struct SampleSizes {
  std::optional<std::int64_t> text_bytes;
  std::optional<std::int64_t> validation_rows;
};

/// Settings, and the tree that they were read from, which knows the file and line of each.
struct Config {
  RunConfig run;
  Value tree;
  /// The same tree without what a preset adds.
  Value given = Value::map();
  Start start = Start::fresh;
  /// A copy of `model.init_from` that stands in for it.
  std::optional<std::filesystem::path> initial_copy{};
  /// Those that a resumed run began with.
  std::optional<SampleSizes> sample_sizes{};
  /// Those of a resumed run's ensemble. They stand in for a preset's.
  std::vector<Value> stored_members{};

  /// Reports a fault of the setting at a dotted key, with the line that wrote it.
  void report(Problems& problems, const std::string& key, std::string_view message) const {
    problems.add(origin_of(tree, key), key, message);
  }
};

/// Reads a tree as it stands, and checks each section by itself.
Config read_settings(Value tree, Problems& problems);

/// One section of a tree. What is faulty keeps its default.
template <class Section>
Section read_section(const Value& tree, std::string_view name, Problems& problems) {
  Section section;
  const Value* given = tree.find(name);
  Codec<Section>::read(given != nullptr ? *given : Value::map(), section, Place(problems));
  return section;
}

/// Null unless the tree's section has the key and it is not reset.
const Value* setting_in(const Value& tree, std::string_view section, std::string_view key);

}  // namespace descent

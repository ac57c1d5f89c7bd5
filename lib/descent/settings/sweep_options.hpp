#pragma once

#include <algorithm>
#include <optional>

#include "descent/core/options.hpp"

namespace descent {

enum class SweepMethod : std::uint8_t { automatic, grid, random, tpe };
std::vector<std::string> choice_names(SweepMethod);

/// The values that a sweep may give one key: a list of choices, or a range such as
/// `{uniform: [0, 1]}`.
struct SweepParameter {
  enum class Kind : std::uint8_t { choices, uniform, log_uniform, integer, log_integer };

  std::string key;
  Kind kind = Kind::choices;
  /// The choices, or the two ends of the range. A range includes its ends.
  std::vector<Value> values;
  /// For each choice, the ranges that are nested in it. Their keys are relative to the choice, such
  /// as `momentum` within a choice of optimizer.
  std::vector<std::vector<SweepParameter>> inner{};

  bool is_whole() const { return kind == Kind::integer || kind == Kind::log_integer; }
  bool is_logarithmic() const { return kind == Kind::log_uniform || kind == Kind::log_integer; }
};

/// In the list, a section such as `optimizer` comes before the keys inside it. Those keys therefore
/// apply on top of each choice for the section.
struct SweepParameters {
  std::vector<SweepParameter> list;
};

template <>
struct Codec<SweepParameters> {
  static void read(const Value& value, SweepParameters& target, const Place& place);
  static Value write(const SweepParameters& source);
  static Value schema(const SweepParameters& fallback);
};

/// Successive halving: all trials run `min_epochs`; then the best 1 / factor go on for `factor`
/// times as long, and so on.
struct Halving {
  std::int64_t min_epochs = 2;
  std::int64_t factor = 3;

  void declare(Options& options);
};

enum class Varied : std::uint8_t { seed, split };
std::vector<std::string> choice_names(Varied);

/// The `sweep` section of a config.
struct SweepOptions {
  /// The most trials that a grid may have, unless `trials` allows more.
  static constexpr std::int64_t largest_grid = 100'000;

  SweepMethod method = SweepMethod::automatic;
  std::optional<std::int64_t> trials;
  std::string metric = "validation_loss";
  SweepParameters parameters;
  std::int64_t repeats = 1;
  std::vector<Varied> vary{Varied::seed};
  std::optional<Halving> halving;
  std::int64_t generation = 4;
  /// Whether the same settings may be drawn twice, as in a resumed sweep of an earlier format. This
  /// is not a config key.
  bool with_replacement = false;

  void declare(Options& options);
  bool varies(Varied what) const { return std::ranges::count(vary, what) > 0; }
};

}  // namespace descent

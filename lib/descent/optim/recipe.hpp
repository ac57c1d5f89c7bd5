#pragma once

#include <optional>
#include <string>
#include <vector>

#include "descent/core/initializer.hpp"
#include "descent/optim/constraint.hpp"
#include "descent/optim/regularizer.hpp"
#include "descent/optim/rule.hpp"
#include "descent/optim/schedule.hpp"
#include "descent/optim/wrappers.hpp"

namespace descent {

/// What differs for the parameters whose names match. A section replaces the recipe's whole.
struct ParamSpec {
  /// A glob such as "*.bias".
  std::string match{};
  std::optional<double> lr_mult{};
  std::optional<double> decay_mult{};
  std::optional<bool> frozen{};
  /// For whoever makes the variables; an optimizer leaves their first values alone.
  std::optional<Initializer> init{};
  std::optional<Rule> optimizer{};
  std::optional<Schedule> schedule{};
  std::optional<Regularizer> regularizer{};
  std::optional<Constraints> constraint{};

  void declare(Options& options);
};

/// Everything that decides how gradients become updates.
struct Recipe {
  Rule optimizer{};
  Schedule schedule{};
  Regularizer regularizer{};
  Constraints constraint{};
  /// Every entry that matches applies, a later one replacing an earlier one key by key.
  std::vector<ParamSpec> params{};
  /// A factor on the momentum or beta1 of `optimizer`.
  std::optional<Schedule> momentum_schedule{};
  std::optional<Lookahead> lookahead{};
  std::optional<Averaging> averaging{};

  void declare(Options& options);

  /// Gives each schedule without `total_steps` this length.
  void default_length(std::int64_t total_steps);
};

/// A setting of one parameter, and the `params` entry that it came from, if any.
template <class T>
struct Setting {
  T value;
  std::optional<std::size_t> entry = std::nullopt;
};

/// What a recipe means for one parameter.
struct ResolvedSpec {
  Setting<double> lr_mult{1};
  Setting<double> decay_mult{1};
  Setting<bool> frozen{false};
  Setting<std::optional<Initializer>> init{};
  Setting<Rule> optimizer{};
  Setting<Schedule> schedule{};
  Setting<Regularizer> regularizer{};
  Setting<Constraints> constraint{};
};

ResolvedSpec resolve(const Recipe& recipe, const std::string& name);

/// Reports each regularizer that cannot work on the trained tensors under it.
void report_misfits(const Recipe& recipe, const std::vector<NamedShape>& trainable,
                    const Value& config, Problems& problems);

/// Reports each entry that matches none of the names. `config` is the tree that the recipe was read
/// from, if any, and lends its line numbers.
void report_unmatched(const Recipe& recipe, const std::vector<std::string>& names,
                      const Value& config, Problems& problems);

}  // namespace descent

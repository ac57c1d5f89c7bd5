#pragma once

#include <optional>
#include <string>
#include <vector>

#include "descent/core/initializer.hpp"
#include "descent/optim/averaging.hpp"
#include "descent/optim/constraint.hpp"
#include "descent/optim/lookahead.hpp"
#include "descent/optim/regularizer.hpp"
#include "descent/optim/rule.hpp"
#include "descent/optim/sam.hpp"
#include "descent/optim/schedule.hpp"

namespace descent {

/// Settings that override the recipe's for the parameters whose names match. A section such as
/// `optimizer` replaces the recipe's section as a whole; the two are not merged.
struct ParamSpec {
  /// A glob such as "*.bias".
  std::string match{};
  std::optional<double> lr_mult{};
  std::optional<double> decay_mult{};
  std::optional<bool> frozen{};
  /// This is for the code that creates the variables. An optimizer does not initialize them.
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
  /// Every entry that matches a parameter applies to it. If two entries set the same key, the later
  /// one wins.
  std::vector<ParamSpec> params{};
  /// A factor on the momentum or beta1 of `optimizer`.
  std::optional<Schedule> momentum_schedule{};
  std::optional<Lookahead> lookahead{};
  std::optional<Averaging> averaging{};
  std::optional<Sam> sam{};

  void declare(Options& options);

  bool uses_lbfgs() const;
  /// Whether a step evaluates the loss more than once.
  bool reevaluates_loss() const { return sam || uses_lbfgs(); }

  /// Returns each schedule with its dotted config key. The pointers point into this recipe.
  std::vector<std::pair<std::string, Schedule*>> schedules();
  /// See Schedule::fix_lengths.
  void fix_lengths(RunLength run);
};

}  // namespace descent

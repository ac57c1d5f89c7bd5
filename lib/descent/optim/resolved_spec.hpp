#pragma once

#include "descent/optim/recipe.hpp"

// What a recipe means for the parameters at hand, and whether it fits them.

namespace descent {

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

  /// Such a rule makes the weights from its average, and would undo other changes to them.
  bool keeps_own_average() const;
};

ResolvedSpec resolve(const Recipe& recipe, const std::string& name);

/// Says why the settings of a parameter contradict each other. It is empty if they do not.
std::string find_conflict(const Recipe& recipe, const std::string& name);

/// Reports such a conflict, and each regularizer that cannot work on the trained tensors under it.
void report_misfits(const Recipe& recipe, const std::vector<NamedShape>& trainable,
                    const Value& config, Problems& problems);

/// Reports each entry that matches none of the names. `config` is the tree that the recipe was read
/// from, if any, and lends its line numbers.
void report_unmatched(const Recipe& recipe, const std::vector<std::string>& names,
                      const Value& config, Problems& problems);

}  // namespace descent

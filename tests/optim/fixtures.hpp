#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "descent/config/yaml.hpp"
#include "descent/optim/constraints.hpp"
#include "descent/optim/optimizer.hpp"
#include "descent/optim/regularizers.hpp"
#include "descent/optim/rules.hpp"
#include "descent/optim/schedules.hpp"
#include "support/checks.hpp"

namespace descent::test {

using Floats = std::vector<float>;

inline Floats floats_of(const Tensor& tensor) {
  return {tensor.values().begin(), tensor.values().end()};
}

inline Tensor vector_of(const Floats& values) { return Tensor::of({values.size()}, values); }

inline void check_near(const Tensor& actual, const Floats& expected, double epsilon = 1e-6) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(actual[i] == doctest::Approx(expected[i]).epsilon(epsilon));
  }
}

inline Recipe recipe_from(const std::string& yaml) {
  Problems problems;
  return from_value<Recipe>(parse_yaml(yaml, std::make_shared<Source>(), problems));
}

/// Every rule that can do with gradients alone.
inline std::vector<Rule> gradient_rules() {
  std::vector<Rule> rules = Rule::registry().defaults();
  std::erase_if(rules, [](const Rule& rule) { return rule.type() == Lbfgs::type; });
  return rules;
}

/// A matrix `w` and a vector `b`, the same each time.
inline Variables two_variables() {
  return {{"w", Tensor::of({3, 2}, {1, -2, 3, 0.5, -1, 2})}, {"b", vector_of({0.5, -1, 2})}};
}

inline Gradients random_gradients(const Variables& variables, std::int64_t step) {
  Gradients gradients;
  for (const Variable& variable : variables) {
    gradients.push_back({variable.name, Tensor::zeros(variable.value.shape())});
    Initializer(init::Normal{.stddev = 1})
        .fill(gradients.back().value, Random(step, variable.name));
  }
  return gradients;
}

inline void take_steps(Optimizer& optimizer, int steps) {
  for (int i = 0; i < steps; ++i) {
    optimizer.apply_gradients(random_gradients(optimizer.variables(), optimizer.iterations()));
  }
}

/// The iteration count, then every value and slot.
inline Floats state_of(Optimizer& optimizer) {
  Floats all{static_cast<float>(optimizer.iterations())};
  const auto append = [&](const Tensor& tensor) {
    all.insert(all.end(), tensor.values().begin(), tensor.values().end());
  };
  for (const Variable& variable : optimizer.variables()) {
    append(variable.value);
  }
  for (const NamedTensor& slot : optimizer.get_weights().slots) {
    append(slot.tensor);
  }
  return all;
}

inline Variables copied_variables(const Optimizer& optimizer) {
  Variables copies = optimizer.variables();
  for (Variable& variable : copies) {
    variable.value = variable.value.clone();
  }
  return copies;
}

/// A new optimizer, from the config, the values and the weights of another.
inline Optimizer rebuilt(Optimizer& original) {
  Optimizer copy(recipe_from(to_yaml(to_value(original.recipe()))), copied_variables(original));
  copy.set_weights(original.get_weights());
  return copy;
}

}  // namespace descent::test

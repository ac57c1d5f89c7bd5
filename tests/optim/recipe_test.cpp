#include "descent/optim/accumulator.hpp"
#include "optim/fixtures.hpp"

namespace descent::test {
namespace {

Rule rule_with(Rule rule, const char* key, double number) {
  Value config = to_value(rule);
  config.set(key, number);
  return from_value<Rule>(config);
}

/// The values after one step of plain descent at the rate 1.
Floats after_one_step(Recipe recipe, const Variables& variables, const Gradients& gradients) {
  recipe.optimizer = Sgd{.learning_rate = 1};
  Optimizer optimizer(recipe, variables);
  optimizer.apply_gradients(gradients);
  const Floats state = state_of(optimizer);
  return {state.begin() + 1, state.end()};
}

}  // namespace

TEST_CASE("for every rule, the multipliers multiply, and zero does what it says") {
  for (Rule rule : gradient_rules()) {
    CAPTURE(rule.type());
    rule = rule.type() == "prodigy" ? Prodigy{.initial_estimate = 0.1} : rule;
    const auto state_after = [&](double rate, double decay, const ParamSpec& spec) {
      Optimizer optimizer(
          {.optimizer = rule_with(rule_with(rule, "learning_rate", rate), "weight_decay", decay),
           .regularizer = regularizer::L2{decay},
           .params = {spec}},
          two_variables());
      take_steps(optimizer, 3);
      return floats_of(optimizer.variables()[0].value);
    };
    const ParamSpec plain{.match = "*"};
    CHECK(state_after(0.125, 0.5, {.match = "*", .lr_mult = 2, .decay_mult = 0.5}) ==
          state_after(0.25, 0.25, plain));
    CHECK(state_after(0.25, 0.5, {.match = "*", .decay_mult = 0}) == state_after(0.25, 0, plain));
    CHECK(state_after(0.25, 0.5, plain) != state_after(0.25, 0, plain));
    CHECK(state_after(0.25, 0.5, {.match = "*", .lr_mult = 0}) ==
          floats_of(two_variables()[0].value));
  }
}

TEST_CASE("the regularizer and the constraint reach every rule") {
  for (const Rule& rule : gradient_rules()) {
    CAPTURE(rule.type());
    Optimizer whole({.optimizer = rule,
                     .regularizer = regularizer::L2{0.5},
                     .constraint = {constraint::ClipValue{1}}},
                    two_variables());
    take_steps(whole, 3);
    const Variables variables = two_variables();
    Optimizer by_hand(rule, variables);
    for (int step = 0; step < 3; ++step) {
      const Gradients gradients = random_gradients(variables, step);
      for (std::size_t v = 0; v < variables.size(); ++v) {
        for (std::size_t i = 0; i < variables[v].value.size(); ++i) {
          float& g = gradients[v].value[i];
          g = std::clamp(g + 0.5F * variables[v].value[i], -1.0F, 1.0F);
        }
      }
      by_hand.apply_gradients(gradients);
    }
    CHECK(state_of(whole) == state_of(by_hand));
  }
}

TEST_CASE("with zero gradients every rule only decays, even at zero momentum") {
  for (Rule rule : gradient_rules()) {
    CAPTURE(rule.type());
    rule.set_learning_rate(0.5);
    rule.set_momentum(0);
    const Variable x{"x", vector_of({4, 0})};
    if (rule.type() == "prodigy") {
      rule = Prodigy{.learning_rate = 0.5, .beta1 = 0, .beta2 = 0, .initial_estimate = 1};
    }
    const double decay = rule.type() == "lamb" ? 0.1 : 1;  // its trust ratio cancels the size
    Optimizer(rule_with(rule, "weight_decay", decay), {x})
        .apply_gradients({{"x", vector_of({0, 0})}});
    // FTRL solves for its weights from the gradients alone.
    check_near(x.value, {rule.type() == "ftrl" ? 0.0F : 2.0F, 0});
  }
}

TEST_CASE("constraints apply in order, and a global norm covers just the tensors under it") {
  const Variables variables{{"a", vector_of({0})}, {"b", vector_of({0})}, {"c", vector_of({0})}};
  const Recipe recipe = recipe_from(
      "constraint: [{type: clip_value, threshold: 4}, clip_global_norm]\n"
      "params: [{match: c, constraint: none}]");
  const Floats values = after_one_step(
      recipe, variables, {{"a", vector_of({3})}, {"b", vector_of({9})}, {"c", vector_of({7})}});
  check_near(vector_of(values), {-0.6F, -0.8F, -7});
}

TEST_CASE("unit_norm scales each row, and leaves a row of zeros") {
  const Variables variables{{"w", Tensor::of({2, 2}, {0.3F, 0.4F, 0, 0})}};
  const Floats values = after_one_step({.constraint = {constraint::UnitNorm{}}}, variables,
                                       {{"w", Tensor::zeros({2, 2})}});
  check_near(vector_of(values), {0.6F, 0.8F, 0, 0});
}

TEST_CASE("group lasso joins a unit's weights and bias, and refuses tensors that do not fit") {
  const Variables variables{{"w", Tensor::of({2, 2}, {1, 2, 0, 0})}, {"b", vector_of({2, 0})}};
  const Gradients zeros{{"w", Tensor::zeros({2, 2})}, {"b", Tensor::zeros({2})}};
  regularizer::GroupLasso lasso{.coefficient = 1.5, .together = true};
  check_near(vector_of(after_one_step({.regularizer = lasso}, variables, zeros)),
             {0.5, 1, 0, 0, 1, 0});
  lasso.groups = regularizer::Groups::columns;
  check_mentions(error_of([&] { Optimizer({.regularizer = lasso}, variables); }),
                 {"'w' has 2", "'b' has 1"});
}

TEST_CASE("a sparse gradient moves only its rows, as the dense one would") {
  for (const Rule& rule : gradient_rules()) {
    CAPTURE(rule.type());
    const Recipe recipe{.optimizer = rule_with(rule, "weight_decay", 0.5),
                        .regularizer = regularizer::L2{0.1}};
    const Variable table = two_variables().front();
    Optimizer sparse(recipe, {table});
    const Gradient gradient{"w", Tensor::of({3, 2}, {1, 2, 3, 4, 5, -6}), {{2, 0, 2}}};
    if (rule.reach() > Reach::row) {
      check_mentions(error_of([&] { sparse.apply_gradients({gradient}); }), {rule.type(), "dense"});
      continue;
    }
    const Variable rows{"w", Tensor::of({2, 2}, {1, -2, -1, 2})};
    Optimizer dense(recipe, {rows});
    for (int step = 0; step < 3; ++step) {
      sparse.apply_gradients({gradient});
      dense.apply_gradients({{"w", Tensor::of({2, 2}, {3, 4, 6, -4})}});
    }
    CHECK(floats_of(table.value) ==
          Floats{rows.value[0], rows.value[1], 3, 0.5, rows.value[2], rows.value[3]});
    for (const NamedTensor& slot : sparse.get_weights().slots) {
      const float initial = rule.type() == "ftrl" && slot.name == "w/squares" ? 0.1F : 0;
      CHECK((slot.tensor.shape().empty() || slot.tensor(1, 0) == initial));
    }
  }
}

TEST_CASE("an accumulator weights each part by its rows") {
  GradientAccumulator accumulator;
  for (int window = 0; window < 2; ++window) {
    accumulator.add({{"a", vector_of({1, 2})}, {"b", vector_of({8})}}, 3);
    accumulator.add({{"a", vector_of({std::nanf(""), 0})}}, 0);
    accumulator.add({{"a", vector_of({5, 2})}}, 1);
    check_mentions(
        error_of([&] { accumulator.add({{"b", vector_of({1})}, {"a", vector_of({1})}}, 1); }),
        {"'a'", "[1]"});
    const Gradients& mean = accumulator.take_mean();
    CHECK(floats_of(mean.at(0).value) == Floats{2, 2});
    CHECK(floats_of(mean.at(1).value) == Floats{6});
  }
  accumulator.add({{"b", vector_of({1})}}, 1);
  CHECK(accumulator.take_mean().size() == 1);
}

}  // namespace descent::test

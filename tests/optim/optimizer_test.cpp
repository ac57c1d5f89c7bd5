#include <limits>
#include <thread>

#include "descent/core/denormals.hpp"
#include "optim/fixtures.hpp"

namespace descent::test {
namespace {

/// Half the sum of squares, whose gradient is the value itself.
class HalfSquares final : public Objective {
 public:
  explicit HalfSquares(Variables variables) : variables_(std::move(variables)) {}

  double evaluate(Gradients& gradients) override {
    for (const Gradient& gradient : gradients) {
      gradient.value.assign(std::ranges::find(variables_, gradient.name, &Variable::name)->value);
    }
    double loss = 0;
    for (const Variable& variable : variables_) {
      for (const float value : variable.value.values()) {
        loss += value * value / 2;
      }
    }
    return loss;
  }

 private:
  Variables variables_;
};

}  // namespace

TEST_CASE("minimize returns the loss, takes a list of variables and counts one step") {
  const Variables variables{
      {"a", vector_of({2})}, {"b", vector_of({4})}, {"c", vector_of({6}), false}};
  Optimizer optimizer(Sgd{.learning_rate = 0.5}, variables, {.name = "mine"});
  GlobalStep global_step = 10;
  CHECK(optimizer.minimize(HalfSquares(variables), {.global_step = &global_step}) == 28);
  optimizer.minimize(HalfSquares(variables), {.variables = Variables{variables[1]}});
  CHECK(state_of(optimizer) == Floats{2, 1, 1, 6});
  CHECK(global_step == 11);
  CHECK(optimizer.name() == "mine");
  CHECK(optimizer.compute_gradients(HalfSquares(variables)).gradients.size() == 2);
  CHECK(optimizer.iterations() == 2);
}

TEST_CASE("a variable without a gradient keeps its value and its slots, step count included") {
  const Variables variables = two_variables();
  Optimizer optimizer(AdamW{.learning_rate = 0.1, .weight_decay = 0.1}, variables);
  take_steps(optimizer, 2);
  const Floats value = floats_of(variables[0].value);
  const Floats moment = floats_of(optimizer.slot("w", "m"));
  optimizer.apply_gradients(std::map<std::string, Tensor>{{"b", vector_of({1, 1, 1})}});
  CHECK(floats_of(variables[0].value) == value);
  CHECK(floats_of(optimizer.slot("w", "m")) == moment);
  CHECK(optimizer.slot("w", "step")[0] == 2);
  CHECK(optimizer.slot("b", "step")[0] == 3);
}

TEST_CASE("a bad gradient is an error that changes nothing") {
  Optimizer optimizer(recipe_from("regularizer: l2"), two_variables());
  take_steps(optimizer, 1);
  const Floats before = state_of(optimizer);
  const Gradient good = random_gradients(optimizer.variables(), 5).front();
  const auto after_good = [&](const Gradient& bad) {
    return error_of<Error>([&] { optimizer.apply_gradients({good, bad}); });
  };
  check_mentions(after_good({"bb", vector_of({1, 2, 3})}), {"'bb'", "'b'"});
  check_mentions(after_good({"b", vector_of({1, 2})}), {"[2]", "[3]"});
  check_mentions(after_good({"b", vector_of({1, std::numeric_limits<float>::infinity(), 3})}),
                 {"'b'", "finite"});
  check_mentions(after_good(good), {"two gradients"});
  check_mentions(after_good({"b", vector_of({1}), {{3}}}), {"row 3"});
  optimizer.set_learning_rate([](std::int64_t) { return -1.0; });
  check_mentions(after_good({"b", vector_of({1, 2, 3})}), {"-1"});
  CHECK(state_of(optimizer) == before);
}

TEST_CASE("the scan for non-finite gradients can be switched off") {
  const Variable x{"x", vector_of({1})};
  Optimizer(Sgd{}, {x}, {.check_finite = false})
      .apply_gradients({{"x", vector_of({std::nanf("")})}});
  CHECK(std::isnan(x.value[0]));
}

TEST_CASE("an update flushes denormals, and gives the thread its mode back") {
  const Variable w{"w", vector_of({0})};
  Optimizer optimizer(Sgd{.learning_rate = 1e-20}, {w});
  optimizer.apply_gradients({{"w", vector_of({1e-20F})}});
  REQUIRE_FALSE(denormals_are_flushed());
  CHECK(w.value[0] == 0);
}

TEST_CASE("an average that warms up keeps (1 + n) / (10 + n), until its decay is less") {
  const Variable w{"w", vector_of({0})};
  Optimizer optimizer(Recipe{.optimizer = Sgd{.learning_rate = 1},
                             .averaging = Averaging{.decay = 0.2, .warmup = true}},
                      {w});
  // w is 1, 2, 3, and the shares kept are 0, 2/11 and 0.2.
  for (const float expected : {1.0F, 20.0F / 11, 4.0F / 11 + 2.4F}) {
    optimizer.apply_gradients({{"w", vector_of({-1})}});
    check_near(optimizer.slot("w", "average"), {expected});
  }
}

TEST_CASE("options set in C++ get the checks of a config") {
  check_mentions(error_of([] { Optimizer(Adam{.beta1 = 1}, {}); }), {"optimizer.beta1", "below 1"});
  check_mentions(error_of([] { Optimizer({.params = {{.match = "v*"}}}, two_variables()); }),
                 {"'v*'"});
  check_mentions(error_of([] { Optimizer({.schedule = schedule::Cosine{}}, {}); }),
                 {"total_steps"});
  check_mentions(error_of([] { Optimizer(Sgd{}, {{"x", {}}, {"x", {}}}); }), {"two variables"});
}

TEST_CASE("a wrapped buffer is updated in place, and a caller's gradient is never written") {
  Floats mine{1, 2};
  const Tensor gradient = vector_of({30, 40});
  Optimizer optimizer(
      recipe_from("{optimizer: {type: sgd, learning_rate: 1}, constraint: clip_norm}"),
      {{"x", Tensor::wrap(mine.data(), {2})}});
  optimizer.apply_gradients({{"x", gradient}});
  check_near(vector_of(mine), {0.4F, 1.2F});
  CHECK(floats_of(gradient) == Floats{30, 40});
}

TEST_CASE("a gradient may be another variable's own tensor, as those of a * b are") {
  const Variable a{"a", vector_of({1})};
  const Variable b{"b", vector_of({2})};
  Optimizer optimizer(Sgd{.learning_rate = 0.25}, {a, b});
  optimizer.apply_gradients({{"a", b.value}, {"b", a.value}});
  CHECK(state_of(optimizer) == Floats{1, 0.5, 1.75});
}

TEST_CASE("updating each parameter by itself equals a step, and does not count as one") {
  const Recipe recipe =
      recipe_from("{schedule: {type: step, step_size: 1}, constraint: clip_norm, regularizer: l1}");
  Optimizer together(recipe, two_variables());
  Optimizer apart(recipe, two_variables());
  take_steps(together, 3);
  for (int step = 0; step < 3; ++step) {
    for (const Gradient& gradient : random_gradients(apart.variables(), step)) {
      apart.apply_gradient(gradient, step);
    }
  }
  Floats expected = state_of(together);
  expected.front() = 0;
  CHECK(state_of(apart) == expected);

  const Variable x{"x", vector_of({0})};
  Optimizer({.optimizer = Sgd{}, .params = {{.match = "x", .lr_mult = 2}}}, {x})
      .apply_gradient({"x", vector_of({1})}, 0, 0.25);
  CHECK(x.value[0] == -0.5);
  Optimizer spanning({.constraint = {constraint::ClipGlobalNorm{}}}, {x});
  check_mentions(error_of([&] { spanning.apply_gradient({"x", vector_of({1})}, 0); }),
                 {"clip_global_norm"});
}

TEST_CASE("slots are named, made on first use, and absent for frozen variables") {
  Optimizer optimizer(
      recipe_from("{optimizer: {amsgrad: true}, params: [{match: b, frozen: true}]}"),
      two_variables());
  CHECK(optimizer.slot_names().empty());
  take_steps(optimizer, 1);
  CHECK(floats_of(optimizer.add_slot("w", {"halves", init::Constant{0.5}})) == Floats(6, 0.5));
  CHECK(optimizer.add_slot("w", {"noise", init::Normal{}, Shape{7}}).shape() == Shape{7});
  optimizer.add_state({"calls"})[0] = 3;
  CHECK(optimizer.add_state({"calls"})[0] == 3);
  CHECK(optimizer.slot_names() ==
        std::vector<std::string>{"halves", "m", "noise", "step", "v", "v_max"});
  std::string names;
  for (const NamedTensor& slot : optimizer.get_weights().slots) {
    names += slot.name + ' ';
  }
  CHECK(names == "calls w/halves w/m w/noise w/step w/v w/v_max ");
  check_mentions(error_of([&] { optimizer.slot("b", "m"); }), {"frozen"});
  check_mentions(error_of([&] { optimizer.add_slot("w", {"m"}); }), {"itself uses"});
  optimizer.swap_averages();
  check_mentions(error_of([&] { optimizer.get_weights(); }), {"swap_averages"});
  optimizer.swap_averages();
  check_mentions(error_of([&] { optimizer.slot("w", "vmax"); }), {"'v_max'"});
}

TEST_CASE("weights of a wrong count, name or shape are refused whole") {
  Optimizer optimizer(Adam{}, two_variables());
  const OptimizerWeights fresh = optimizer.get_weights();
  take_steps(optimizer, 2);
  const Floats before = state_of(optimizer);
  std::vector<OptimizerWeights> bad(4, fresh);
  bad[0].slots.pop_back();
  bad[1].slots.back().name = "w/other";
  bad[2].slots.back().tensor = Tensor::zeros({2, 3});
  bad[3].slots.back() = bad[3].slots.front();
  for (const OptimizerWeights& weights : bad) {
    CHECK_THROWS_AS(optimizer.set_weights(weights), InputError);
    CHECK(state_of(optimizer) == before);
  }
}

TEST_CASE("rate and momentum can be set, or come from a callable or a schedule") {
  const Variable x{"x", vector_of({0})};
  const Gradients push{{"x", vector_of({-1})}};
  Optimizer optimizer(Sgd{.learning_rate = 1}, {x});
  const auto next_move = [&](Optimizer& mover) {
    x.value[0] = 0;
    mover.apply_gradients(push);
    return x.value[0];
  };
  optimizer.set_learning_rate(2);
  CHECK(next_move(optimizer) == 2);
  CHECK(optimizer.recipe().optimizer.learning_rate() == 2);
  optimizer.set_learning_rate([](std::int64_t step) { return static_cast<double>(step); });
  optimizer.set_momentum(0.5);
  CHECK(next_move(optimizer) == 1);
  CHECK(next_move(optimizer) == 2 * 1.5);
  optimizer.set_momentum([](std::int64_t step) { return step == 3 ? 0.25 : 0; });
  CHECK(next_move(optimizer) == 3 * 1.375);
  CHECK(next_move(optimizer) == 4);

  Optimizer scheduled(recipe_from("optimizer: {type: sgd, learning_rate: 1, momentum: 0.5}\n"
                                  "momentum_schedule: {type: step, step_size: 1, factor: 0.5}"),
                      {x});
  CHECK(next_move(scheduled) == 1);
  CHECK(next_move(scheduled) == 1.25);
  CHECK(next_move(scheduled) == 1 + 1.25 / 8);
  check_mentions(error_of([&] { Optimizer(Adagrad{}, {x}).set_momentum(0.5); }), {"no momentum"});
}

TEST_CASE("a change of momentum makes no slot before its first use") {
  Optimizer optimizer(Momentum{}, two_variables());
  optimizer.set_momentum(0.5);
  CHECK_THROWS_AS(optimizer.apply_gradients({{"unknown", vector_of({1})}}), InputError);
  CHECK(optimizer.slot_names().empty());
  optimizer.apply_gradients({{"b", vector_of({1, 1, 1})}});
  CHECK_NOTHROW(optimizer.register_spec("w", {.frozen = true}));
  CHECK(optimizer.get_weights().slots.size() == 1);
}

TEST_CASE("a spec is registered once, for exactly its variable") {
  const Variables variables{{"a*", vector_of({0})}, {"ab", vector_of({0})}};
  Optimizer optimizer(Momentum{.learning_rate = 1, .momentum = 0.5}, variables);
  optimizer.apply_gradients({{"ab", vector_of({-1})}});
  CHECK_THROWS_AS(optimizer.register_spec("a*", {.lr_mult = -1}), InputError);
  optimizer.register_spec("a*", {.lr_mult = 3});
  check_mentions(error_of([&] { optimizer.register_spec("a*", {}); }), {"already"});
  optimizer.apply_gradients({{"a*", vector_of({-1})}, {"ab", vector_of({-1})}});
  CHECK(variables[0].value[0] == 3);
  CHECK(variables[1].value[0] == 2.5);
}

TEST_CASE("a spec leaves the other variables' velocities in use, even at zero momentum") {
  Optimizer optimizer(Momentum{}, two_variables());
  optimizer.apply_gradients({{"b", vector_of({1, 1, 1})}});
  optimizer.set_momentum(0.0);
  optimizer.register_spec("w", {});
  optimizer.apply_gradients({{"b", vector_of({2, 3, 4})}});
  CHECK(floats_of(optimizer.slot("b", "velocity")) == Floats{2, 3, 4});
}

TEST_CASE("with use_locking, concurrent updates all arrive") {
  const Variable x{"x", Tensor::zeros({100})};
  Optimizer optimizer(Sgd{.learning_rate = 1}, {x}, {.use_locking = true});
  const Gradients push{{"x", vector_of(Floats(100, -1))}};
  GlobalStep global_step = 0;
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 500; ++i) {
          optimizer.apply_gradients(push, &global_step);
        }
      });
    }
  }
  CHECK(floats_of(x.value) == Floats(100, 2000));
  CHECK(optimizer.iterations() == 2000);
  CHECK(global_step == 2000);
}

}  // namespace descent::test

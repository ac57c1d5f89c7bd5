// The examples of docs/cpp/optimizer-library.md. Each checks its result against one worked out on
// paper.

#include <thread>

#include "descent/descent.hpp"
#include "expect.hpp"

using namespace descent;

namespace {

void rosenbrock() {
  Eigen::Vector2f point(-1.2F, 1);
  const Variable p{"p", wrap(point)};
  auto valley = autodiff::loss([&](autodiff::Tape& tape) {
    const auto x = tape.watch(p);
    return square(1 - x(0)) + 100 * square(x(1) - square(x(0)));
  });
  Optimizer optimizer(Sgd{.learning_rate = 1e-3, .momentum = 0.95}, {p});
  for (int step = 0; step < 1500; ++step) {
    optimizer.minimize(valley);  // point ends at (1, 1)
  }
  expect(point.x(), 1, 1e-3);
  expect(point.y(), 1, 1e-3);
}

void logistic_regression() {
  const Eigen::MatrixXf x{{0}, {0}, {0}, {1}, {1}, {1}};
  const Eigen::ArrayXf y{{0, 0, 1, 0, 1, 1}};
  const Variable w{"w", Tensor::zeros({1})};
  const Variable b{"b", Tensor::zeros({})};
  auto cross_entropy = autodiff::loss([&](autodiff::Tape& tape) {
    const auto logits = matmul(x, tape.watch(w)) + tape.watch(b);
    return mean(softplus(logits) - y * logits);
  });
  Optimizer optimizer(Adam{.learning_rate = 0.1}, {w, b});
  for (int step = 0; step < 300; ++step) {
    optimizer.minimize(cross_entropy);
  }
  expect(b.value[0], std::log(0.5), 1e-4);
  expect(w.value[0], std::log(4), 1e-4);
}

void own_objective() {
  struct Parabola : Objective {
    Variable x{"x", Tensor::of({}, {3})};

    double evaluate(Gradients& gradients) override {
      gradients.at(0).value[0] = 2 * x.value[0];
      return x.value[0] * x.value[0];
    }
  };
  Parabola parabola;
  Optimizer optimizer(Sgd{.learning_rate = 0.25}, {parabola.x});
  const double loss = optimizer.minimize(parabola);  // 9, and x is now 1.5
  expect(loss, 9);
  expect(parabola.x.value[0], 1.5);
}

void in_two_halves() {
  const Variable a{"a", Tensor::of({}, {1})};
  const Variable b{"b", Tensor::of({}, {2})};
  auto product = autodiff::loss([&](autodiff::Tape& t) { return t.watch(a) * t.watch(b); });
  Optimizer optimizer(Sgd{.learning_rate = 0.1}, {a, b});
  GlobalStep step = 0;

  const auto [loss, gradients] = optimizer.compute_gradients(product);
  optimizer.apply_gradients(gradients, &step);

  optimizer.minimize(product, {.variables = Variables{a}, .global_step = &step});  // only a
  optimizer.apply_gradients({{"b", Tensor::of({}, {1})}});                         // a list
  optimizer.apply_gradients(std::map<std::string, Tensor>{{"b", Tensor::of({}, {1})}});
  expect(loss, 2);
  expect(a.value[0], 0.61);
  expect(b.value[0], 1.7);
  expect(static_cast<double>(step), 2);
}

void own_memory() {
  Eigen::MatrixXf weights{{1, 2}, {3, 4}};
  std::vector<float> bias{0, 0};
  Optimizer optimizer(Sgd{.learning_rate = 0.5},
                      {{"weights", wrap(weights)}, {"bias", Tensor::wrap(bias.data(), {2})}});
  Eigen::Vector2f slope(2, 4);
  optimizer.apply_gradients({{"weights", copy_of(weights.transpose())}, {"bias", wrap(slope)}});
  expect(weights(0, 1), 0.5);
  expect(bias[1], -2);
}

void sparse_rows() {
  const Variable table{"table", Tensor::zeros({1000, 2})};
  Optimizer optimizer(Sgd{.learning_rate = 1}, {table});
  const std::vector<std::size_t> rows{7, 42, 7};
  optimizer.apply_gradients({{"table", Tensor::of({3, 2}, {1, 2, 3, 4, 5, 6}), rows}});
  expect(table.value(7, 1), -8);
  expect(table.value(42, 0), -3);
}

void one_parameter() {
  const Variable w{"w", Tensor::zeros({})};
  const Gradient gradient{"w", Tensor::of({}, {1})};
  Optimizer optimizer(Recipe{.optimizer = Sgd{.learning_rate = 1},
                             .schedule = schedule::Step{.step_size = 10, .drop = 0.1}},
                      {w});
  optimizer.apply_gradient(gradient, 10);       // at step 10's rate, 0.1
  optimizer.apply_gradient(gradient, 10, 0.5);  // at the rate 0.5
  expect(w.value[0], -0.6);
  expect(static_cast<double>(optimizer.iterations()), 0);
}

void recipe_and_specs() {
  const Variable weight{"dense.weight", Tensor::of({1, 1}, {1})};
  const Variable bias{"dense.bias", Tensor::of({1}, {1})};
  const Recipe recipe{.optimizer = Sgd{.learning_rate = 0.4},
                      .schedule = Schedule(schedule::Cosine{}, {.warmup_steps = 4}),
                      .regularizer = regularizer::L2{.coefficient = 0.5},
                      .constraint = {constraint::ClipGlobalNorm{.threshold = 5}},
                      .params = {{.match = "*.bias", .lr_mult = 2, .decay_mult = 0}}};
  Optimizer optimizer(recipe, {weight, bias}, {.total_steps = 100});
  optimizer.register_spec("dense.weight", {.lr_mult = 0.5});
  optimizer.apply_gradients({{weight.name, weight.value.clone()}, {bias.name, bias.value.clone()}});
  expect(weight.value[0], 1 - 0.1 * 0.5 * 1.5);
  expect(bias.value[0], 1 - 0.1 * 2);
}

void rates() {
  const Variable w{"w", Tensor::zeros({})};
  Optimizer optimizer(Sgd{}, {w});
  optimizer.set_learning_rate(0.1);
  optimizer.set_momentum(0.5);
  optimizer.apply_gradients({{"w", Tensor::of({}, {1})}});
  optimizer.set_learning_rate(
      [](std::int64_t step) { return 1 / (1 + static_cast<double>(step)); });
  optimizer.set_momentum([](std::int64_t step) { return step < 100 ? 0.9 : 0.99; });
  optimizer.apply_gradients({{"w", Tensor::of({}, {1})}});
  expect(w.value[0], -0.1 - 0.5 * 1.9);
}

void slots() {
  Optimizer optimizer(Sgd{.momentum = 0.9}, {{"w", Tensor::zeros({2})}});
  optimizer.apply_gradients({{"w", Tensor::of({2}, {1, 2})}});
  const Tensor velocity = optimizer.slot("w", "velocity");
  const Tensor mask = optimizer.add_slot("w", {"mask", init::Constant{1}});
  const Tensor best = optimizer.add_state(SlotSpec::scalar("best_loss", 100));
  const auto names = optimizer.slot_names();  // mask, velocity
  expect(velocity[1], 2);
  expect(mask[1], 1);
  expect(best[0], 100);
  expect(names == std::vector<std::string>{"mask", "velocity"} ? 1 : 0, 1);
}

void save_and_restore() {
  const Variable w{"w", Tensor::zeros({})};
  Optimizer first(Sgd{.learning_rate = 1, .momentum = 0.5}, {w});
  first.apply_gradients({{"w", Tensor::of({}, {1})}});

  const Value config = to_value(first.recipe());
  const OptimizerWeights weights = first.get_weights();

  Optimizer second(from_value<Recipe>(config), {w});
  second.set_weights(weights);
  second.apply_gradients({{"w", Tensor::of({}, {1})}});  // as `first` would have
  expect(w.value[0], -2.5);
  expect(static_cast<double>(second.iterations()), 2);
}

void wrappers() {
  const Variable w{"w", Tensor::zeros({})};
  Optimizer optimizer(Recipe{.optimizer = Sgd{.learning_rate = 1},
                             .lookahead = Lookahead{.period = 3, .alpha = 0.5},
                             .averaging = Averaging{.decay = 0.5}},
                      {w});
  for (int step = 0; step < 4; ++step) {
    optimizer.apply_gradients({{"w", Tensor::of({}, {-1})}});  // w is 1, 2, 1.5, 2.5
  }
  optimizer.swap_averages();
  const float average = w.value[0];  // 2
  optimizer.swap_averages();
  expect(average, 2);
  expect(w.value[0], 2.5);
}

void locking() {
  const Variable w{"w", Tensor::zeros({})};
  Optimizer optimizer(Sgd{.learning_rate = 1}, {w}, {.use_locking = true});
  const auto work = [&] {
    for (int step = 0; step < 100; ++step) {
      optimizer.apply_gradients({{"w", Tensor::of({}, {1})}});
    }
  };
  std::thread other(work);
  work();
  other.join();
  expect(w.value[0], -200);
}

}  // namespace

int main() {
  for (const auto example :
       {rosenbrock, logistic_regression, own_objective, in_two_halves, own_memory, sparse_rows,
        one_parameter, recipe_and_specs, rates, slots, save_and_restore, wrappers, locking}) {
    example();
  }
}

#include <thread>

#include "descent/optim/local_updater.hpp"
#include "device/agreement.hpp"
#include "optim/fixtures.hpp"

namespace descent::test {
namespace {

Variables variables_on(const Device& device) {
  return to_device({{"matrix", normal_tensor({37, 41}, 1)},
                    {"by_columns", normal_tensor({37, 5}, 2, Layout::column_major)},
                    {"stack", normal_tensor({37, 2, 3}, 3)},
                    {"vector", normal_tensor({37}, 4)}},
                   device);
}

/// Half the squared distance from a fixed point, computed on the CPU.
ObjectiveOf distance_of(const Variables& variables) {
  return ObjectiveOf([variables](Gradients& gradients) {
    double loss = 0;
    for (Gradient& gradient : gradients) {
      const Tensor& value = std::ranges::find(variables, gradient.name, &Variable::name)->value;
      const Tensor away = normal_tensor(value.shape(), 9, value.layout());
      const Tensor on_cpu = value.to(Device());
      for (std::size_t i = 0; i < away.size(); ++i) {
        away[i] = on_cpu[i] - away[i];
        loss += away[i] * away[i] / 2;
      }
      gradient.value.assign(away);
    }
    return loss;
  });
}

void check_recipe_agrees(const std::string& yaml) {
  CAPTURE(yaml);
  const auto trained_on = [&](const Device& device) {
    Optimizer optimizer(recipe_from(yaml), variables_on(device), {.total_steps = 12});
    for (int step = 0; step < 12; ++step) {
      optimizer.minimize(distance_of(optimizer.variables()));
    }
    optimizer.swap_averages();
    return optimizer.variables();
  };
  const Variables expected = trained_on(Device());
  for (const Device& gpu : test_gpus()) {
    const Variables actual = trained_on(gpu);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      CAPTURE(actual[i].name);
      check_agrees(actual[i].value, expected[i].value, gpu);
    }
  }
}

struct OwnRule {
  static constexpr std::string_view type = "own";
  double learning_rate = 1;
  double weight_decay = 0;

  void declare(Options&) {}
  static std::vector<SlotSpec> slots() { return {}; }
  static void update(const Update& update) {
    update.each([](float& w, float g) { w -= g; });
  }
};

}  // namespace

TEST_CASE("every rule gives the CPU's values on a GPU") {
  for (const std::string& type : Rule::registry().names()) {
    // SOAP's bases are ill-determined until its gradients have had every direction.
    check_recipe_agrees("optimizer: {type: " + type +
                        (type == "soap" ? ", epsilon: 0.1, period: 4}" : "}"));
  }
  for (const std::string options :
       {"adam, amsgrad: true, weight_decay: 0.1", "rmsprop, centered: true",
        "rmsprop, momentum: 0.5", "rmsprop, centered: true, momentum: 0.5"}) {
    check_recipe_agrees("optimizer: {type: " + options + "}");
  }
}

TEST_CASE("every regularizer, constraint and wrapper gives the CPU's values on a GPU") {
  const std::string sgd = "optimizer: {type: sgd, learning_rate: 0.1}\n";
  for (const std::string& type : Regularizer::registry().names()) {
    const std::string regularizer =
        "regularizer: " + (type == "none" ? type : "{coefficient: 0.1, type: " + type + "}");
    check_recipe_agrees(sgd + regularizer);
    check_recipe_agrees("optimizer: {type: lbfgs, max_iterations: 1, learning_rate: 0.01}\n" +
                        regularizer);
  }
  for (const std::string& type : Constraint::registry().names()) {
    check_recipe_agrees(sgd + "constraint: " + type);
  }
  for (const std::string more :
       {"regularizer: {type: group_lasso, coefficient: 0.3, groups: columns}",
        "regularizer: {type: group_lasso, coefficient: 0.3, together: true}",
        "lookahead: {period: 3}", "averaging: {decay: 0.8}", "sam: {rho: 0.5}", "schedule: cosine",
        "params: [{match: matrix, optimizer: lion, lr_mult: 3}, {match: vector, frozen: true}]"}) {
    check_recipe_agrees(sgd + more);
  }
}

TEST_CASE("each slot lies on the device of its variable, and moves with the weights") {
  for (const Device& gpu : test_gpus()) {
    Variables mixed = variables_on(gpu);
    mixed.back().value = mixed.back().value.to(Device());
    const Recipe recipe = recipe_from("constraint: clip_global_norm");
    Optimizer optimizer(recipe, mixed);
    take_steps(optimizer, 3);
    CHECK(optimizer.slot("matrix", "m").device() == gpu);
    CHECK(optimizer.slot("vector", "m").device().is_cpu());
    CHECK(optimizer.slot("matrix", "step")[0] == 3);
    check_agrees(optimizer.add_slot("matrix", {"mask", init::Constant{2}, Shape{2}}),
                 vector_of({2, 2}), gpu);

    Optimizer on_cpu(recipe, to_device(copied_variables(optimizer), Device()));
    on_cpu.add_slot("matrix", {"mask", init::Constant{}, Shape{2}});
    on_cpu.set_weights(optimizer.get_weights());
    take_steps(optimizer, 3);
    take_steps(on_cpu, 3);
    check_agrees(mixed.front().value, on_cpu.variables().front().value, gpu);
  }
}

TEST_CASE("the example of the GPU's guide") {
  for (const Device& gpu : test_gpus()) {
    const Variable w{"w", Tensor::of({2}, {1, 2}).to(gpu)};
    Optimizer optimizer(Sgd{.learning_rate = 0.5, .momentum = 0.9}, {w});
    optimizer.apply_gradients({{"w", Tensor::of({2}, {2, 2}).to(gpu)}});
    const Tensor velocity = optimizer.slot("w", "velocity");  // on the GPU, as w is
    const Tensor values = w.value.to(Device());               // 0 and 1, on the CPU
    CHECK(velocity.device() == gpu);
    CHECK(values[0] == 0);
    CHECK(values[1] == 1);
  }
}

TEST_CASE("what a GPU cannot do is refused, with nothing changed") {
  for (const Device& gpu : test_gpus()) {
    const Variable w{"w", Tensor::of({2, 1}, {1, 2}).to(gpu)};
    Optimizer optimizer(Sgd{}, {w});
    check_mentions(error_of<NonFiniteError>([&] {
                     optimizer.apply_gradients({{"w", Tensor::of({2, 1}, {0, NAN}).to(gpu)}});
                   }),
                   {"'w' is not finite"});
    check_mentions(
        error_of([&] {
          optimizer.apply_gradients({{"w", Tensor::of({1, 1}, {1}), std::vector<std::size_t>{1}}});
        }),
        {"row-sparse", "CPU"});
    check_mentions(
        error_of([&] { Optimizer(OwnRule{}, {w}).apply_gradients({{"w", w.value.clone()}}); }),
        {"types of your own"});
    check_agrees(w.value, Tensor::of({2, 1}, {1, 2}), gpu);
  }
}

TEST_CASE("a local updater updates on its device, for workers on the CPU") {
  const auto trained_on = [](const Device& device) {
    const Variables variables = variables_on(Device());
    LocalUpdater updater(2, device);
    updater.set_up({}, variables, {});
    const auto work = [&](std::size_t worker) {
      const Share share{.rows = 1.0 + static_cast<double>(worker), .worker = worker};
      for (std::int64_t step = 0; step < 3; ++step) {
        updater.apply(random_gradients(variables, 2 * step + static_cast<std::int64_t>(worker)),
                      share);
      }
      ObjectiveOf loss = distance_of(variables);
      updater.minimize(loss, share);
    };
    std::jthread other(work, 1);
    work(0);
    CHECK(updater.optimizer().slot("matrix", "v").device() == device);
    return variables.front().value;
  };
  for (const Device& gpu : test_gpus()) {
    check_agrees(trained_on(gpu), trained_on(Device()), gpu);
  }
}

}  // namespace descent::test

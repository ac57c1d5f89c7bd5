#include <thread>

#include "descent/optim/local_updater.hpp"
#include "optim/fixtures.hpp"

namespace descent::test {
namespace {

/// The sum of (i + 1) * (w - center)^4 + w^2 over all elements.
ObjectiveOf quartic(const Variables& variables, float center = 1) {
  return ObjectiveOf([variables, center](Gradients& gradients) {
    double loss = 0;
    for (const Gradient& gradient : gradients) {
      const Tensor& w = std::ranges::find(variables, gradient.name, &Variable::name)->value;
      for (std::size_t i = 0; i < w.size(); ++i) {
        const double off = w[i] - center;
        const auto scale = static_cast<double>(i + 1);
        loss += scale * std::pow(off, 4) + w[i] * w[i];
        gradient.value[i] = static_cast<float>(4 * scale * std::pow(off, 3) + 2 * w[i]);
      }
    }
    return loss;
  });
}

const std::vector<std::string> reevaluating{
    "optimizer: {type: lbfgs, max_iterations: 2, history: 3}\nregularizer: elastic_net",
    "optimizer: {type: adam, learning_rate: 0.1}\nsam: {rho: 0.2}"};

}  // namespace

TEST_CASE(
    "sam and lbfgs refuse bare gradients, and continue from their weights with the same bits") {
  for (const std::string& yaml : reevaluating) {
    Optimizer original(recipe_from(yaml), two_variables());
    check_mentions(error_of([&] { take_steps(original, 1); }), {"call minimize"});
    for (int step = 0; step < 3; ++step) {
      original.minimize(quartic(original.variables()));
    }
    Optimizer copy = rebuilt(original);
    for (Optimizer* optimizer : {&original, &copy}) {
      optimizer->minimize(quartic(optimizer->variables()));
    }
    CHECK(state_of(copy) == state_of(original));
  }
}

TEST_CASE("a loss that throws in the middle of a step leaves all as it was") {
  for (const std::string& yaml : reevaluating) {
    Optimizer optimizer(recipe_from(yaml), two_variables());
    const Floats before = state_of(optimizer);
    int calls = 0;
    ObjectiveOf failing([&](Gradients& gradients) {
      return ++calls < 2 ? quartic(optimizer.variables()).evaluate(gradients) : throw Error("no");
    });
    CHECK(error_of<Error>([&] { optimizer.minimize(failing); }) == "no");
    CHECK(state_of(optimizer) == before);
  }
}

TEST_CASE("lbfgs backs away from where the loss is not finite") {
  const Variable x{"x", vector_of({5})};
  Optimizer(Lbfgs{.learning_rate = 1000}, {x}).minimize(ObjectiveOf([&](Gradients& gradients) {
    gradients[0].value[0] = 1 - 2 / x.value[0];
    return x.value[0] - 2 * std::log(double{x.value[0]});
  }));
  check_near(x.value, {2}, 1e-4);
}

TEST_CASE("each regularizer's gradient is that of its penalty") {
  for (const char* yaml :
       {"l1", "l2", "elastic_net", "group_lasso", "{type: group_lasso, together: true}"}) {
    const Regularizer regularizer = recipe_from(std::string("regularizer: ") + yaml).regularizer;
    const Variables w = two_variables();
    const Gradients g{{"w", Tensor::zeros({3, 2})}, {"b", Tensor::zeros({3})}};
    const std::vector<Target> targets{{w[0].name, w[0].value, g[0].value, 1e4},
                                      {w[1].name, w[1].value, g[1].value, 1e4}};
    regularizer.add_gradient(targets, {});
    const double before = regularizer.penalty(targets, {});
    w[0].value[2] += 1.0F / 4096;
    CHECK((regularizer.penalty(targets, {}) - before) * 4096 ==
          doctest::Approx(g[0].value[2]).epsilon(1e-3));
  }
}

TEST_CASE("lbfgs refuses what would upset its line search") {
  for (const std::string section :
       {"sam: {}", "lookahead: {}", "constraint: clip_norm", "params: [{match: w, lr_mult: 2}]"}) {
    check_mentions(error_of([&] { recipe_from("optimizer: lbfgs\n" + section); }), {"lbfgs"});
  }
  check_mentions(error_of([] { recipe_from("params: [{match: w, optimizer: lbfgs}]"); }),
                 {"top-level"});
}

TEST_CASE("workers with their own copies minimize the mean of their losses") {
  for (const std::string& yaml : reevaluating) {
    Optimizer alone(recipe_from(yaml), two_variables());
    alone.minimize(ObjectiveOf([&](Gradients& gradients) {
      const LossAndGradients other = alone.compute_gradients(quartic(alone.variables(), -1));
      const double own = quartic(alone.variables()).evaluate(gradients);
      for (std::size_t v = 0; v < gradients.size(); ++v) {
        const auto values = gradients[v].value.values();
        std::ranges::transform(values, other.gradients[v].value.values(), values.begin(),
                               [](float a, float b) { return (3 * a + b) / 4; });
      }
      return (3 * own + other.loss) / 4;
    }));
    LocalUpdater updater(2);
    updater.set_up(recipe_from(yaml), two_variables(), {});
    const auto work = [&](std::size_t worker) {
      const Variables copy = two_variables();
      ObjectiveOf loss = quartic(copy, worker == 0 ? 1 : -1);
      updater.minimize(loss, {.rows = worker == 0 ? 3.0 : 1.0, .worker = worker, .replica = &copy});
      check_near(copy[0].value, floats_of(alone.variables()[0].value), 1e-5);
    };
    const std::jthread second(work, 1);
    work(0);
  }
}

}  // namespace descent::test

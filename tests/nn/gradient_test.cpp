#include <cmath>
#include <numeric>

#include "descent/nn/gradient_check.hpp"
#include "nn/fixture.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

void check_by_finite_differences(Fixture& fixture) {
  constexpr float step = 1.0F / 1024;
  const LossAndGradients exact = fixture.evaluate();
  REQUIRE(exact.gradients.size() == fixture.network.parameters().size());
  std::size_t compared = 0;
  std::size_t kinks = 0;
  for (const Gradient& gradient : exact.gradients) {
    const Variable& variable =
        *std::ranges::find(fixture.variables, gradient.name, &Variable::name);
    for (std::size_t i = 0; i < variable.value.size(); ++i) {
      float& weight = variable.value[i];
      const double right = (fixture.loss_with(weight, weight + step) - exact.loss) / step;
      const double left = (exact.loss - fixture.loss_with(weight, weight - step)) / step;
      const double slope = gradient.value[i];
      INFO(variable.name, "[", i, "]");
      ++compared;
      // Across a kink the central difference means nothing, but one side still holds.
      if (slope != doctest::Approx((left + right) / 2).epsilon(1e-3)) {
        ++kinks;
        CHECK(std::min(std::abs(slope - left), std::abs(slope - right)) < 5e-3);
      }
    }
  }
  CHECK(kinks * 20 < compared);
}

}  // namespace

TEST_CASE(
    "gradients agree with finite differences for every activation, with and without dropout") {
  const auto names = choice_names(Activation{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const double dropout : {0.0, 0.3}) {
      INFO(names[i], ", dropout ", dropout);
      Fixture fixture(
          {.hidden = {7, 5}, .activation = static_cast<Activation>(i), .dropout = dropout});
      check_by_finite_differences(fixture);
    }
  }
}

TEST_CASE("gradients agree with finite differences for every loss") {
  const std::vector<Loss> losses{loss::CrossEntropy{}, loss::CrossEntropy{0.2},
                                 loss::Squared{},      loss::BinaryCrossEntropy{},
                                 loss::Huber{0.5},     loss::Absolute{}};
  for (const Loss& chosen : losses) {
    CAPTURE(describe(chosen));
    Fixture deep({.hidden = {4}, .activation = Activation::tanh}, chosen);
    check_by_finite_differences(deep);
    Fixture linear({.hidden = {}}, chosen);
    check_by_finite_differences(linear);
  }
}

TEST_CASE("gradients agree with finite differences for every kind of layer") {
  for (const Architecture& architecture : layer_kinds()) {
    INFO(to_yaml(to_value(architecture)));
    Fixture fixture(architecture);
    check_by_finite_differences(fixture);
  }
}

TEST_CASE("gradients agree with finite differences on the monotone path") {
  for (const Architecture& architecture :
       {Architecture{.hidden = {}}, Architecture{.hidden = {5}}, layer_kinds().at(9)}) {
    INFO(to_yaml(to_value(architecture)));
    Fixture fixture(architecture, loss::Huber{}, 6, two_directions());
    check_by_finite_differences(fixture);
  }
}

namespace {

/// Moves one input of each row from far below its range to far above, or with a `sign` of -1 back.
void check_direction(Fixture& fixture, std::size_t input, float sign) {
  std::vector<float> before(18, -HUGE_VALF);
  for (int step = -40; step <= 40; ++step) {
    for (std::size_t row = 0; row < 6; ++row) {
      fixture.batch.numbers(row, input) = sign * std::sinh(0.1F * static_cast<float>(step));
    }
    const Matrix outputs = fixture.network.forward({.batch = fixture.batch});
    for (std::size_t i = 0; i < before.size(); ++i) {
      const float now = (i % 3 == 2 ? -1.0F : 1.0F) * outputs(i / 3, i % 3);
      CHECK(now >= std::exchange(before[i], now));
    }
  }
}

}  // namespace

TEST_CASE("a declared direction holds for any weights, with every kind of layer") {
  for (const Architecture& architecture : layer_kinds()) {
    INFO(to_yaml(to_value(architecture)));
    Fixture fixture(architecture, loss::Squared{}, 6, two_directions());
    for (const auto& [name, value, trainable] : fixture.variables) {
      if (name == "trend.slope") {
        value.fill(1);
      }
    }
    fixture.network.bind(fixture.variables, fixture.rows, Network::Use::inference);
    check_direction(fixture, 0, 1);
    check_direction(fixture, 1, -1);
  }
}

TEST_CASE("a weight's gradient is the same when all the others are frozen") {
  for (const Architecture& architecture : layer_kinds()) {
    if (architecture.any_layer_has(&LayerOptions::batch_norm)) {
      continue;  // Frozen, it uses its running statistics.
    }
    Fixture fixture(architecture);
    for (const Gradient& among_all : fixture.evaluate().gradients) {
      for (Variable& variable : fixture.variables) {
        variable.trainable = variable.name == among_all.name;
      }
      fixture.network.bind(fixture.variables, fixture.rows, Network::Use::training);
      const Gradients alone = fixture.evaluate().gradients;
      INFO(among_all.name);
      REQUIRE(alone.size() == 1);
      CHECK(std::ranges::equal(alone[0].value.values(), among_all.value.values()));
    }
  }
}

TEST_CASE("every kind of layer gives the same bits for any pool, however few the cores") {
  for (Architecture architecture : layer_kinds()) {
    std::ranges::fill(architecture.hidden, 200);
    Fixture fixture(architecture, loss::CrossEntropy{}, 270);
    const Gradients alone = fixture.evaluate().gradients;
    for (const std::size_t threads : {3, 7}) {
      ThreadPool pool(threads);
      Gradients shared = fixture.evaluate().gradients;
      BatchLoss(fixture.network, fixture.loss,
                {.batch = fixture.batch, .executor = pool, .noise = Random(5, "masks")})
          .evaluate(shared);
      for (std::size_t i = 0; i < alone.size(); ++i) {
        INFO(alone[i].name, " on ", threads, " threads");
        CHECK(std::ranges::equal(shared[i].value.values(), alone[i].value.values()));
      }
    }
  }
}

TEST_CASE("a pass replaces the gradients, and an accumulating one adds to them") {
  for (const Architecture& architecture : layer_kinds()) {
    Fixture fixture(architecture);
    fixture.evaluate();
    const Gradients once = fixture.evaluate().gradients;
    Gradients twice = fixture.evaluate().gradients;
    BatchLoss(fixture.network, fixture.loss,
              {.batch = fixture.batch, .noise = Random(5, "masks"), .accumulate = true})
        .evaluate(twice);
    for (std::size_t tensor = 0; tensor < once.size(); ++tensor) {
      INFO(once[tensor].name);
      for (std::size_t i = 0; i < once[tensor].value.size(); ++i) {
        CHECK(twice[tensor].value[i] == doctest::Approx(2 * once[tensor].value[i]));
      }
    }
  }
}

namespace {

/// The squared error, with half of its gradient.
struct WrongLoss {
  static constexpr std::string_view type = "wrong";
  void declare(Options&) {}
  static void evaluate(const LossRows& rows) {
    loss::mean_over_outputs(
        rows, [](double z, double y) { return loss::LossAndGradient{(z - y) * (z - y), z - y}; });
  }
};

}  // namespace

TEST_CASE("the users' gradient check passes each built-in loss and layer, and fails a wrong one") {
  for (const Loss& known : Loss::registry().defaults()) {
    if (known.form().task != Task::automatic) {
      CHECK(check_gradients({.hidden = {4, 4}}, known).largest_error < 0.01);
    }
  }
  for (const Architecture& architecture : layer_kinds()) {
    CHECK(check_gradients(architecture, loss::Huber{}).largest_error < 0.01);
  }
  CHECK(check_gradients({.hidden = {4}}, WrongLoss{}).largest_error > 0.1);
}

TEST_CASE("logits of 10,000 give a finite loss and gradient") {
  for (const Loss& chosen : {Loss(loss::CrossEntropy{}), Loss(loss::BinaryCrossEntropy{})}) {
    std::array<float, 2> outputs{1e4F, -1e4F};
    std::array<float, 2> targets{1, 1};
    std::array<float, 2> gradients{};
    const std::array<float, 1> weights{1};
    double value = 0;
    chosen.evaluate({{outputs.data(), 1, 2, 2},
                     {targets.data(), 1, 2, 2},
                     weights,
                     1,
                     {&value, 1},
                     {gradients.data(), 1, 2, 2}});
    const bool binary = chosen.type() == "binary_cross_entropy";
    CHECK(value == doctest::Approx(binary ? 5e3 : 2e4));
    CHECK(gradients[1] == doctest::Approx(binary ? -0.5 : -1));
  }
}

TEST_CASE("the network is an objective that an optimizer can minimize") {
  Fixture fixture({.hidden = {16}});
  Optimizer optimizer(Adam{.learning_rate = 0.05}, fixture.variables);
  const double first = optimizer.minimize(fixture.objective());
  for (int step = 0; step < 100; ++step) {
    optimizer.minimize(fixture.objective());
  }
  CHECK(fixture.evaluate().loss < first / 100);
}

}  // namespace descent::test

#include <cmath>
#include <numeric>

#include "descent/config/yaml.hpp"
#include "descent/nn/batch_loss.hpp"
#include "descent/nn/batch_norm.hpp"
#include "descent/nn/knot_choice.hpp"
#include "descent/nn/losses.hpp"
#include "descent/optim/optimizer.hpp"
#include "descent/optim/rules.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

using kernels::Activation;

/// A small network on random rows, with weights large enough to reach every branch.
struct Fixture {
  explicit Fixture(const Architecture& architecture, Loss chosen = loss::CrossEntropy{},
                   std::size_t row_count = 6)
      : rows(row_count),
        loss(std::move(chosen)),
        shape{
            .numbers = 3, .categories = {3, 2}, .targets = takes_classes() ? 1U : 3U, .outputs = 3},
        buffer(shape, rows),
        batch(buffer.first(rows)),
        network(architecture, shape),
        variables(network.make_variables(1)) {
    Random random(3, "rows");
    for (std::size_t row = 0; row < rows; ++row) {
      for (float& number : batch.numbers.row(row)) {
        number = static_cast<float>(random.normal());
      }
      for (float& target : batch.targets.row(row)) {
        target = static_cast<float>(random.below(takes_classes() ? 3 : 2));
      }
      batch.codes(row, 0) = static_cast<std::int32_t>(row % 4) - 1;
      batch.codes(row, 1) = static_cast<std::int32_t>(row % 2);
      batch.weights[row] = static_cast<float>(0.5 + random.uniform());
      batch.ids[row] = static_cast<std::uint32_t>(10 + row);
    }
    for (const Variable& variable : variables) {
      if (variable.trainable) {
        init::Normal{.stddev = 0.6}.fill(variable.value, random);
      } else if (!nn::BatchNorm::is_statistic(variable.name)) {
        nn::choose_knots(batch.numbers.row_range(0, 4), variable.value.matrix());
      }
    }
    network.bind(variables, rows, Network::Use::training);
  }

  bool takes_classes() const { return loss.type() == loss::CrossEntropy::type; }
  BatchLoss objective() { return {network, loss, {.batch = batch, .noise = Random(5, "masks")}}; }
  LossAndGradients evaluate() { return Optimizer(Sgd{}, variables).compute_gradients(objective()); }

  double loss_with(float& weight, float value) {
    const float saved = std::exchange(weight, value);
    Gradients none;
    const double result = objective().evaluate(none);
    weight = saved;
    return result;
  }

  std::size_t rows;
  Loss loss;
  RowShape shape;
  BatchBuffer buffer;
  Batch batch;
  Network network;
  Variables variables;
};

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

/// Each kind of layer by itself, and then all together.
std::vector<Architecture> layer_kinds() {
  const std::string polyline = "number_embedding: {type: piecewise_linear, bins: 2, width: 3}";
  const std::string waves = "number_embedding: {type: periodic, frequencies: 5, width: 2}";
  const std::string rest =
      "category_embedding: {width: 2, min_categories: 3}, input_scale: true, layer_norm: true, "
      "residual: true, learned_slope: true, dropout: 0.2";
  std::vector<Architecture> kinds;
  for (const std::string& options : std::vector<std::string>{
           polyline, waves, "number_embedding: {type: piecewise_linear, bins: 9, width: 17}",
           "category_embedding: {width: 3}", "input_scale: true", "layer_norm: true",
           "extrapolate: true", "residual: true", "learned_slope: true", polyline + ", " + rest,
           waves + ", " + rest}) {
    Problems problems;
    const std::string yaml = "{hidden: [5, 5, 5], activation: tanh, " + options + "}";
    kinds.push_back(
        from_value<Architecture>(parse_yaml(yaml, std::make_shared<Source>(), problems)));
  }
  for (const std::string yaml :
       {"{hidden: [5, 70], activation: tanh, batch_norm: true, dropout: 0.2}",
        "hidden: [5, {width: 5, activation: tanh, residual: true}, {width: 4, dropout: 0.3}, "
        "{width: 3, activation: gelu, batch_norm: true}, {width: 6, layer_norm: true}]"}) {
    Problems problems;
    kinds.push_back(
        from_value<Architecture>(parse_yaml(yaml, std::make_shared<Source>(), problems)));
  }
  kinds.push_back({.hidden = {19, 19}, .dropout = 0.2, .layer_norm = true, .residual = true});
  kinds.push_back({.hidden = {5, 5}, .learned_slope = true});
  kinds.push_back({.hidden = {5, 5}, .activation = Activation::gelu, .dropout = 0.2, .heads = 3});
  kinds.push_back({.hidden = {19, 19}, .heads = 2});
  kinds.push_back({.hidden = {}, .number_embedding = embedding::PiecewiseLinear{2, 3}, .heads = 2});
  return kinds;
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

TEST_CASE("every kind of layer gives the same bits for any team, however few the cores") {
  for (Architecture architecture : layer_kinds()) {
    std::ranges::fill(architecture.hidden, 200);
    Fixture fixture(architecture, loss::CrossEntropy{}, 270);
    const Gradients alone = fixture.evaluate().gradients;
    for (const std::size_t threads : {3, 7}) {
      Team team(threads);
      Gradients shared = fixture.evaluate().gradients;
      BatchLoss(fixture.network, fixture.loss,
                {.batch = fixture.batch, .team = team, .noise = Random(5, "masks")})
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

TEST_CASE("logits of 10,000 give a finite loss and gradient") {
  for (const Loss& chosen : {Loss(loss::CrossEntropy{}), Loss(loss::BinaryCrossEntropy{})}) {
    std::array<float, 2> outputs{1e4F, -1e4F};
    std::array<float, 2> targets{1, 1};
    std::array<float, 2> slopes{};
    double value = 0;
    chosen.evaluate({{outputs.data(), 1, 2, 2},
                     {targets.data(), 1, 2, 2},
                     {&value, 1},
                     {slopes.data(), 1, 2, 2}});
    const bool binary = chosen.type() == "binary_cross_entropy";
    CHECK(value == doctest::Approx(binary ? 5e3 : 2e4));
    CHECK(slopes[1] == doctest::Approx(binary ? -0.5 : -1));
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

#include <set>

#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "optim/fixtures.hpp"
#include "support/scratch.hpp"

namespace descent::test {
namespace {

const Value& peer_steps() {
  static const Value all = parse_json(read_file(source_file("tests/reference/steps.json")));
  return all;
}

const Value& peer_inputs() { return peer_steps().at("inputs").items().front(); }

Tensor peer_tensor(const Value& tensors, const std::string& name,
                   Layout layout = Layout::row_major) {
  const std::vector<Value>& extents = peer_inputs().at("shapes").at(name).items();
  const Shape shape{static_cast<std::size_t>(extents[0].integer()),
                    static_cast<std::size_t>(extents[1].integer())};
  Floats values;
  for (const Value& number : tensors.at(name).items()) {
    values.push_back(static_cast<float>(number.number()));
  }
  Tensor tensor = Tensor::zeros(shape, layout);
  tensor.assign(Tensor::of(shape, values));
  return tensor;
}

void follow_peer(const Value& peer, Layout layout) {
  INFO(to_json(peer.at("recipe")));
  const Value& start = peer_inputs().at("start");
  const Variables variables{{"tall", peer_tensor(start, "tall", layout)},
                            {"wide", peer_tensor(start, "wide", layout)}};
  Optimizer optimizer(from_value<Recipe>(peer.at("recipe")), variables);
  for (const Value& expected : peer.at("values").items()) {
    const Value& gradient = peer_inputs().at("gradients").items().at(optimizer.iterations());
    optimizer.apply_gradients(
        {{"tall", peer_tensor(gradient, "tall")}, {"wide", peer_tensor(gradient, "wide")}});
    CAPTURE(optimizer.iterations());
    optimizer.swap_averages();
    for (const Variable& variable : variables) {
      check_near(variable.value, floats_of(peer_tensor(expected, variable.name, layout)), 1e-5);
    }
    optimizer.swap_averages();
  }
}

}  // namespace

TEST_CASE("every rule follows its peer step by step, in either layout") {
  std::set<std::string> covered;
  for (const Value& peer : peer_steps().at("recipes").items()) {
    follow_peer(peer, Layout::row_major);
    follow_peer(peer, Layout::column_major);
    covered.insert(peer.at("recipe").at("optimizer").at("type").text());
  }
  for (const Rule& rule : gradient_rules()) {
    const std::string type(rule.type());
    CHECK_MESSAGE((covered.contains(type) || type.starts_with("my_")), type,
                  " needs a case in steps.py");
  }
}

TEST_CASE("adafactor keeps a row and a column for each matrix, and all of a vector") {
  const auto steps_of = [](const Shape& shape) {
    const Variable w{"w", Tensor::zeros(shape)};
    Optimizer optimizer({.optimizer = Adafactor{.learning_rate = 1, .min_scale = 1, .clip = 9}},
                        {w});
    optimizer.apply_gradients({{"w", Tensor::of(shape, {1, 2, 2, 1, -3, 3, 4, 4})}});
    return std::pair(floats_of(w.value), optimizer.view_weights().slots);
  };
  // A first step is g / sqrt(row's mean square * column's / matrix's).
  const auto [stacked, slots] = steps_of({2, 2, 2});
  const float root = std::sqrt(2.5F);
  check_near(Tensor::of({8}, stacked), {-1 / root, -2 / root, -2 / root, -1 / root, 1, -1, -1, -1},
             1e-6);
  CHECK(std::ranges::find(slots, "w/rows", &NamedTensor::name)->tensor.shape() == Shape{2, 2});
  check_near(Tensor::of({8}, steps_of({8}).first), {-1, -1, -1, -1, 1, -1, -1, -1}, 1e-6);
}

TEST_CASE("between updates of its bases, soap is Adam in those bases") {
  const Variable w{"w", Tensor::zeros({2, 2})};
  const Variable rotated{"w", Tensor::zeros({2, 2})};
  Optimizer soap(Soap{.learning_rate = 0.1, .period = 100}, {w});
  Optimizer adam(Adam{.learning_rate = 0.1, .beta1 = 0.95, .beta2 = 0.95}, {rotated});
  for (Optimizer* optimizer : {&soap, &adam}) {
    optimizer->apply_gradients({{"w", Tensor::zeros({2, 2})}});
  }
  const Tensor left = soap.slot("w", "left_basis");
  const Tensor right = soap.slot("w", "right_basis");
  left.assign(Tensor::of({2, 2}, {0.6F, 0.8F, -0.8F, 0.6F}));
  right.assign(Tensor::of({2, 2}, {0.28F, -0.96F, 0.96F, 0.28F}));
  const auto in_bases = [&](const Tensor& x) {
    Tensor y = Tensor::zeros({2, 2});
    for (std::size_t n = 0; n < 16; ++n) {
      y(n / 8, n / 4 % 2) += left(n / 8, n / 2 % 2) * x(n / 2 % 2, n % 2) * right(n / 4 % 2, n % 2);
    }
    return y;
  };
  for (int step = 0; step < 8; ++step) {
    const Gradients gradients = random_gradients({w}, step);
    soap.apply_gradients(gradients);
    adam.apply_gradients({{"w", in_bases(gradients.front().value)}});
    check_near(in_bases(w.value), floats_of(rotated.value), 1e-5);
  }
}

TEST_CASE("a schedule-free rule refuses what would change its weights behind its back") {
  const Variable w{"w", vector_of({1})};
  for (const Recipe& recipe :
       {Recipe{.optimizer = ScheduleFreeAdamW{}, .lookahead = Lookahead{}},
        from_value<Recipe>(
            parse_json(R"({"optimizer": "schedule_free_adamw", "constraint": "max_norm"})"))}) {
    check_mentions(error_of([&] { Optimizer(recipe, {w}); }), {"schedule_free_adamw", "no effect"});
  }
}

TEST_CASE("every schedule gives its peer's factors, after any warm-up") {
  const std::vector<Value>& losses = peer_inputs().at("losses").items();
  for (const Value& peer : peer_steps().at("schedules").items()) {
    for (const int warmup : {0, 4}) {
      Value config = peer.at("schedule");
      config.set("warmup_steps", warmup);
      INFO(to_json(config));
      const Variable x{"x", vector_of({0})};
      Optimizer optimizer(
          {.optimizer = Sgd{.learning_rate = 1}, .schedule = from_value<Schedule>(config)}, {x},
          {.total_steps = warmup + 20});
      const auto check_step = [&](double factor) {
        CHECK(optimizer.learning_rate() == doctest::Approx(factor).epsilon(1e-7));
        x.value[0] = 0;
        optimizer.apply_gradients({{"x", vector_of({-1})}});
        check_near(x.value, {static_cast<float>(factor)});
      };
      for (int step = 0; step < warmup; ++step) {
        check_step((step + 1) / 4.0);
      }
      const std::vector<Value>& factors = peer.at("factors").items();
      for (std::size_t t = 0; t < factors.size(); ++t) {
        check_step(factors[t].number());
        optimizer.observe(losses[t].number());
      }
      check_step(factors.back().number());
    }
  }
}

}  // namespace descent::test

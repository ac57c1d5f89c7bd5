#include <algorithm>

#include "descent/report/chart.hpp"
#include "descent/report/findings.hpp"
#include "descent/report/step_trace.hpp"
#include "descent/report/tensor_probe.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

std::vector<std::string> findings_for(const std::vector<double>& validation) {
  std::vector<double> train;
  for (std::size_t epoch = 1; epoch <= validation.size(); ++epoch) {
    train.push_back(1 / static_cast<double>(epoch));
  }
  return findings_about({.name = "run",
                         .config = {},
                         .curves = {{"train_loss", "validation_loss"}, {train, validation}},
                         .summary = Value::map({{"status", "completed"},
                                                {"task", "regression"},
                                                {"metrics", Value::map()},
                                                {"message", {}}}),
                         .diagnostics = {}});
}

}  // namespace

TEST_CASE("a million steps are pooled into few spans, with exact means and no spike lost") {
  StepTrace trace;
  for (std::int64_t step = 0; step < 1'000'000; ++step) {
    trace.add(step, step == 777'777 ? 1e9 : static_cast<double>(step), 0.1);
  }
  CHECK(trace.width() == 2048);
  REQUIRE(trace.spans().size() == 489);
  CHECK(trace.spans()[1].mean_loss == doctest::Approx((2048 + 4095) / 2.0));
  CHECK(trace.spans()[777'777 / 2048].highest_loss == 1e9);
  CHECK(trace.spans().back().steps == 1'000'000 % 2048);
}

TEST_CASE("a probe measures the gradient's norm and the step's size, in bounded memory") {
  const Variables variables{{"w", Tensor::of({2}, {3, 4})}, {"frozen", Tensor::of({1}, {1})}};
  const Gradients gradients{{"w", Tensor::of({2}, {5, 12})}};
  TensorProbe probe(variables, gradients);
  for (std::int64_t step = 0; step < 100'000; ++step) {
    variables[0].value[0] = 3;
    probe.before(step);
    variables[0].value[0] = 2;
    probe.after(step);
  }
  const Value samples = probe.to_value();
  CHECK(samples.at("stride") == 1024);
  CHECK(samples.at("steps").items().back() == 97 * 1024);
  CHECK(numbers_in(samples.at("gradient_norm").at("w")) == std::vector<double>(98, 13));
  CHECK(numbers_in(samples.at("update_ratio").at("w")) == std::vector<double>(98, 0.2));
  CHECK(samples.at("update_ratio").find("frozen") == nullptr);
}

TEST_CASE("a long curve keeps its ends and its extremes") {
  std::vector<double> values(100'000, 1);
  values[123] = 9;
  values[98'765] = -9;
  const Series series = epoch_series("loss", values, 0);
  CHECK(series.x.size() <= 602);
  CHECK(series.x.front() == 1);
  CHECK(series.x.back() == 100'000);
  CHECK(std::ranges::max(series.y) == 9);
  CHECK(std::ranges::min(series.y) == -9);
}

TEST_CASE("findings tell overfitting and improvement from a run that has settled") {
  CHECK(findings_for({1, 0.6, 0.5, 0.51, 0.5, 0.505}).empty());
  CHECK(findings_for({1, 0.5}).empty());
  // One bad last epoch is no trend.
  CHECK(findings_for({1, 0.6, 0.5, 0.51, 0.5, 0.9}).empty());

  const std::vector<std::string> rising = findings_for({1, 0.6, 0.5, 0.6, 0.7, 0.8});
  REQUIRE(rising.size() == 1);
  check_mentions(rising[0], {"overfits", "after epoch 3"});

  const std::vector<std::string> falling = findings_for({1, 0.8, 0.6, 0.5, 0.45, 0.4});
  REQUIRE(falling.size() == 1);
  check_mentions(falling[0], {"still improving", "20%"});
}

}  // namespace descent::test

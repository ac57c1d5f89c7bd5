#include "descent/train/replica.hpp"

#include <algorithm>

#include "descent/core/denormals.hpp"
#include "descent/fit/planner.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/train/warm_start/start_values.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

NetworkJob plan_with(const std::string& settings) {
  const Project project(settings);
  MemoryLog log;
  return plan_run(read_config(project / "run.yaml"), log).first();
}

}  // namespace

TEST_CASE("each step has dropout masks of its own, the same whenever it is taken") {
  const NetworkJob plan = plan_with("model: {dropout: 0.5}");
  const Variables variables = first_variables(plan);
  Replica replica(plan, variables, 32, 1);
  const auto loss_at = [&](std::int64_t step) {
    replica.compute(plan.data->split.train, step);
    return replica.losses().front();
  };
  const double first = loss_at(0);
  CHECK(loss_at(1) != first);
  CHECK(loss_at(0) == first);
}

TEST_CASE("a pass treats denormal weights as zeros, and gives the thread its mode back") {
  const NetworkJob plan = plan_with("");
  const Variables variables = first_variables(plan);
  const Tensor& weight = std::ranges::find(variables, "output.weight", &Variable::name)->value;
  weight.fill(0);
  std::ranges::fill(weight.matrix().row(0), 1e-39F);
  Replica replica(plan, variables, 32, 1);
  replica.compute(std::span(plan.data->split.train).first(1), 0);
  REQUIRE_FALSE(denormals_are_flushed());
  const Tensor& gradients =
      std::ranges::find(replica.gradients(), "dense1.bias", &Gradient::name)->value;
  CHECK(std::ranges::count(gradients.values(), 0.0F) == 16);
}

}  // namespace descent::test

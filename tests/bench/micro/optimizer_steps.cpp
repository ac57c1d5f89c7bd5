// One AdamW step on one thread, through the library's public call.

#include <fmt/format.h>

#include <chrono>

#include "bench/micro/suites.hpp"
#include "descent/optim/optimizer.hpp"
#include "descent/optim/rules/adam.hpp"

namespace descent::bench {
namespace {

Tensor varied_tensor(const Shape& shape) {
  Tensor tensor = Tensor::zeros(shape);
  fill_varied(tensor.matrix());
  return tensor;
}

void measure_step(benchmark::State& state, const std::vector<Shape>& shapes) {
  Variables variables;
  Gradients gradients;
  std::size_t parameters = 0;
  for (const Shape& shape : shapes) {
    const std::string name = fmt::format("layer{}.weight", variables.size());
    variables.push_back({name, varied_tensor(shape)});
    gradients.push_back({name, varied_tensor(shape)});
    parameters += element_count(shape);
  }
  Optimizer optimizer(AdamW{.weight_decay = 0.01}, variables,
                      {.check_finite = state.range(0) != 0});
  optimizer.apply_gradients(gradients);  // The first step makes the slots.

  const auto start = std::chrono::steady_clock::now();
  for ([[maybe_unused]] auto iteration : state) {
    optimizer.apply_gradients(gradients);
  }
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  state.counters["ns_per_parameter"] = {time.count() / static_cast<double>(parameters),
                                        benchmark::Counter::kAvgIterations};
}

void add_step(const std::string& name, const std::vector<Shape>& shapes) {
  add("adamw/" + name, [=](benchmark::State& state) { measure_step(state, shapes); })
      ->ArgName("scan")
      ->DenseRange(0, 1);
}

}  // namespace

void add_optimizer_steps() {
  add_step("tabular", {{256, 108}, {256}, {256, 256}, {256}, {2, 256}, {2}});
  add_step("200x1024", std::vector<Shape>(200, {1024}));
  add_step("16M", {{4096, 4096}});
  // For the cost at ten times the tensors.
  add_step("2000x16", std::vector<Shape>(2000, {16}));
  add_step("200x16", std::vector<Shape>(200, {16}));
}

}  // namespace descent::bench

// What the machine can do at best.

#include <set>

#include "bench/micro/multiply_add.hpp"
#include "bench/micro/suites.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/team.hpp"
#include "descent/core/tensor.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent::bench {
namespace {

void measure_peak(benchmark::State& state) {
  Team team(state.range(0));
  const std::size_t operations = multiply_add();
  for ([[maybe_unused]] auto iteration : state) {
    team.run(team.size(), [](std::size_t) { multiply_add(); });
  }
  state.counters["flops"] = per_second(operations * team.size());
}

/// Updates in place, as an optimizer does, far more memory than any cache holds.
void measure_bandwidth(benchmark::State& state) {
  constexpr std::size_t size = 32U << 20U;
  Team team(state.range(0));
  const Tensor sums = Tensor::zeros({size});
  const Tensor terms = Tensor::zeros({size});
  sums.fill(1);
  terms.fill(1);
  for ([[maybe_unused]] auto iteration : state) {
    team.run_blocks(size, size / 128, [&](std::size_t first, std::size_t count) {
      kernels::vectorised([sum = &sums[first], term = &terms[first], count] {
        DESCENT_INDEPENDENT
        for (std::size_t i = 0; i < count; ++i) {
          sum[i] += term[i];
        }
      });
    });
  }
  state.counters["bytes"] = per_second(3 * size * sizeof(float));  // Two reads and a write.
}

}  // namespace

void add_limits() {
  const auto cores = static_cast<std::int64_t>(usable_cores());
  for (const std::int64_t threads : std::set<std::int64_t>{1, 2, cores}) {
    add("peak", measure_peak)->ArgName("threads")->Arg(threads);
    add("bandwidth", measure_bandwidth)->ArgName("threads")->Arg(threads);
  }
}

}  // namespace descent::bench

// What the machine can do at best.

#include <sched.h>

#include <atomic>
#include <bit>
#include <set>
#include <thread>

#include "bench/micro/multiply_add.hpp"
#include "bench/micro/suites.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/tensor.hpp"
#include "descent/core/thread_pool.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent::bench {
namespace {

void measure_peak(benchmark::State& state) {
  ThreadPool pool(state.range(0));
  const std::size_t operations = multiply_add();
  for ([[maybe_unused]] auto iteration : state) {
    pool.run(pool.size(), [](std::size_t) { multiply_add(); });
  }
  state.counters["flops"] = per_second(operations * pool.size());
}

/// The traffic of an Adam step without its arithmetic: four arrays read and three of them written,
/// far larger than the caches. A core moves more over several streams than over one.
void measure_bandwidth(benchmark::State& state) {
  constexpr std::size_t size = 16U << 20U;
  // Arrays that lie a power of two apart would compete for the same cache sets.
  constexpr std::size_t stride = size + 272;
  ThreadPool pool(state.range(0));
  const Tensor arrays = Tensor::zeros({4, stride});
  arrays.fill(1);
  for ([[maybe_unused]] auto iteration : state) {
    pool.run_blocks(size, size / 128, [&](std::size_t first, std::size_t count) {
      kernels::vectorised([block = &arrays[first], count] {
        DESCENT_INDEPENDENT
        for (std::size_t i = 0; i < count; ++i) {
          const float term = block[i];
          block[i + stride] += term;
          block[i + 2 * stride] += term;
          block[i + 3 * stride] += term;
        }
      });
    });
  }
  state.counters["bytes"] = per_second(7 * size * sizeof(float));
}

/// Keeps the calling thread on one of the allowed cores, counted from 0.
void pin_to(const CoreSet& allowed, std::size_t index) {
  std::size_t core = 0;
  while (!allowed[core] || index-- > 0) {
    ++core;
  }
  const auto own = std::bit_cast<cpu_set_t>(CoreSet().set(core));
  sched_setaffinity(0, sizeof own, &own);
}

/// How often a second a cache line goes from the first core to the second and back.
void measure_round_trips(benchmark::State& state) {
  enum class Turn : std::uint8_t { first, second, none };
  alignas(128) std::atomic<Turn> turn = Turn::second;
  const CoreSet allowed = allowed_cores();
  const std::jthread second([&] {
    pin_to(allowed, 1);
    for (Turn seen = turn; seen != Turn::none; seen = turn) {
      if (seen == Turn::second) {
        turn = Turn::first;
      }
    }
  });
  const std::jthread first([&] {
    pin_to(allowed, 0);
    while (turn != Turn::first) {
    }
    for ([[maybe_unused]] auto iteration : state) {
      turn = Turn::second;
      while (turn != Turn::first) {
      }
    }
    state.counters["trips"] = per_second(1);
    turn = Turn::none;
  });
}

}  // namespace

void add_limits() {
  if (allowed_cores().count() > 1) {
    add("round_trips", measure_round_trips);
  }
  const auto cores = static_cast<std::int64_t>(usable_cores());
  for (const std::int64_t threads : std::set<std::int64_t>{1, 2, cores}) {
    add("peak", measure_peak)->ArgName("threads")->Arg(threads);
    add("bandwidth", measure_bandwidth)->ArgName("threads")->Arg(threads);
  }
}

}  // namespace descent::bench

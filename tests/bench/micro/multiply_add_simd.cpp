#include <benchmark/benchmark.h>

#include "bench/micro/multiply_add.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/micro/multiply_add_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace descent::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

std::size_t run_chains() {
  constexpr hn::ScalableTag<float> floats;
  // Enough independent sums to hide the latency on every pipe, and few enough for the registers.
  constexpr std::size_t chains = HWY_ARCH_ARM_A64 ? 24 : 12;
  constexpr std::size_t rounds = 500'000;

  // DoNotOptimize on a variable loses its value with GCC 12, and Intel is slow on a denormal one.
  const volatile float hidden = 0.5F;
  const auto half = hn::Set(floats, hidden);
  hn::Vec<hn::ScalableTag<float>> sums[chains];
  for (std::size_t chain = 0; chain < chains; ++chain) {
    sums[chain] = hn::Set(floats, static_cast<float>(chain));
  }
  for (std::size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
    for (auto& sum : sums) {
      sum = hn::MulAdd(half, half, sum);
    }
  }
  auto total = hn::Zero(floats);
#pragma GCC unroll 24
  for (const auto& sum : sums) {
    total = hn::Add(total, sum);
  }
  benchmark::DoNotOptimize(hn::GetLane(hn::SumOfLanes(floats, total)));
  return 2 * rounds * chains * hn::Lanes(floats);
}

}  // namespace descent::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "descent/kernels/dispatch.hpp"

namespace descent::bench {

std::size_t multiply_add() { return DESCENT_DISPATCH(run_chains)(); }

}  // namespace descent::bench
#endif

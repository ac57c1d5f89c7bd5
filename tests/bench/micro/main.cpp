// Takes Google Benchmark's flags, such as --benchmark_filter=product/wide.

#include <cstdio>
#include <cstdlib>

#include "bench/micro/suites.hpp"
#include "descent/core/error.hpp"
#include "descent/kernels/instruction_set.hpp"

int main(int argc, char** argv) try {
  if (const char* name = std::getenv("DESCENT_KERNEL"); name != nullptr && *name != '\0') {
    descent::kernels::use_instruction_set(name);
  }
  descent::bench::add_limits();
  descent::bench::add_products();
  descent::bench::add_optimizer_steps();

  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  benchmark::AddCustomContext("instruction_set", descent::kernels::instruction_set());
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
} catch (const descent::InputError& error) {
  std::fprintf(stderr, "micro_bench: %s\n", error.what());
  return 2;
}

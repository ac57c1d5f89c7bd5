#include "descent/kernels/instruction_set.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent::kernels {
namespace {

VectorUnit best_unit() noexcept {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512bw")
               ? VectorUnit::avx512
               : VectorUnit::avx2;
  }
#endif
  return VectorUnit::baseline;
}

/// As Highway calls it.
std::string name_of_unit(VectorUnit unit) {
  if (unit == VectorUnit::baseline) {
    return hwy::TargetName(HWY_STATIC_TARGET);
  }
  return unit == VectorUnit::avx512 ? "AVX3" : "AVX2";
}

std::vector<VectorUnit> available_units() {
  std::vector<VectorUnit> units{VectorUnit::avx512, VectorUnit::avx2, VectorUnit::baseline};
  std::erase_if(units, [](VectorUnit unit) { return unit > best_unit(); });
  return units;
}

}  // namespace

VectorUnit detail::present_unit = best_unit();

std::string instruction_set() { return name_of_unit(vector_unit()); }

bool has_fast_bf16() {
#if defined(__x86_64__)
  // Intel's processors have the same instructions, but run them slower than those for float32.
  return vector_unit() == VectorUnit::avx512 && __builtin_cpu_supports("avx512bf16") &&
         __builtin_cpu_is("amd");
#else
  return false;
#endif
}

std::vector<std::string> available_instruction_sets() {
  std::vector<std::string> names;
  for (const VectorUnit unit : available_units()) {
    names.push_back(name_of_unit(unit));
  }
  return names;
}

void use_instruction_set(std::string_view name) {
  for (const VectorUnit unit : available_units()) {
    if (lowercase(name_of_unit(unit)) == lowercase(name)) {
      detail::present_unit = unit;
      return;
    }
  }
  throw InputError(fmt::format("this machine has no instruction set {}; choose from: {}",
                               quote(name), join(available_instruction_sets())));
}

}  // namespace descent::kernels

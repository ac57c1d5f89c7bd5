#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/instruction_set.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descent/kernels/instruction_set_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

VectorUnit target_unit() {
  // Highway numbers its x86 targets from the best down.
  if (HWY_TARGET <= HWY_AVX3) {
    return VectorUnit::avx512;
  }
  return HWY_TARGET == HWY_AVX2 ? VectorUnit::avx2 : VectorUnit::baseline;
}

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace descent::kernels {
namespace {

const std::vector<std::int64_t>& available_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

HWY_EXPORT(target_name);
HWY_EXPORT(target_unit);

std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

VectorUnit vector_unit() { return HWY_DYNAMIC_DISPATCH(target_unit)(); }

std::vector<std::string> available_instruction_sets() {
  std::vector<std::string> names;
  for (const std::int64_t target : available_targets()) {
    names.emplace_back(hwy::TargetName(target));
  }
  return names;
}

void use_instruction_set(std::string_view name) {
  for (const std::int64_t target : available_targets()) {
    if (lowercase(hwy::TargetName(target)) == lowercase(name)) {
      hwy::DisableTargets(~target);
      return;
    }
  }
  throw InputError(fmt::format("this machine has no instruction set {}; choose from: {}",
                               quote(name), join(available_instruction_sets())));
}

}  // namespace descent::kernels
#endif

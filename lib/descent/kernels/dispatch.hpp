#pragma once

#include <hwy/highway.h>

#include "descent/kernels/instruction_set.hpp"

// Highway's own dispatch needs its shared library, which the C API must do without. So Highway only
// compiles each kernel for each instruction set, and this picks one.

namespace descent::kernels {

/// `avx512` and `avx2` are null if the build lacks them. It then lacks the instruction set, or has
/// one at least as good for its baseline.
template <class Function>
Function choose_kernel(Function baseline, std::type_identity_t<Function> avx2,
                       std::type_identity_t<Function> avx512) {
  const VectorUnit unit = vector_unit();
  const Function chosen =
      unit == VectorUnit::avx512 ? avx512 : (unit == VectorUnit::avx2 ? avx2 : nullptr);
  return chosen != nullptr ? chosen : baseline;
}

}  // namespace descent::kernels

/// The version of a function in HWY_NAMESPACE for the present instruction set.
#define DESCENT_DISPATCH(function)                                                           \
  descent::kernels::choose_kernel(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), \
                                  HWY_CHOOSE_AVX3(function))

// Highway includes this once for each instruction set, hence the guard that toggles.
#if defined(DESCENT_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DESCENT_VECTOR_INL
#undef DESCENT_VECTOR_INL
#else
#define DESCENT_VECTOR_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr std::size_t lanes = hn::MaxLanes(Floats());

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

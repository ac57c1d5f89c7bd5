#include "descent/core/denormals.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace descent {
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t flush_bits = 0x8040;  // MXCSR: flush-to-zero and denormals-are-zero
std::uint64_t float_mode() { return _mm_getcsr(); }
void set_float_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr std::uint64_t flush_bits = 1U << 24U;  // FPCR.FZ
std::uint64_t float_mode() {
  std::uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void set_float_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
constexpr std::uint64_t flush_bits = 0;
std::uint64_t float_mode() { return 0; }
void set_float_mode(std::uint64_t) {}
#endif

void set_flush_bits(std::uint64_t bits) {
  const std::uint64_t mode = float_mode();
  if ((mode & flush_bits) != bits) {
    set_float_mode((mode & ~flush_bits) | bits);
  }
}

}  // namespace

bool denormals_are_flushed() { return (float_mode() & flush_bits) != 0; }

FlushDenormals::FlushDenormals(bool flush) : saved_(float_mode() & flush_bits) {
  set_flush_bits(flush ? flush_bits : 0);
}

FlushDenormals::~FlushDenormals() { set_flush_bits(saved_); }

}  // namespace descent

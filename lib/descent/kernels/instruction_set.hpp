#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace descent::kernels {

/// The instruction set that the kernels run on, such as "AVX2": by default the machine's best.
std::string instruction_set();

/// The instruction sets that both this build and this machine have, best first.
std::vector<std::string> available_instruction_sets();

/// Picks an instruction set for the whole process, for example to reproduce an older machine's
/// results bit for bit. No kernel may be running.
void use_instruction_set(std::string_view name);

/// Whether products are quicker in bfloat16 on this processor, under the present instruction set.
bool has_fast_bf16();

enum class VectorUnit : std::uint8_t { baseline, avx2, avx512 };

namespace detail {
/// It is the baseline until the program's static objects are made.
extern VectorUnit present_unit;
}  // namespace detail

/// What the kernels may use under the present instruction set.
inline VectorUnit vector_unit() { return detail::present_unit; }

}  // namespace descent::kernels

#include "descent/cuda/kernel_image.hpp"

#include "descent/kernels/operations.hpp"

// The assembler copies the file in, which spares the compiler an array of a million numbers.
asm(".pushsection .rodata\n"
    ".balign 16\n"
    "descent_kernels_begin: .incbin \"" DESCENT_KERNEL_IMAGE
    "\"\n"
    "descent_kernels_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const unsigned char descent_kernels_begin[];
extern "C" [[gnu::visibility("hidden")]] const unsigned char descent_kernels_end[];

namespace descent::cuda {

std::span<const unsigned char> kernel_image() {
  return {descent_kernels_begin, descent_kernels_end};
}

std::string entry_name(const OperationKind& kind) {
  // The Itanium ABI mangles the variable descent::entry<T> as it does the type descent::Entry<T>.
  constexpr std::string_view of_type = "N7descent5Entry";
  return "_ZN7descent5entry" + std::string(kind.type.name()).substr(of_type.size());
}

bool is_built_in(const OperationKind& kind) {
  return &kind == &kind_of<kernels::Multiply>() || &kind == &kind_of<kernels::MultiplyLarge>();
}

}  // namespace descent::cuda

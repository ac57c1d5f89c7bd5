// All the code that runs on a GPU. nvcc compiles the layers and the rules once more, and only their
// loops are kept of that: each type of operation that they name gets an `entry`, a pointer to its
// code. The one kernel runs whole stages of a recording through those pointers.

#include "descent/core/recording.hpp"
#include "descent/cuda/activations.cuh"
#include "descent/cuda/launch.hpp"
#include "descent/cuda/narrow_product.cuh"
#include "descent/cuda/operations.cuh"

namespace descent {
namespace cuda {

/// The structs of a block's chain.
inline constexpr unsigned operation_words = max_operation_bytes / sizeof(std::uint32_t);
__shared__ __align__(16) std::uint32_t operations[max_chain_length][operation_words];

template <class Operation>
__device__ const Operation& operation_at(unsigned place) {
  static_assert(sizeof(Operation) <= max_operation_bytes);
  return *reinterpret_cast<const Operation*>(operations[place]);
}

using Code __attribute__((noreturn)) = void (*)(unsigned place, unsigned block);

/// Their code, with null after the last, and where each lies in the GPU's main memory.
__shared__ Code code[max_chain_length + 1];
__shared__ const std::byte* arguments[max_chain_length];

/// Goes on to the chain's next operation, and ends the thread after the last. A function that could
/// return would have to save some forty of its caller's registers first.
template <class Operation>
[[noreturn]] __device__ void run_operation(unsigned place, unsigned block) {
  // A narrow product first works out its addresses.
  if constexpr (!std::is_same_v<Operation, kernels::MultiplyNarrow>) {
    await_previous_stage();
  }
  execute(operation_at<Operation>(place), {block, arguments[place]});
  __syncwarp();
  if (const Code next = code[place + 1]; next != nullptr) {
    next(place + 1, block);
  }
  asm volatile("exit;");
  __builtin_unreachable();
}

}  // namespace cuda

template <class Operation>
__device__ cuda::Code entry = cuda::run_operation<Operation>;

template <class Operation>
const OperationKind& kind_of() {
  if constexpr (!std::is_same_v<Operation, kernels::Multiply> &&
                !std::is_same_v<Operation, kernels::MultiplyLarge>) {
    static_cast<void>(&entry<Operation>);
  }
  __builtin_unreachable();
}

}  // namespace descent

extern "C" __global__ void __launch_bounds__(descent::Grid::block_threads, 2)
    run_stage(const __grid_constant__ descent::cuda::Launch launch) {
  using namespace descent;
  using namespace descent::cuda;
  if (launch.starts_next_at_once) {
    start_next_stage();
  }
  unsigned place = 0;
  while (blockIdx.x >= launch.chains[place].end_block) {
    ++place;
  }
  const Launch::Chain chain = launch.chains[place];
  const unsigned block = blockIdx.x - (place > 0 ? launch.chains[place - 1].end_block : 0);
  const auto own = [&](unsigned i) { return launch.operations[chain.first_operation + i]; };
  if (own(0).entry == 0) {
    const auto* product = reinterpret_cast<const kernels::Multiply*>(own(0).arguments);
    multiply(kernels::Multiply(*product), block, chain.ready);
    return;
  }

  for (unsigned i = threadIdx.x; i < chain.operations * operation_words; i += block_threads) {
    operations[i / operation_words][i % operation_words] = reinterpret_cast<const std::uint32_t*>(
        own(i / operation_words).arguments)[i % operation_words];
  }
  if (const unsigned i = threadIdx.x; i < chain.operations) {
    code[i] = *reinterpret_cast<const Code*>(own(i).entry);
    arguments[i] = reinterpret_cast<const std::byte*>(own(i).arguments);
  } else if (i == chain.operations) {
    code[i] = nullptr;
  }
  __syncthreads();
  code[0](0, block);
}

// CMake lists the sources here that hand work to an executor.
#include "descent_kernel_sources.inc"

#pragma once

#include <cublasLt.h>

#include <memory>

#include "descent/cuda/gpu.hpp"
#include "descent/kernels/operations.hpp"

namespace descent::cuda {

/// Runs products through cuBLASLt, in full float32, on one stream.
class LargeProducts {
 public:
  static constexpr std::size_t workspace_bytes = std::size_t{32} << 20U;

  /// The workspace lies on the GPU. Throws InputError if cuBLASLt is not installed.
  LargeProducts(CUstream stream, void* workspace);

  /// The algorithm follows from the shapes and the alignment alone, and so do the result's bits.
  void launch(const kernels::MultiplyLarge& product) const;

 private:
  CUstream stream_;
  void* workspace_;
  std::shared_ptr<cublasLtContext> handle_;
};

}  // namespace descent::cuda

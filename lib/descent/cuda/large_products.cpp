#include "descent/cuda/large_products.hpp"

#include <fmt/format.h>

#include <bit>

#include "descent/core/error.hpp"

#define DESCENT_CUBLAS(name) DESCENT_SYMBOL(cublas_library(), name)

namespace descent::cuda {
namespace {

void* cublas_library() {
  static void* const library =
      open_library(fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR),
                   "cuBLASLt, which a GPU needs for layers as large as these,");
  return library;
}

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw SystemError(
        fmt::format("cuBLASLt failed: {}", DESCENT_CUBLAS(cublasLtGetStatusString)(status)));
  }
}

/// cuBLASLt's matrices are column-major, so it computes result^T = right^T left^T. This is the
/// transpose of a factor, in its terms.
struct TransposedFactor {
  cublasOperation_t operation;
  cublasLtMatrixLayoutOpaque_t layout{};
  std::uint32_t alignment;

  explicit TransposedFactor(const kernels::Factor& factor)
      : operation(factor.col_step == 1 ? CUBLAS_OP_N : CUBLAS_OP_T) {
    const kernels::Factor stored = operation == CUBLAS_OP_N ? factor : kernels::transposed(factor);
    const std::size_t stride = std::max(stored.row_step, stored.cols);
    check_cublas(DESCENT_CUBLAS(cublasLtMatrixLayoutInit_internal)(
        &layout, sizeof layout, CUDA_R_32F, stored.cols, stored.rows,
        static_cast<std::int64_t>(stride)));
    constexpr std::uintptr_t widest_load = 16;
    alignment = 1U << std::countr_zero(reinterpret_cast<std::uintptr_t>(factor.data) |
                                       stride * sizeof(float) | widest_load);
  }
};

}  // namespace

LargeProducts::LargeProducts(CUstream stream, void* workspace)
    : stream_(stream), workspace_(workspace) {
  cublasLtHandle_t handle = nullptr;
  check_cublas(DESCENT_CUBLAS(cublasLtCreate)(&handle));
  handle_.reset(handle, DESCENT_CUBLAS(cublasLtDestroy));
}

void LargeProducts::launch(const kernels::MultiplyLarge& product) const {
  TransposedFactor a(product.right);
  TransposedFactor b(product.left);
  TransposedFactor c(product.result);

  cublasLtMatmulDescOpaque_t description{};
  check_cublas(DESCENT_CUBLAS(cublasLtMatmulDescInit_internal)(&description, sizeof description,
                                                               CUBLAS_COMPUTE_32F, CUDA_R_32F));
  const auto describe = [&](cublasLtMatmulDescAttributes_t name, const auto& value) {
    check_cublas(
        DESCENT_CUBLAS(cublasLtMatmulDescSetAttribute)(&description, name, &value, sizeof value));
  };
  describe(CUBLASLT_MATMUL_DESC_TRANSA, a.operation);
  describe(CUBLASLT_MATMUL_DESC_TRANSB, b.operation);

  cublasLtMatmulPreferenceOpaque_t preference{};
  check_cublas(
      DESCENT_CUBLAS(cublasLtMatmulPreferenceInit_internal)(&preference, sizeof preference));
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t name, const auto& value) {
    check_cublas(DESCENT_CUBLAS(cublasLtMatmulPreferenceSetAttribute)(&preference, name, &value,
                                                                      sizeof value));
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{workspace_bytes});
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, a.alignment);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, b.alignment);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, c.alignment);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, c.alignment);

  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  check_cublas(DESCENT_CUBLAS(cublasLtMatmulAlgoGetHeuristic)(
      handle_.get(), &description, &a.layout, &b.layout, &c.layout, &c.layout, &preference, 1,
      &best, &found));
  check_cublas(found > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED);
  const float alpha = 1;
  const float beta = product.accumulate != 0 ? 1 : 0;
  check_cublas(DESCENT_CUBLAS(cublasLtMatmul)(
      handle_.get(), &description, &alpha, product.right.data, &a.layout, product.left.data,
      &b.layout, &beta, product.result.data, &c.layout, product.result.data, &c.layout, &best.algo,
      workspace_, workspace_bytes, stream_));
}

}  // namespace descent::cuda

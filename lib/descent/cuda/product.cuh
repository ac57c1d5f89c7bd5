#pragma once

#include "descent/cuda/block.cuh"
#include "descent/cuda/launch.hpp"
#include "descent/kernels/operations.hpp"

// The product for matrices so small that latency, not arithmetic, sets the time. A block computes a
// small tile, so that many blocks have work. Each of its warps takes a share of the terms for the
// whole tile, straight from main memory into the tensor cores. At the end their sums are added.
//
// The tensor cores round their inputs to TF32's 11 bits. So each number is split into two such, and
// three of the four partial products are summed, which is as accurate as float32 (Ootomo and
// Yokota, 2022).
namespace descent::cuda {

/// A warp takes so many terms in a step, and each of its lanes four of them.
inline constexpr unsigned step_terms = 16;

/// The tensor cores lay a warp out as 8 lines by 4 terms.
__device__ inline unsigned lane_line() { return lane() / 4; }
__device__ inline unsigned lane_term() { return lane() % 4; }

/// A lane's part of one factor for one step, in the order of memory.
template <unsigned Lines>
using Fetched = float[4 * Lines];

/// Fetches a lane's part of one factor, step by step. A line is a row of the left factor, or a
/// column of the right one, and a lane has `Lines` of them. The factor's layout is no template
/// argument, so that all of a step's products share their code, which then stays in the cache.
/// With `Aligned`, neighbours in memory are loaded as vectors.
template <unsigned Lines, bool Aligned>
class Panel {
 public:
  /// The factor's rows are the lines, and its columns the terms.
  __device__ __forceinline__ Panel(const kernels::Factor& factor, unsigned first_line)
      : by_line_(factor.col_step == 1),
        stride_(static_cast<unsigned>(by_line_ ? factor.row_step : factor.col_step)) {
    const unsigned line = first_line + Lines * lane_line();
    lines_left_ = static_cast<int>(factor.rows - line);
    next_ = factor.data + line * factor.row_step +
            (warp() * step_terms + 4 * lane_term()) * factor.col_step;
  }

  /// The lane's four terms of the warp's next step. What lies beyond the factor's end is zero.
  __device__ __forceinline__ void fetch(int terms_left, Fetched<Lines>& values) {
    by_line_ ? fetch_runs<Lines, 4>(lines_left_, terms_left, values)
             : fetch_runs<4, Lines>(terms_left, lines_left_, values);
    next_ += block_warps * step_terms * std::size_t{by_line_ ? 1 : stride_};
  }

  __device__ __forceinline__ float at(const Fetched<Lines>& values, unsigned line,
                                      unsigned term) const {
    return by_line_ ? values[4 * line + term] : values[Lines * term + line];
  }

 private:
  /// `Count` runs of `Length` neighbours each, of which only so many lie within the factor.
  template <int Count, int Length>
  __device__ __forceinline__ void fetch_runs(int count, int length, Fetched<Lines>& values) const {
    if constexpr (Aligned) {
#pragma unroll
      for (int run = 0; run < Count; ++run) {
        std::conditional_t<Length == 4, float4, float2> vector{};
        if (run < count && length > 0) {
          vector =
              __ldca(reinterpret_cast<const decltype(vector)*>(next_ + std::size_t{stride_} * run));
        }
        memcpy(&values[run * Length], &vector, sizeof vector);
      }
    } else {
#pragma unroll
      for (int i = 0; i < Count * Length; ++i) {
        values[i] = i / Length < count && i % Length < length
                        ? __ldca(next_ + std::size_t{stride_} * (i / Length) + i % Length)
                        : 0;
      }
    }
  }

  /// Whether a line's terms are neighbours in memory. Else a term's lines are.
  bool by_line_;
  unsigned stride_;
  int lines_left_;
  const float* next_;
};

/// A float as the sum of one that TF32 holds, and the rest. The tensor cores ignore the lowest 13
/// bits of `high`.
struct Split {
  unsigned high;
  unsigned low;

  Split() = default;
  __device__ __forceinline__ Split(float x)
      : high(__float_as_uint(x)), low(__float_as_uint(x - __uint_as_float(high & 0xFFFFE000U))) {}
};

/// sums += a b, for 16 rows, 8 terms and 8 columns that are spread over the warp.
__device__ __forceinline__ void multiply_add(float (&sums)[4], const unsigned (&a)[4],
                                             const unsigned (&b)[2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

/// Adds one step for 16 rows and 8 columns. A lane has two of the rows, and one of the columns.
__device__ __forceinline__ void add_step(float (&sums)[4], const Split (&upper)[4],
                                         const Split (&lower)[4], const Split (&column)[4]) {
  // The tensor cores round towards zero, so they are given only a short sum.
  float part[4] = {};
#pragma unroll
  for (unsigned term = 0; term < 4; term += 2) {
    const Split a[4] = {upper[term], lower[term], upper[term + 1], lower[term + 1]};
    const Split b[2] = {column[term], column[term + 1]};
    multiply_add(part, {a[0].low, a[1].low, a[2].low, a[3].low}, {b[0].high, b[1].high});
    multiply_add(part, {a[0].high, a[1].high, a[2].high, a[3].high}, {b[0].low, b[1].low});
    multiply_add(part, {a[0].high, a[1].high, a[2].high, a[3].high}, {b[0].high, b[1].high});
  }
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    sums[i] += part[i];
  }
}

/// A warp's share of a tile of 8 `Rows` by 8 `Cols`.
template <unsigned Rows, unsigned Cols, bool Aligned>
class WarpTile {
  static constexpr int warps_apart = block_warps * step_terms;

 public:
  /// The padding spreads the stores over the banks of shared memory.
  static constexpr unsigned stride = 8 * Cols + 4;
  static_assert(block_warps * 8 * Rows * stride <= shared_floats);

  __device__ __forceinline__ WarpTile(const kernels::Product& product, unsigned first_row,
                                      unsigned first_col)
      : left_(product.left, first_row),
        right_(kernels::transposed(product.right), first_col),
        terms_left_(static_cast<int>(product.left.cols - warp() * step_terms)) {}

  /// Awaits the previous stage itself. The first loads of a factor that is ready come before that.
  __device__ __forceinline__ void sum_terms(Launch::Ready ready) {
    // The rounds before the first sum are turns of the same loop, so that the code is there only
    // once.
#pragma unroll 1
    for (unsigned round = 0;; ++round) {
      if (round == 1) {
        await_previous_stage();
      } else if (round > 1) {
        add_fetched();
        if (terms_left_ -= warps_apart; terms_left_ <= 0) {
          return;
        }
      }
      if (round > 1 || ready.left == (round == 0)) {
        left_.fetch(lane_terms_left(), left_values_);
      }
      if (round > 1 || ready.right == (round == 0)) {
        right_.fetch(lane_terms_left(), right_values_);
      }
    }
  }

  /// Leaves the sums in shared memory, as [warp][row][col].
  __device__ __forceinline__ void share_sums() const {
    float* own =
        shared<float>() + (warp() * 8 + lane_line()) * Rows * stride + 2 * Cols * lane_term();
#pragma unroll
    for (unsigned row = 0; row < Rows; ++row) {
#pragma unroll
      for (unsigned first = 0; first < 2 * Cols; first += 4) {
        const auto sum = [&](unsigned col) {
          return sums_[row / 2][col % Cols][row % 2 * 2 + col / Cols];
        };
        *reinterpret_cast<float4*>(own + row * stride + first) = {sum(first), sum(first + 1),
                                                                  sum(first + 2), sum(first + 3)};
      }
    }
  }

 private:
  __device__ __forceinline__ int lane_terms_left() const {
    return terms_left_ - static_cast<int>(4 * lane_term());
  }

  template <unsigned Lines>
  __device__ __forceinline__ static void split(const Panel<Lines, Aligned>& panel,
                                               const Fetched<Lines>& values,
                                               Split (&parts)[Lines][4]) {
#pragma unroll
    for (unsigned i = 0; i < 4 * Lines; ++i) {
      parts[i / 4][i % 4] = panel.at(values, i / 4, i % 4);
    }
  }

  __device__ __forceinline__ void add_fetched() {
    if (terms_left_ <= 0) {
      return;
    }
    Split left[Rows][4];
    Split right[Cols][4];
    split(left_, left_values_, left);
    split(right_, right_values_, right);
#pragma unroll
    for (unsigned i = 0; i < Rows / 2 * Cols; ++i) {
      add_step(sums_[i / Cols][i % Cols], left[i / Cols * 2], left[i / Cols * 2 + 1],
               right[i % Cols]);
    }
  }

  Panel<Rows, Aligned> left_;
  Panel<Cols, Aligned> right_;
  /// From the first of the warp's present step to the end.
  int terms_left_;
  Fetched<Rows> left_values_;
  Fetched<Cols> right_values_;
  float sums_[Rows / 2][Cols][4] = {};
};

/// Some elements of a product's result, which are neighbours in one row. What
/// they need besides their sums is fetched when this is made, so that none of it is waited for
/// later.
template <int Count>
class ResultElements {
 public:
  __device__ __forceinline__ ResultElements(const kernels::Product& product, std::size_t row,
                                            unsigned col)
      : place_(&product.result(row, col)),
        left_(row < product.result.rows ? static_cast<int>(product.result.cols - col) : 0),
        rectify_(product.rectify) {
    const bool has_start = product.accumulate || product.bias != nullptr;
    const float* start = product.accumulate ? place_ : product.bias + col;
    const float* gate = product.gate.data + row * product.gate.stride + col;
    const int starts = has_start ? left_ : 0;
    const int gates = product.gate.data != nullptr ? left_ : 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      starts_[i] = i < starts ? start[i] : 0;
      gates_[i] = i < gates ? gate[i] : 1;
    }
  }

  __device__ __forceinline__ void store(const float (&sums)[Count]) const {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const float sum = starts_[i] + sums[i];
      const bool is_cut = (rectify_ & (sum < 0)) | !(gates_[i] > 0);
      if (i < left_) {
        place_[i] = is_cut ? 0 : sum;
      }
    }
  }

 private:
  float* place_;
  /// The columns from the first element to the row's end.
  int left_;
  bool rectify_;
  float starts_[Count];
  float gates_[Count];
};

template <unsigned Rows, unsigned Cols, bool Aligned>
__device__ __forceinline__ void multiply_tile(const kernels::Product& product, unsigned first_row,
                                              unsigned first_col, Launch::Ready ready) {
  using Tile = WarpTile<Rows / 8, Cols / 8, Aligned>;
  constexpr unsigned own = Rows * Cols / block_threads;
  const unsigned row = threadIdx.x * own / Cols;
  const unsigned col = threadIdx.x * own % Cols;
  Tile tile(product, first_row, first_col);
  tile.sum_terms(ready);
  const ResultElements<own> results(product, first_row + row, first_col + col);
  tile.share_sums();
  __syncthreads();
  float sums[own] = {};
#pragma unroll
  for (unsigned i = 0; i < block_warps * own; ++i) {
    sums[i % own] += shared<float>()[(i / own * Rows + row) * Tile::stride + col + i % own];
  }
  results.store(sums);
}

/// It awaits the previous stage itself, once it has worked out its addresses.
__device__ __forceinline__ void multiply(const kernels::Multiply& operation, unsigned block,
                                         Launch::Ready ready) {
  kernels::Product product = operation.product;
  if (operation.batch.count > 1) {
    product.left.data += block / operation.tiles * operation.batch.left_step;
    product.right.data += block / operation.tiles * operation.batch.right_step;
    product.result.data += block / operation.tiles * operation.batch.result_step;
    block %= operation.tiles;
  }
  const unsigned first_row = block / operation.tiles_across * operation.tile_rows;
  const unsigned first_col = block % operation.tiles_across * operation.tile_cols;
  const auto with_alignment = [&]<bool Aligned>() __attribute__((always_inline)) {
    if (operation.tile_rows == 16) {
      multiply_tile<16, 16, Aligned>(product, first_row, first_col, ready);
    } else if (operation.tile_cols == 16) {
      multiply_tile<32, 16, Aligned>(product, first_row, first_col, ready);
    } else {
      multiply_tile<32, 32, Aligned>(product, first_row, first_col, ready);
    }
  };
  operation.is_aligned ? with_alignment.template operator()<true>()
                       : with_alignment.template operator()<false>();
}

}  // namespace descent::cuda

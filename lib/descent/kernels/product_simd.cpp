// The right factor is copied, a panel of a few vectors' width at a time, into a buffer that stays
// in the first-level cache. Tiles of the result are then summed in registers: each step loads one
// row of the panel and multiplies it by one element from each of the tile's rows of the left
// factor.

#include <algorithm>
#include <array>

#include "descent/kernels/narrow_product.hpp"
#include "descent/kernels/product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descent/kernels/product_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descent/kernels/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {
namespace {

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

constexpr std::size_t lanes = hn::MaxLanes(Floats());
constexpr bool has_32_registers = HWY_ARCH_ARM_A64 || lanes == 16;
constexpr std::size_t tile_rows = 6;
constexpr std::size_t tile_vectors = has_32_registers ? 4 : 2;
constexpr std::size_t panel_width = tile_vectors * lanes;
constexpr std::size_t panel_depth = panel_width > 16 ? 128 : 256;

/// A range of the result and a range of the sum over the inner index.
struct Block {
  std::size_t first_row;
  std::size_t rows;
  std::size_t first_col;
  std::size_t cols;
  std::size_t first_term;
  std::size_t terms;
};

/// Copies the block's part of the right factor into rows of `Width` floats, padded with zeros.
template <std::size_t Width>
void pack(const Factor right, const Block block, float* HWY_RESTRICT panel) {
  const float* corner = right.at(block.first_term, block.first_col);
  if (right.col_step == 1 && block.cols == Width) {
    for (std::size_t term = 0; term < block.terms; ++term) {
      for (std::size_t col = 0; col < Width; col += lanes) {
        hn::Store(hn::LoadU(Floats(), corner + term * right.row_step + col), Floats(),
                  panel + term * Width + col);
      }
    }
    return;
  }
  if (block.cols < Width) {
    std::fill_n(panel, block.terms * Width, 0.0F);
  }
  const Matrix filled{panel, block.terms, block.cols, Width};
  if (right.col_step != 1) {
    transpose_with({corner, block.cols, block.terms, right.col_step}, filled);
    return;
  }
  for (std::size_t term = 0; term < block.terms; ++term) {
    std::copy_n(corner + term * right.row_step, block.cols, &filled(term, 0));
  }
}

/// result = start + left * panel, for `Rows` whole rows of the panel's width.
template <std::size_t Rows, std::size_t Vectors>
HWY_NOINLINE void multiply_tile(const Factor& left, const float* panel, const ConstMatrix& start,
                                const Matrix& result) {
  const Floats floats;
  std::array<std::array<Vector, Vectors>, Rows> sums;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    sums[i / Vectors][i % Vectors] = hn::LoadU(floats, &start(i / Vectors, i % Vectors * lanes));
  }

  const float* column = left.data;
  const std::size_t row_step = left.row_step;
  const std::size_t col_step = left.col_step;
  const float* const panel_end = panel + left.cols * Vectors * lanes;
#pragma GCC unroll 2
  for (; panel != panel_end; panel += Vectors * lanes, column += col_step) {
#pragma GCC unroll 6
    for (std::size_t row = 0; row < Rows; ++row) {
      const Vector element = hn::Set(floats, column[row * row_step]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[row][v] = hn::MulAdd(element, hn::Load(floats, panel + v * lanes), sums[row][v]);
      }
    }
  }

  const Matrix out = result;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    hn::StoreU(sums[i / Vectors][i % Vectors], floats, &out(i / Vectors, i % Vectors * lanes));
  }
}

template <std::size_t Vectors, std::size_t Rows = tile_rows>
HWY_INLINE void multiply_rows(const Factor& left, const float* panel, const ConstMatrix& start,
                              const Matrix& result) {
  if constexpr (Rows > 1) {
    if (result.rows < Rows) {
      multiply_rows<Vectors, Rows - 1>(left, panel, start, result);
      return;
    }
  }
  multiply_tile<Rows, Vectors>(left, panel, start, result);
}

/// At the result's right edge, whole vectors would overrun it, so the tile goes through a copy.
template <std::size_t Vectors>
void multiply_edge(const Factor& left, const float* panel, const ConstMatrix& start,
                   const Matrix& result) {
  constexpr std::size_t width = Vectors * lanes;
  std::array<float, tile_rows * width> padded{};
  const Matrix tile{padded.data(), result.rows, width, width};
  for (std::size_t row = 0; row < result.rows; ++row) {
    std::copy_n(&start(row, 0), result.cols, &tile(row, 0));
  }
  multiply_rows<Vectors>(left, panel, tile, tile);
  for (std::size_t row = 0; row < result.rows; ++row) {
    std::copy_n(&tile(row, 0), result.cols, &result(row, 0));
  }
}

/// Two tiles of four rows beat a full one and a rest too small to hide the latency of its sums.
constexpr std::size_t next_tile_rows(std::size_t left) {
  return left > tile_rows && left <= 8 ? 4 : std::min(left, tile_rows);
}

template <std::size_t Vectors = tile_vectors>
void multiply_panel(const Product& product, const Block& block) {
  if constexpr (Vectors > 1) {
    if (block.cols <= (Vectors - 1) * lanes) {
      multiply_panel<Vectors - 1>(product, block);
      return;
    }
  }
  constexpr std::size_t width = Vectors * lanes;
  alignas(64) std::array<float, panel_depth * width> panel;
  pack<width>(product.right, block, panel.data());

  static constexpr std::array<float, width> zeros{};
  const float* bias = product.bias != nullptr ? product.bias + block.first_col : zeros.data();
  const bool continues = product.accumulate || block.first_term > 0;
  const Matrix columns = product.result.col_range(block.first_col, block.cols);

  Factor left = product.left;
  left.cols = block.terms;
  const std::size_t end = block.first_row + block.rows;
  for (std::size_t row = block.first_row; row < end; row += left.rows) {
    left.data = product.left.at(row, block.first_term);
    left.rows = next_tile_rows(end - row);
    const Matrix result = columns.row_range(row, left.rows);
    const ConstMatrix start = continues ? result : ConstMatrix{bias, left.rows, block.cols, 0};
    if (block.cols == width) {
      multiply_rows<Vectors>(left, panel.data(), start, result);
    } else {
      multiply_edge<Vectors>(left, panel.data(), start, result);
    }
  }
}

constexpr std::size_t divide_up(std::size_t count, std::size_t size) {
  return (count + size - 1) / size;
}

/// Rows are cut so that their part of the left factor stays in the second-level cache from panel to
/// panel, and further if a narrow result would leave threads idle.
std::size_t rows_per_block(std::size_t rows, std::size_t panels, std::size_t threads) {
  constexpr std::size_t most_rows = 264;
  const std::size_t blocks = std::max(divide_up(rows, most_rows), divide_up(threads, panels));
  return divide_up(divide_up(rows, blocks), tile_rows) * tile_rows;
}

}  // namespace

void transpose_matrix(ConstMatrix from, Matrix to) { transpose_with(from, to); }

void multiply_blocks(const Product& product, Team& team) {
  const Matrix result = product.result;
  const std::size_t terms = product.left.cols;
  const std::size_t panels = divide_up(result.cols, panel_width);
  const std::size_t block_rows = rows_per_block(result.rows, panels, team.size());

  team.run(divide_up(result.rows, block_rows) * panels, [&](std::size_t piece) {
    Block block{};
    block.first_row = piece / panels * block_rows;
    block.rows = std::min(block_rows, result.rows - block.first_row);
    block.first_col = piece % panels * panel_width;
    block.cols = std::min(panel_width, result.cols - block.first_col);
    do {
      block.terms = std::min(panel_depth, terms - block.first_term);
      multiply_panel(product, block);
      block.first_term += block.terms;
    } while (block.first_term < terms);
  });
}

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace descent::kernels {

HWY_EXPORT(multiply_blocks);
HWY_EXPORT(transpose_matrix);

void transpose(ConstMatrix from, Matrix to) { HWY_DYNAMIC_DISPATCH(transpose_matrix)(from, to); }

void multiply(const Product& product, Team& team) {
  const std::size_t elements = product.result.rows * product.result.cols;
  if (elements == 0) {
    return;
  }
  // Below this many multiplications, moving the data between cores costs more than it saves.
  constexpr std::size_t least_shared = 400'000;
  constexpr std::size_t least_counted = 16;
  const std::size_t cost = std::max(product.result.rows, least_counted) *
                           std::max(product.result.cols, least_counted) *
                           std::max(product.left.cols, least_counted);
  Team& sharers = cost >= least_shared ? team : Team::solo();
  if (detail::is_narrow(product)) {
    detail::multiply_narrow(product, sharers);
  } else {
    HWY_DYNAMIC_DISPATCH(multiply_blocks)(product, sharers);
  }
}

}  // namespace descent::kernels
#endif

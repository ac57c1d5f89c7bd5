// The right factor is taken a panel of a few vectors' width at a time, in a compact form that stays
// in the first-level cache. Tiles of the result are then summed in registers: each step loads one
// row of the panel and multiplies it by one element from each of the tile's rows of the left
// factor. Where that is sparse, a tile is one row of a wider panel, and steps over the zeros.

#include <algorithm>
#include <array>
#include <bit>

#include "descent/core/operation.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/kernels/narrow_product.hpp"
#include "descent/kernels/product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descent/kernels/product_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descent/kernels/bf16-inl.hpp"
#include "descent/kernels/nonzeros-inl.hpp"
#include "descent/kernels/transpose-inl.hpp"
#include "descent/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace descent::kernels::HWY_NAMESPACE {
namespace {

constexpr bool has_32_registers = HWY_ARCH_ARM_A64 || lanes == 16;
constexpr std::size_t tile_rows = 6;
constexpr std::size_t tile_vectors = has_32_registers ? 4 : 2;
constexpr std::size_t panel_width = tile_vectors * lanes;
constexpr std::size_t panel_depth = panel_width > 16 ? 128 : 256;

constexpr std::size_t sparse_vectors = 8;
constexpr std::size_t max_block_rows = 264;

/// A range of the result and a range of the sum over the inner index.
struct Block {
  std::size_t first_row;
  std::size_t rows;
  std::size_t first_col;
  std::size_t cols;
  std::size_t first_term;
  std::size_t terms;
};

/// Some vectors' width of the right factor. Its rows, one for each term, lie `step` apart.
struct Panel {
  const float* data;
  std::size_t step;
};

/// Copies terms x cols of a factor, from `corner` on, into rows that lie `width` apart. It takes no
/// Block or Matrix, as copying a structure that was just written stalls the processor.
HWY_NOINLINE void pack(const Factor& right, const float* corner, std::size_t terms,
                       std::size_t cols, float* to, std::size_t width) {
  const Matrix panel{to, terms, cols, width};
  if (right.col_step != 1) {
    transpose_with({corner, cols, terms, right.col_step}, panel);
    return;
  }
  const std::size_t whole = cols / lanes * lanes;
  const std::size_t row_step = right.row_step;
  for (std::size_t term = 0; term < terms; ++term) {
    const float* from = corner + term * row_step;
#pragma GCC unroll 8
    for (std::size_t col = 0; col < whole; col += lanes) {
      hn::Store(hn::LoadU(Floats(), from + col), Floats(), &panel(term, col));
    }
    if (whole < cols) {
      std::copy(from + whole, from + cols, &panel(term, whole));
    }
  }
}

/// The block's part of the right factor, copied into `panel` unless it has that layout already or
/// is read only once.
/// A last vector that the columns do not fill steps back to overlap the one before: both compute
/// the same for the columns that they share. Fewer columns than one vector get zeros.
HWY_INLINE Panel panel_of(const Factor& right, const Block& block, float* panel,
                          std::size_t width) {
  const float* corner = right.at(block.first_term, block.first_col);
  std::size_t cols = block.cols;
  if (right.col_step == 1 && cols == width &&
      (right.row_step == width || block.rows <= tile_rows)) {
    return {corner, right.row_step};
  }
  if (cols < lanes) {
    std::fill_n(panel, block.terms * width, 0.0F);
  } else if (cols < width) {
    pack(right, corner + (cols - lanes) * right.col_step, block.terms, lanes, panel + width - lanes,
         width);
    cols = width - lanes;
  }
  pack(right, corner, block.terms, cols, panel, width);
  return {panel, width};
}

/// result = start + left * panel, then rectified or gated as a Product says.
struct Tile {
  Factor left;
  Panel panel;
  ConstMatrix start;
  Matrix result;
  ConstMatrix gate;
  bool rectify;

  HWY_INLINE Tile row_range(std::size_t first, std::size_t count) const {
    Tile part = *this;
    part.left.data = left.at(first, 0);
    part.start = start.row_range(first, count);
    part.result = result.row_range(first, count);
    part.gate = gate.row_range(first, count);
    return part;
  }
};

/// The whole block as one tile.
HWY_INLINE Tile tile_of(const Product& product, const Block& block, Panel panel) {
  static constexpr std::array<float, sparse_vectors * lanes> zeros{};
  const float* bias = product.bias != nullptr ? product.bias + block.first_col : zeros.data();
  const bool continues = product.accumulate || block.first_term > 0;
  const bool ends = block.first_term + block.terms == product.left.cols;
  const auto part_of = [&](const auto& matrix) {
    return matrix.row_range(block.first_row, block.rows).col_range(block.first_col, block.cols);
  };
  Tile tile{
      product.left,           panel, {bias, block.rows, block.cols, 0}, part_of(product.result), {},
      ends && product.rectify};
  tile.left.data = product.left.at(block.first_row, block.first_term);
  tile.left.rows = block.rows;
  tile.left.cols = block.terms;
  tile.start = continues ? tile.result : tile.start;
  tile.gate = ends && product.gate.data != nullptr ? part_of(product.gate) : ConstMatrix();
  return tile;
}

template <std::size_t Vectors, class Number>
HWY_INLINE Number* vector_in(const MatrixView<Number>& matrix, std::size_t index) {
  const std::size_t v = index % Vectors;
  return &matrix(index / Vectors, v + 1 < Vectors ? v * lanes : matrix.cols - lanes);
}

template <std::size_t Vectors, std::size_t Count>
HWY_INLINE void finish_tile(const Tile& tile, std::array<Vector, Count>& sums) {
  const Floats floats;
  if (tile.rectify) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Count; ++i) {
      sums[i] = hn::IfThenZeroElse(sums[i] < hn::Zero(floats), sums[i]);
    }
  }
  if (const ConstMatrix gate = tile.gate; gate.data != nullptr) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Count; ++i) {
      const Vector open = hn::LoadU(floats, vector_in<Vectors>(gate, i));
      sums[i] = hn::IfThenElseZero(open > hn::Zero(floats), sums[i]);
    }
  }
  const Matrix result = tile.result;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Count; ++i) {
    hn::StoreU(sums[i], floats, vector_in<Vectors>(result, i));
  }
}

/// A lane of a factor holds one term as a float.
struct FloatTerms {
  static HWY_INLINE Vector multiply_add(Vector left, Vector right, Vector sum) {
    return hn::MulAdd(left, right, sum);
  }
};

template <class Terms, std::size_t Rows, std::size_t Vectors>
HWY_INLINE void multiply_tile(const Tile& tile) {
  const Floats floats;
  // Without the braces GCC cannot inline the constructors of Arm's vectors.
  std::array<Vector, Rows * Vectors> sums{};
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    sums[i] = hn::LoadU(floats, vector_in<Vectors>(tile.start, i));
  }

  const float* column = tile.left.data;
  const std::size_t row_step = tile.left.row_step;
  const std::size_t col_step = tile.left.col_step;
  const auto [first_term, term_step] = tile.panel;
  const float* const panel_end = first_term + tile.left.cols * term_step;
#pragma GCC unroll 2
  for (const float* panel = first_term; panel != panel_end;
       panel += term_step, column += col_step) {
#pragma GCC unroll 6
    for (std::size_t row = 0; row < Rows; ++row) {
      const Vector element = hn::Set(floats, column[row * row_step]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        Vector& sum = sums[row * Vectors + v];
        sum = Terms::multiply_add(element, hn::LoadU(floats, panel + v * lanes), sum);
      }
    }
  }
  finish_tile<Vectors>(tile, sums);
}

/// Covers the rows from `first` on with tiles of `Rows` rows, and the rest with lower ones. Two
/// tiles of four rows beat a full one and a rest too small to hide the latency of its sums.
template <class Terms, std::size_t Vectors, std::size_t Rows = tile_rows>
HWY_NOINLINE void multiply_rows(const Tile& all, std::size_t first = 0) {
  const std::size_t end = all.result.rows;
  for (; end - first >= Rows && (Rows <= 4 || end - first == Rows || end - first > 8);
       first += Rows) {
    multiply_tile<Terms, Rows, Vectors>(all.row_range(first, Rows));
  }
  if constexpr (Rows > 1) {
    if (first < end) {
      multiply_rows<Terms, Vectors, Rows - 1>(all, first);
    }
  }
}

void copy_rows(const ConstMatrix from, const Matrix to, std::size_t cols) {
  for (std::size_t row = 0; row < to.rows; ++row) {
    std::copy_n(&from(row, 0), cols, &to(row, 0));
  }
}

/// A vector would overrun a result that is narrower, so such a tile goes through copies.
template <class Terms>
void multiply_sliver(const Tile& tile) {
  std::array<float, tile_rows * lanes> sums{};
  std::array<float, tile_rows * lanes> gate{};
  Tile padded = tile;
  padded.result = {sums.data(), tile.result.rows, lanes, lanes};
  padded.start = padded.result;
  copy_rows(tile.start, padded.result, tile.result.cols);
  if (tile.gate.data != nullptr) {
    const Matrix padded_gate{gate.data(), tile.result.rows, lanes, lanes};
    copy_rows(tile.gate, padded_gate, tile.result.cols);
    padded.gate = padded_gate;
  }
  multiply_rows<Terms, 1>(padded);
  copy_rows(padded.result, tile.result, tile.result.cols);
}

/// `all` is the whole block, and still lacks its panel. That is taken from a block of `right`.
template <class Terms, std::size_t Vectors = tile_vectors>
HWY_INLINE void multiply_tiles(Tile& all, const Factor& right, const Block& block, float* panel) {
  if constexpr (Vectors > 1) {
    if (block.cols <= (Vectors - 1) * lanes) {
      multiply_tiles<Terms, Vectors - 1>(all, right, block, panel);
      return;
    }
  }
  all.panel = panel_of(right, block, panel, Vectors * lanes);
  if (block.cols >= lanes) {
    multiply_rows<Terms, Vectors>(all);
    return;
  }
  for (std::size_t row = 0; row < block.rows; row += tile_rows) {
    multiply_sliver<Terms>(all.row_range(row, std::min(tile_rows, block.rows - row)));
  }
}

void multiply_panel(const Product& product, const Block& block) {
  alignas(64) std::array<float, panel_depth * panel_width> panel;
  Tile all = tile_of(product, block, {});
  multiply_tiles<FloatTerms>(all, product.right, block, panel.data());
}

#if HWY_TARGET == HWY_AVX3
/// A lane of a factor holds two terms as bfloat16.
struct PairedTerms {
  static HWY_INLINE Vector multiply_add(Vector left, Vector right, Vector sum) {
    return multiply_add_pairs(left, right, sum);
  }
};

/// The block has up to twice as many terms as a panel has rows.
void multiply_bf16_panel(const Product& product, const Block& block) {
  alignas(64) std::array<float, panel_depth * divide_up(max_block_rows, lanes) * lanes> left;
  alignas(64) std::array<float, panel_depth * panel_width> right;
  alignas(64) std::array<float, panel_depth * panel_width> panel;
  Tile all = tile_of(product, block, {});
  all.left = in_pairs(all.left, left.data());
  Factor columns = transposed(product.right);
  columns.data = columns.at(block.first_col, block.first_term);
  columns.rows = block.cols;
  columns.cols = block.terms;
  multiply_tiles<PairedTerms>(all, transposed(in_pairs(columns, right.data())),
                              {0, block.rows, 0, block.cols, 0, all.left.cols}, panel.data());
}
#endif

template <std::size_t Vectors>
HWY_INLINE void multiply_sparse_row(const Tile& tile, Nonzeros terms) {
  const Floats floats;
  std::array<Vector, Vectors> sums{};
#pragma GCC unroll 8
  for (std::size_t v = 0; v < Vectors; ++v) {
    sums[v] = hn::LoadU(floats, vector_in<Vectors>(tile.start, v));
  }
  for (; terms != 0; terms &= terms - 1) {
    const auto term = static_cast<std::size_t>(std::countr_zero(terms));
    const Vector element = hn::Set(floats, *tile.left.at(0, term));
    const float* panel = tile.panel.data + term * tile.panel.step;
    // Keeps the address in one register: Intel splits a multiply-add in two if it has an index.
    asm("" : "+r"(panel));
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[v] = hn::MulAdd(element, hn::LoadU(floats, panel + v * lanes), sums[v]);
    }
  }
  finish_tile<Vectors>(tile, sums);
}

template <std::size_t Vectors = sparse_vectors>
void multiply_sparse_panel(const Product& product, const Block& block) {
  if constexpr (Vectors > sparse_vectors / 2 + 1) {
    if (block.cols <= (Vectors - 1) * lanes) {
      multiply_sparse_panel<Vectors - 1>(product, block);
      return;
    }
  }
  constexpr std::size_t width = Vectors * lanes;
  alignas(64) std::array<float, nonzeros_width * width> panel;
  const Tile all = tile_of(product, block, panel_of(product.right, block, panel.data(), width));
  std::array<Nonzeros, max_block_rows> nonzeros;
  find_nonzeros(all.left, nonzeros.data());
  for (std::size_t row = 0; row < block.rows; ++row) {
    multiply_sparse_row<Vectors>(all.row_range(row, 1), nonzeros[row]);
  }
}

/// In panels of at most this size.
template <void Multiply(const Product&, const Block&)>
HWY_INLINE void for_panels(const Product& product, const Block& whole, std::size_t width,
                           std::size_t depth) {
  for (std::size_t col = 0; col < whole.cols; col += width) {
    Block block{whole.first_row,
                whole.rows,
                whole.first_col + col,
                std::min(width, whole.cols - col),
                0,
                0};
    do {
      block.terms = std::min(depth, whole.terms - block.first_term);
      Multiply(product, block);
      block.first_term += block.terms;
    } while (block.first_term < whole.terms);
  }
}

/// Rows are cut so that their part of the left factor stays in the second-level cache from panel to
/// panel, and further if a narrow result would leave threads idle. A weight's gradient is cut by
/// rows first, as the optimizer will cut it.
std::size_t rows_per_block(const Product& product, std::size_t panels, std::size_t threads) {
  constexpr std::size_t rows_worth_packing = 64;
  const std::size_t rows = product.result.rows;
  std::size_t blocks = std::max(divide_up(rows, max_block_rows), divide_up(threads, panels));
  if (product.left.row_step == 1) {
    blocks = std::max(blocks, std::min(threads, rows / rows_worth_packing));
  }
  return divide_up(divide_up(rows, blocks), 2) * 2;
}

}  // namespace

void transpose_matrix(ConstMatrix from, Matrix to) { transpose_with(from, to); }

void multiply_blocks(const Product& product, ThreadPool& pool) {
  const Matrix result = product.result;
  // A step of the sparse kernel loads a vector for each that it multiplies. That pays on AVX2, and
  // loses on AVX-512.
  const bool is_sparse = product.left_is_sparse && HWY_TARGET == HWY_AVX2;
  const std::size_t width = is_sparse ? sparse_vectors * lanes : panel_width;
  const std::size_t panels = divide_up(result.cols, width);
  const std::size_t block_rows = rows_per_block(product, panels, pool.size());

  pool.run(divide_up(result.rows, block_rows) * panels, [&](std::size_t piece) {
    Block block{};
    block.first_row = piece / panels * block_rows;
    block.rows = std::min(block_rows, result.rows - block.first_row);
    block.first_col = piece % panels * width;
    block.cols = std::min(width, result.cols - block.first_col);
    block.terms = product.left.cols;
#if HWY_TARGET == HWY_AVX3
    if (product.allows_bf16 && has_fast_bf16()) {
      for_panels<multiply_bf16_panel>(product, block, panel_width, 2 * panel_depth);
      return;
    }
#endif
    // Fewer sums would wait for each other.
    if (is_sparse && block.cols > width / 2) {
      for_panels<multiply_sparse_panel<>>(product, block, width, nonzeros_width);
    } else {
      for_panels<multiply_panel>(product, block, panel_width, panel_depth);
    }
  });
}

}  // namespace descent::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "descent/kernels/dispatch.hpp"

namespace descent::kernels {

void transpose(ConstMatrix from, Matrix to) { DESCENT_DISPATCH(transpose_matrix)(from, to); }

void multiply(const Product& product, ThreadPool& pool) {
  const std::size_t elements = product.result.rows * product.result.cols;
  if (elements == 0) {
    return;
  }
  // Below this many multiplications, moving the data between cores costs more than it saves.
  constexpr std::size_t min_shared = 400'000;
  constexpr std::size_t min_counted = 16;
  const std::size_t cost = std::max(product.result.rows, min_counted) *
                           std::max(product.result.cols, min_counted) *
                           std::max(product.left.cols, min_counted);
  ThreadPool& sharers = cost >= min_shared ? pool : ThreadPool::solo();
  if (detail::is_narrow(product)) {
    detail::multiply_narrow(product, sharers);
  } else {
    DESCENT_DISPATCH(multiply_blocks)(product, sharers);
  }
}

}  // namespace descent::kernels
#endif

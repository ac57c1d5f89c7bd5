#include "descent/kernels/operations.hpp"

#include <cstring>

namespace descent::kernels {
namespace {

/// Whether the neighbours in a matrix's memory come in whole, aligned vectors of four.
bool has_whole_vectors(const Factor& matrix) {
  const Factor stored = matrix.col_step == 1 ? matrix : transposed(matrix);
  return (reinterpret_cast<std::uintptr_t>(stored.data) / sizeof(float) | stored.row_step |
          stored.cols) %
             4 ==
         0;
}

}  // namespace

void GatherRows::run(ThreadPool&) const {
  for (std::size_t row = 0; row < to.rows; ++row) {
    std::memcpy(&to(row, 0), &from(picks[row], 0), to.cols * sizeof *to.data);
  }
}

void Transpose::run(ThreadPool& pool) const {
  // The longer rows of `to` are cut as the work that reads them is.
  share_strips(pool, from.cols, from.rows, [&](std::size_t first, std::size_t count) {
    transpose(from.row_range(first, count), to.col_range(first, count));
  });
}

void Activate::run(ThreadPool& pool) const {
  share_strips(pool, job.input.rows, job.input.cols, [&](std::size_t first, std::size_t count) {
    Activating strip{job.input.col_range(first, count), job.output.col_range(first, count)};
    if (job.slopes.data != nullptr) {
      strip.slopes = job.slopes.col_range(first, count);
      strip.by_slopes = job.by_slopes.col_range(first, count);
    }
    activate(function, strip);
  });
}

void SineOfTurns::run(ThreadPool& pool) const {
  share_strips(pool, numbers.rows, numbers.cols, [&](std::size_t first, std::size_t count) {
    sine_of_turns(numbers.col_range(first, count));
  });
}

Multiply::Multiply(const Product& one, const ProductBatch& several)
    : product(one),
      batch(several),
      is_aligned(has_whole_vectors(one.left) && has_whole_vectors(one.right) &&
                 (batch.left_step | batch.right_step) % 4 == 0) {
  // Small tiles are done sooner, as long as each has a multiprocessor to itself.
  constexpr std::size_t multiprocessors = 132;
  const auto count_tiles = [this] {
    tiles_across = static_cast<std::uint32_t>(divide_up(product.result.cols, tile_cols));
    tiles = static_cast<std::uint32_t>(divide_up(product.result.rows, tile_rows)) * tiles_across;
  };
  count_tiles();
  for (std::uint32_t* side : {&tile_rows, &tile_cols}) {
    if (grid().blocks > multiprocessors) {
      *side = 32;
      count_tiles();
    }
  }
}

bool MultiplyNarrow::suits_product() const {
  // Each row reads the whole of the right factor.
  constexpr std::size_t max_weights = 4096;
  const Factor& left = product.left;
  const Factor& right = product.right;
  if (left.col_step != 1 || left.cols == 0 || right.rows * right.cols > max_weights ||
      !has_whole_vectors(right)) {
    return false;
  }
  return has_few_columns() ? has_whole_vectors(left) : left.cols <= max_side && right.col_step == 1;
}

void Multiply::run(ThreadPool& pool) const {
  share_columns(pool, batch.count, [&](std::size_t index) {
    Product own = product;
    own.left.data += index * batch.left_step;
    own.right.data += index * batch.right_step;
    own.result.data += index * batch.result_step;
    multiply(own);
  });
}

void MultiplyLarge::run(ThreadPool& pool) const {
  multiply({.left = left, .right = right, .result = result, .accumulate = accumulate != 0}, pool);
}

}  // namespace descent::kernels

#pragma once

#include "descent/cuda/block.cuh"
#include "descent/kernels/operations.hpp"

// How one block of a GPU takes its part in each operation. None uses atomics, so the order of every
// sum follows from the shapes, and a run gives the same bits each time.
namespace descent::cuda {

inline constexpr unsigned thread_elements = Grid::thread_elements;

/// Calls `store(i, load(i))` for this thread's part of a Grid::of_elements.
template <class Load, class Store>
__device__ void stream_elements(Block block, std::size_t size, const Load& load,
                                const Store& store) {
  if (size <= Grid::max_short) {
    if (const unsigned i = block.index * block_threads + threadIdx.x; i < size) {
      store(i, load(i));
    }
    return;
  }
  const std::size_t first = std::size_t{block.index} * thread_elements * block_threads;
  stream_strided<thread_elements, block_threads>(
      threadIdx.x, min(size - first, std::size_t{thread_elements * block_threads}),
      [&](unsigned i) { return load(first + i); },
      [&](unsigned i, auto value) { store(first + i, value); });
}

template <class Load>
__device__ void store_words(Block block, std::uint32_t* to, std::size_t size, const Load& load) {
  stream_elements(block, size, load, [=](std::size_t i, std::uint32_t word) { to[i] = word; });
}

__device__ inline void execute(const FillWords& fill, Block block) {
  store_words(block, fill.to, fill.size, [&](std::size_t) { return fill.word; });
}

__device__ inline void execute(const CopyWords& copy, Block block) {
  store_words(block, copy.to, copy.size, [&](std::size_t i) { return copy.from[i]; });
}

__device__ inline void execute(const StoreWords& store, Block block) {
  const auto* words = reinterpret_cast<const std::uint32_t*>(block.arguments + sizeof store);
  store_words(block, store.to, store.size, [=](std::size_t i) { return words[i]; });
}

/// Sets each element of a matrix to `load(row, col)`.
template <class T, class Load>
__device__ void fill_matrix(Block block, MatrixView<T> to, const Load& load) {
  stream_elements(
      block, to.rows * to.cols, [&](std::size_t i) { return load(i / to.cols, i % to.cols); },
      [&](std::size_t i, T value) { to(i / to.cols, i % to.cols) = value; });
}

__device__ inline void execute(const kernels::GatherRows& gather, Block block) {
  fill_matrix(block, gather.to, [&](std::size_t row, std::size_t col) {
    return gather.from(gather.picks[row], col);
  });
}

__device__ inline void execute(const kernels::Transpose& transpose, Block block) {
  fill_matrix(block, transpose.to,
              [&](std::size_t row, std::size_t col) { return transpose.from(col, row); });
}

template <class Element, class... Numbers, std::size_t... Index>
__device__ void map_elements(const kernels::Map<Element, Numbers...>& map, Block block,
                             std::index_sequence<Index...>) {
  using Values = std::array<float, sizeof...(Numbers)>;
  const auto store = [](auto* to, float value) {
    if constexpr (std::is_same_v<decltype(to), float*>) {
      *to = value;
    }
  };
  stream_elements(
      block, map.size, [&](std::size_t i) { return Values{std::get<Index>(map.arrays)[i]...}; },
      [&](std::size_t i, Values values) {
        map.element(values[Index]...);
        (store(std::get<Index>(map.arrays) + i, values[Index]), ...);
      });
}

template <class Element, class... Numbers>
__device__ void execute(const kernels::Map<Element, Numbers...>& map, Block block) {
  map_elements(map, block, std::index_sequence_for<Numbers...>());
}

template <kernels::Cut By, class Work, class... Operands>
__device__ void execute(const kernels::ForRows<By, Work, Operands...>& loop, Block block) {
  // Time goes with the number of instructions, so short rows have code of their own.
  if (block.row() >= loop.rows) {
    return;
  }
  if (loop.width <= warp_threads) {
    loop.run_row(WarpLanes<1>{block.row()});
  } else {
    loop.run_row(WarpLanes<4>{block.row()});
  }
}

template <class Work, class... Views>
__device__ void execute(const kernels::ForCells<Work, Views...>& loop, Block block) {
  if (const std::size_t cell = std::size_t{block.index} * block_threads + threadIdx.x;
      cell < loop.rows * loop.cols) {
    loop.run_cell(cell / loop.cols, cell % loop.cols);
  }
}

template <class Term, class... Views>
__device__ void execute(const kernels::SumColumns<Term, Views...>& sum, Block block) {
  constexpr unsigned cols = kernels::SumColumns<Term, Views...>::block_cols;
  constexpr unsigned rows_at_once = block_threads / cols;
  const std::size_t col = block.index * cols + threadIdx.x % cols;
  const bool is_inside = col < sum.sums.size();
  float own = is_inside && sum.accumulate && threadIdx.x < cols ? sum.sums[col] : 0;
  if (is_inside) {
    const auto add_rows = [&]<unsigned Together>() {
      stream_strided<Together, rows_at_once>(
          threadIdx.x / cols, static_cast<unsigned>(sum.rows),
          [&](unsigned row) { return sum.term_at(row, col); },
          [&](unsigned, float term) { own += term; });
    };
    sum.rows <= rows_at_once ? add_rows.template operator()<1>()
                             : add_rows.template operator()<8>();
  }
  for (unsigned distance = cols; distance < warp_threads; distance *= 2) {
    own += __shfl_xor_sync(all_lanes, own, distance);
  }
  shared<float>()[threadIdx.x] = own;
  __syncthreads();
  if (is_inside && threadIdx.x < cols) {
#pragma unroll
    for (unsigned other = 1; other < block_warps; ++other) {
      own += shared<float>()[other * warp_threads + threadIdx.x];
    }
    sum.sums[col] = own;
  }
}

template <class Term, class... Numbers>
__device__ void execute(const kernels::SumElements<Term, Numbers...>& sum, Block block) {
  double own = 0;
#pragma unroll 4
  for (std::size_t i = block.index * block_threads + threadIdx.x; i < sum.size;
       i += sum.partial_sums.size() * block_threads) {
    own += sum.term_at(i);
  }
  own = sum_over_warp(own);
  if (lane() == 0) {
    shared<double>()[warp()] = own;
  }
  __syncthreads();
  if (warp() == 0) {
    own = sum_over_warp(lane() < block_warps ? shared<double>()[lane()] : 0);
    if (lane() == 0) {
      sum.partial_sums[block.index] = own;
    }
  }
}

/// A scatter goes through the rows in rounds. Each lane has 32 of a round's, one for each bit.
inline constexpr unsigned round_rows = 32 * warp_threads;

/// A warp's sums, for some columns of one key, over the round's rows that have that key. Their keys
/// are in shared memory. Lane i returns the sum of column `first_col + i`.
template <class Terms>
__device__ float sum_for_key(const kernels::Scatter<Terms>& scatter, unsigned first_row,
                             unsigned rows, unsigned group, unsigned key, unsigned first_col) {
  constexpr unsigned cols = kernels::Scatter<Terms>::warp_cols;
  constexpr unsigned together = 4;
  const auto tap_of = [&](unsigned row) { return key - shared<unsigned>()[row]; };
  unsigned matches = 0;
#pragma unroll 8
  for (unsigned bit = 0; bit * warp_threads < rows; ++bit) {
    matches |= static_cast<unsigned>(tap_of(bit * warp_threads + lane()) < Terms::taps) << bit;
  }
  float sums[cols] = {};
  while (matches != 0) {
    // Several rows are loaded at once. Where there are too few, the first stands in and is ignored.
    const unsigned first_bit = __ffs(static_cast<int>(matches)) - 1;
#pragma unroll
    for (unsigned i = 0; i < together; ++i) {
      const bool counts = matches != 0;
      const unsigned row =
          (counts ? __ffs(static_cast<int>(matches)) - 1 : first_bit) * warp_threads + lane();
      matches &= matches - 1;
#pragma unroll
      for (unsigned col = 0; col < cols; ++col) {
        const float value = scatter.terms.value(
            first_row + row, group, tap_of(row),
            min(first_col + col, static_cast<unsigned>(scatter.table.cols) - 1));
        sums[col] += counts ? value : 0;
      }
    }
  }
  float own = 0;
#pragma unroll
  for (unsigned col = 0; col < cols; ++col) {
    const float sum = sum_over_warp(sums[col]);
    own = lane() == col ? sum : own;
  }
  return own;
}

/// Each element of the table belongs to one warp, which looks for the rows that add to it.
template <class Terms>
__device__ void execute(const kernels::Scatter<Terms>& scatter, Block block) {
  constexpr unsigned cols = kernels::Scatter<Terms>::warp_cols;
  constexpr unsigned no_key = 0x80000000U;
  const auto slices = static_cast<unsigned>(scatter.slices());
  const unsigned group = block.index / slices;
  const kernels::KeyRange keys = scatter.terms.keys(group);
  const auto pieces_of_key = static_cast<unsigned>(divide_up(scatter.table.cols, cols));
  const auto pieces = static_cast<unsigned>(keys.count * pieces_of_key);
  const unsigned first_piece = block.index % slices * block_warps;
  for (unsigned first_row = 0; first_piece < pieces && first_row < scatter.shape.rows;
       first_row += round_rows) {
    const unsigned rows = min(round_rows, static_cast<unsigned>(scatter.shape.rows) - first_row);
    __syncthreads();
    stream_strided<round_rows / block_threads, block_threads>(
        threadIdx.x, round_rows,
        [&](unsigned row) { return scatter.terms.key(first_row + min(row, rows - 1), group); },
        [=](unsigned row, std::int32_t key) {
          shared<unsigned>()[row] = key < 0 || row >= rows ? no_key : key;
        });
    __syncthreads();
    for (unsigned piece = first_piece + warp(); piece < pieces; piece += slices * block_warps) {
      const unsigned key = piece / pieces_of_key;
      const unsigned first_col = piece % pieces_of_key * cols;
      const float sum = sum_for_key(scatter, first_row, rows, group, key, first_col);
      if (lane() < cols && first_col + lane() < scatter.table.cols) {
        float& total = scatter.table(keys.first + key, first_col + lane());
        total = (scatter.accumulate || first_row > 0 ? total : 0) + sum;
      }
    }
  }
}

}  // namespace descent::cuda

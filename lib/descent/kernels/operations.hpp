#pragma once

#include <tuple>
#include <utility>

#include "descent/core/host_device.hpp"
#include "descent/core/operation.hpp"
#include "descent/kernels/activation.hpp"
#include "descent/kernels/elementwise.hpp"
#include "descent/kernels/lanes.hpp"
#include "descent/kernels/product.hpp"

// The loops behind an Executor, each with its way of running on the CPU. Their ways on a GPU are in
// cuda/operations.cuh. No result depends on the size of the thread pool.
namespace descent::kernels {

/// std::apply, which nvcc cannot use on a GPU.
template <class Call, class... Values>
DESCENT_HOST_DEVICE auto call_with(const std::tuple<Values...>& values, const Call& call) {
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    return call(std::get<Index>(values)...);
  }(std::index_sequence_for<Values...>());
}

/// An operand that the work on each row sees all of. It sees only its own row of any other.
template <class T>
struct Whole {
  MatrixView<T> view;
};

template <class T>
constexpr Whole<T> whole(MatrixView<T> view) {
  return {view};
}

template <class T>
constexpr std::span<T> part_for_row(MatrixView<T> view, std::size_t row) {
  return view.row(row);
}

template <class T>
constexpr MatrixView<T> part_for_row(Whole<T> operand, std::size_t) {
  return operand.view;
}

/// Less work than this is not worth a hand-over to another thread.
inline constexpr std::size_t min_shared_elements = 8192;

/// Calls `work(first, count)` for strips of columns. Products are cut by columns too, so a thread
/// finds its strip in its own cache.
template <class Work>
void share_strips(ThreadPool& pool, std::size_t rows, std::size_t width, const Work& work) {
  constexpr std::size_t unit = 64;
  const std::size_t strips =
      std::clamp<std::size_t>(rows * width / min_shared_elements, 1, pool.size());
  pool.run_blocks(width, std::max<std::size_t>(divide_up(divide_up(width, unit), strips), 1) * unit,
                  work);
}

/// Calls `work(column)`. Neighbours go to one thread, as they share cache lines.
template <class Work>
void share_columns(ThreadPool& pool, std::size_t columns, const Work& work) {
  constexpr std::size_t neighbours = 4;
  pool.run_blocks(columns, neighbours, [&](std::size_t first, std::size_t count) {
    for (std::size_t column = first; column < first + count; ++column) {
      work(column);
    }
  });
}

template <class Element, class... Numbers>
struct Map {
  std::size_t size;
  Element element;
  std::tuple<Numbers*...> arrays;

  Grid grid() const { return Grid::of_elements(size); }
  void run(ThreadPool& pool) const {
    call_with(arrays, [&](auto... each) { for_each_element(pool, size, element, each...); });
  }
};

/// What the CPU's threads share out. Work that is cut by columns can only call `lanes.set`.
enum class Cut : std::uint8_t { rows, columns };

template <Cut By, class Work, class... Operands>
struct ForRows {
  std::size_t rows;
  std::size_t width;
  Work work;
  std::tuple<Operands...> operands;

  template <class Lanes>
  DESCENT_HOST_DEVICE void run_row(const Lanes& lanes) const {
    call_with(operands, [&](const auto&... all) { work(lanes, part_for_row(all, lanes.row)...); });
  }

  Grid grid() const { return Grid::of_rows(rows); }
  void run(ThreadPool& pool) const {
    if constexpr (By == Cut::columns) {
      share_strips(pool, rows, width, [&](std::size_t first, std::size_t count) {
        vectorised([first, count, self = *this] {
          for (std::size_t row = 0; row < self.rows; ++row) {
            self.run_row(StripLanes{row, first, first + count});
          }
        });
      });
    } else {
      const std::size_t block = min_shared_elements / std::max<std::size_t>(width, 1) + 1;
      pool.run_blocks(rows, block, [&](std::size_t first, std::size_t count) {
        vectorised([first, count, self = *this] {
          for (std::size_t row = first; row < first + count; ++row) {
            self.run_row(RowLanes{row});
          }
        });
      });
    }
  }
};

template <class Work, class... Views>
struct ForCells {
  std::size_t rows;
  std::size_t cols;
  Work work;
  std::tuple<Views...> views;

  DESCENT_HOST_DEVICE void run_cell(std::size_t row, std::size_t col) const {
    call_with(views, [&](const auto&... all) { work(row, col, all...); });
  }

  Grid grid() const { return Grid::of_threads(rows * cols); }
  void run(ThreadPool& pool) const {
    // Neighbouring columns go to one thread, as they share cache lines.
    const std::size_t block = 4 * divide_up(32, std::max<std::size_t>(rows, 1));
    pool.run_blocks(cols, block, [&](std::size_t first, std::size_t count) {
      vectorised([first, count, self = *this] {
        for (std::size_t col = first; col < first + count; ++col) {
          for (std::size_t row = 0; row < self.rows; ++row) {
            self.run_cell(row, col);
          }
        }
      });
    });
  }
};

template <class Term, class... Views>
struct SumColumns {
  /// On a GPU, a block takes so many columns.
  static constexpr std::size_t block_cols = 16;

  std::size_t rows;
  std::span<float> sums;
  bool accumulate;
  Term term;
  std::tuple<Views...> views;

  DESCENT_HOST_DEVICE float term_at(std::size_t row, std::size_t col) const {
    return call_with(views, [&](const auto&... all) { return term(all(row, col)...); });
  }

  Grid grid() const { return {divide_up(sums.size(), block_cols)}; }
  void run(ThreadPool& pool) const {
    share_strips(pool, rows, sums.size(), [&](std::size_t first, std::size_t count) {
      std::fill_n(sums.data() + first, accumulate ? 0 : count, 0);
      add_column_sums(rows, count, sums.data() + first,
                      [first, self = *this](std::size_t row, std::size_t col) {
                        return self.term_at(row, first + col);
                      });
    });
  }
};

/// The sum over arrays of `term(elements...)`, in double, as partial sums that are added later.
template <class Term, class... Numbers>
struct SumElements {
  std::size_t size;
  std::span<double> partial_sums;
  Term term;
  std::tuple<const Numbers*...> arrays;

  DESCENT_HOST_DEVICE auto term_at(std::size_t i) const {
    return call_with(arrays, [&](auto... all) { return term(all[i]...); });
  }

  Grid grid() const { return {partial_sums.size()}; }
  void run(ThreadPool&) const {
    std::ranges::fill(partial_sums, 0);
    partial_sums.front() = vectorised([self = *this] {
      return sum_in_lanes<double>(self.size, [&](std::size_t i) { return self.term_at(i); });
    });
  }
};

/// The rows of a table that belong to one group of a scatter.
struct KeyRange {
  std::size_t first;
  std::size_t count;
};

/// How much a scatter has to do.
struct ScatterShape {
  std::size_t rows;
  std::size_t groups;
  /// Of the group that has the most.
  std::size_t max_keys;
};

/// See Executor::scatter.
template <class Terms>
struct Scatter {
  /// On a GPU, a warp sums so many columns of one key at a time.
  static constexpr std::size_t warp_cols = 4;

  ScatterShape shape;
  Matrix table;
  bool accumulate;
  Terms terms;

  /// The blocks that share a group's keys.
  constexpr std::size_t slices() const {
    constexpr std::size_t enough_blocks = 256;
    constexpr std::size_t max_turns = 32;
    const std::size_t turns =
        divide_up(shape.max_keys * divide_up(table.cols, warp_cols), Grid::block_warps);
    return std::clamp(divide_up(enough_blocks, shape.groups), divide_up(turns, max_turns), turns);
  }
  Grid grid() const { return {shape.groups == 0 ? 0 : shape.groups * slices()}; }

  void run(ThreadPool& pool) const {
    if (constexpr std::size_t wide = 64; table.cols >= wide) {
      share_strips(pool, shape.rows, table.cols, [&](std::size_t first, std::size_t count) {
        add(0, shape.groups, first, count);
      });
    } else {
      constexpr std::size_t neighbours = 8;
      pool.run_blocks(shape.groups, neighbours, [&](std::size_t first, std::size_t count) {
        add(first, count, 0, table.cols);
      });
    }
  }

 private:
  void add(std::size_t first_group, std::size_t groups, std::size_t first, std::size_t cols) const {
    vectorised([=, self = *this] {
      for (std::size_t group = first_group; group < first_group + groups; ++group) {
        const KeyRange keys = self.terms.keys(group);
        for (std::size_t key = 0; !self.accumulate && key < keys.count; ++key) {
          for_short_range(cols,
                          [&](std::size_t col) { self.table(keys.first + key, first + col) = 0; });
        }
      }
      // The groups take turns, since rows that share a key would each wait for the one before.
      for (std::size_t row = 0; row < self.shape.rows; ++row) {
        for (std::size_t group = first_group; group < first_group + groups; ++group) {
          self.add_row(row, group, first, cols);
        }
      }
    });
  }

  void add_row(std::size_t row, std::size_t group, std::size_t first, std::size_t cols) const {
    if (const std::int32_t key = terms.key(row, group); key >= 0) {
      float* sums = &table(terms.keys(group).first + key, first);
      for_short_range(cols, [&](std::size_t col) {
#pragma GCC unroll 2
        for (std::size_t tap = 0; tap < Terms::taps; ++tap) {
          sums[tap * table.stride + col] += terms.value(row, group, tap, first + col);
        }
      });
    }
  }
};

/// to(row, col) = from(picks[row], col), for elements of 32 bits.
struct GatherRows {
  MatrixView<std::uint32_t> to;
  MatrixView<const std::uint32_t> from;
  const std::uint32_t* picks;

  Grid grid() const { return Grid::of_elements(to.rows * to.cols); }
  void run(ThreadPool& pool) const;
};

struct Transpose {
  ConstMatrix from;
  Matrix to;

  Grid grid() const { return Grid::of_elements(from.rows * from.cols); }
  void run(ThreadPool& pool) const;
};

struct Activate {
  Activation function;
  Activating job;

  Grid grid() const { return Grid::of_rows(job.input.rows); }
  void run(ThreadPool& pool) const;
};

struct SineOfTurns {
  Matrix numbers;

  Grid grid() const { return Grid::of_rows(numbers.rows); }
  void run(ThreadPool& pool) const;
};

/// Several products of one shape. Each one's matrices begin so many elements after the last one's.
struct ProductBatch {
  std::size_t count = 1;
  std::size_t left_step = 0;
  std::size_t right_step = 0;
  std::size_t result_step = 0;
};

/// On a GPU, each block computes a tile of a result.
struct Multiply {
  Multiply(const Product& one, const ProductBatch& several);

  Product product;
  ProductBatch batch;
  /// 16 by 16, 32 by 16, or 32 by 32.
  std::uint32_t tile_rows = 16;
  std::uint32_t tile_cols = 16;
  /// Of one result: the tiles side by side, and all.
  std::uint32_t tiles_across = 0;
  std::uint32_t tiles = 0;
  /// Whether both factors can be loaded as vectors of four.
  bool is_aligned;

  Grid grid() const { return {tiles * batch.count}; }
  void run(ThreadPool& pool) const;
};

/// A product with few columns or few terms, as an output layer has forward and back. On a GPU it
/// goes row by row, and so runs in one chain with the loss.
struct MultiplyNarrow {
  static constexpr std::size_t max_side = 16;

  Product product;

  constexpr bool has_few_columns() const {
    return product.result.cols <= max_side && product.right.col_step != 1;
  }
  bool suits_product() const;

  Grid grid() const { return Grid::of_rows(product.result.rows); }
  void run(ThreadPool& pool) const { multiply(product, pool); }
};

/// A product that a GPU leaves to its maker's library. It has no padding, so its bytes can be
/// compared.
struct MultiplyLarge {
  Factor left;
  Factor right;
  Matrix result;
  std::size_t accumulate;

  static Grid grid() { return {1}; }
  void run(ThreadPool& pool) const;
};

}  // namespace descent::kernels

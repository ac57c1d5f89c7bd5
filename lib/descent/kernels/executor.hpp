#pragma once

#include "descent/core/device.hpp"
#include "descent/core/tensor.hpp"
#include "descent/kernels/operations.hpp"

namespace descent::kernels {

// An executor orders work by what it reads and writes. It takes `const` elements to be read, and
// any others to be written.
inline const float* reads(const Tensor& tensor) { return tensor.address(); }
inline const float* reads(const float* array) { return array; }
inline float* writes(const Tensor& tensor) { return tensor.address(); }

/// Calls `element(result[col], others[col]...)` on a copy of the result's element, and stores that.
template <class Element>
struct EachInRow {
  Element element;

  template <class Lanes, class... Others>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> result,
                                      Others... others) const {
    lanes.set(result, [&](std::size_t col) {
      float value = result[col];
      element(value, others[col]...);
      return value;
    });
  }
};

/// Runs loops on a device: vectorised and shared among a thread pool on the CPU, or queued for a
/// GPU. Its arguments must lie on that device, and the thread pool and the device must outlive it.
///
/// The work of a loop is a struct with an `operator()` that is marked DESCENT_HOST_DEVICE, so one
/// source serves both. A GPU finds its code by the struct's name, which must therefore not be in an
/// anonymous namespace. The struct holds only numbers; all memory comes as arguments. A lambda
/// serves too, but only on the CPU.
class Executor {
 public:
  Executor(ThreadPool& pool = ThreadPool::solo()) : pool_(&pool) {}
  Executor(const Device& device, ThreadPool& pool = ThreadPool::solo())
      : pool_(&pool), gpu_(device.is_cpu() ? nullptr : &device) {}

  ThreadPool& pool() const { return *pool_; }
  Device device() const { return gpu_ != nullptr ? *gpu_ : Device(); }

  /// Calls `element(arrays[i]...)` for each i below `size`. The arrays must not overlap.
  template <class Element, class... Numbers>
  void map(std::size_t size, Element element, Numbers*... arrays) const {
    run(Map<Element, Numbers...>{size, element, {arrays...}},
        [&] { return std::array{access_to(arrays, size)...}; });
  }

  /// Calls `element(result(row, col), others(row, col)...)`. Only the result may be written.
  template <class Element, class... Views>
  void for_elements(Element element, Matrix result, Views... others) const {
    for_rows<Cut::columns>(result.rows, result.cols, EachInRow<Element>{element}, result,
                           read_only(others)...);
  }

  /// Calls `work(lanes, operands...)` for each row, with a span of that row for each matrix, and a
  /// view for each `whole(matrix)`. A row's work takes about `width` steps. See lanes.hpp.
  template <Cut By = Cut::rows, class Work, class... Operands>
  void for_rows(std::size_t rows, std::size_t width, Work work, Operands... operands) const {
    run(ForRows<By, Work, Operands...>{rows, width, work, {operands...}},
        [&] { return std::array{access_of(operands)...}; });
  }

  /// Calls `work(row, col, views...)` for each cell of a grid. The CPU goes column by column.
  template <class Work, class... Views>
  void for_cells(std::size_t rows, std::size_t cols, Work work, Views... views) const {
    run(ForCells<Work, Views...>{rows, cols, work, {views...}},
        [&] { return std::array{access_to(views)...}; });
  }

  /// Sets `sums[col]` to the sum of `term(matrices(row, col)...)` over the rows. With `accumulate`,
  /// it adds to `sums[col]` instead.
  template <class Term, class... Views>
  void sum_columns(std::size_t rows, std::span<float> sums, bool accumulate, Term term,
                   Views... matrices) const {
    run(
        SumColumns<Term, decltype(read_only(matrices))...>{
            rows, sums, accumulate, term, {matrices...}},
        [&] {
          return std::array{access_to(sums.data(), sums.size()), access_to(read_only(matrices))...};
        });
  }

  /// Adds values to the rows of a table that their keys pick. The order of the additions depends
  /// only on the shapes and the keys. For each row and group, and each tap below `Terms::taps`:
  ///
  ///     table(keys(group).first + key(row, group) + tap, col) += value(row, group, tap, col)
  ///
  /// `keys`, `key` and `value` are functions of `Terms{views...}`. A negative key adds nothing. The
  /// groups' ranges of keys must not overlap. Their rows of the table are first set to zero, unless
  /// `accumulate` is set.
  template <class Terms, class... Views>
  void scatter(ScatterShape shape, Matrix table, bool accumulate, Views... views) const {
    run(Scatter<Terms>{shape, table, accumulate, Terms{views...}},
        [&] { return std::array{access_to(table), access_to(read_only(views))...}; });
  }

  /// to(row, col) = from(picks[row], col).
  template <class T>
    requires(sizeof(T) == sizeof(std::uint32_t))
  void gather(MatrixView<T> to, MatrixView<const T> from, const std::uint32_t* picks) const {
    gather({{reinterpret_cast<std::uint32_t*>(to.data), to.rows, to.cols, to.stride},
            {reinterpret_cast<const std::uint32_t*>(from.data), from.rows, from.cols, from.stride},
            picks});
  }

  // These are the kernels of the same names. A batch of products has no bias and no gate.
  void multiply(const Product& product, const ProductBatch& batch = {}) const;
  void transpose(ConstMatrix from, Matrix to) const;
  void activate(Activation function, const Activating& job) const;
  void sine_of_turns(Matrix numbers) const;

  /// Runs any operation. `accesses()` lists what it touches, and is called only for a GPU.
  template <class Operation, class Accesses>
  void run(const Operation& operation, const Accesses& accesses) const {
    if (gpu_ == nullptr) {
#ifndef DESCENT_COMPILES_KERNELS
      operation.run(*pool_);
#endif
    } else {
      gpu_->push(operation, accesses());
    }
  }

 private:
  void gather(const GatherRows& operation) const;
  void multiply_narrow(const Product& product) const;
  void multiply_large(const Product& product) const;

  template <class T>
  static Access access_of(MatrixView<T> view) {
    return access_to(view, true);
  }
  template <class T>
  static Access access_of(Whole<T> operand) {
    return access_to(operand.view);
  }

  ThreadPool* pool_;
  const Device* gpu_ = nullptr;
};

}  // namespace descent::kernels

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <typeinfo>

#include "descent/core/matrix.hpp"
#include "descent/core/thread_pool.hpp"

// An operation is a plain struct of numbers and views. The CPU calls its `run(ThreadPool&)` at
// once. For a GPU its bytes are queued, with its `grid()` and a list of the memory that it touches.
namespace descent {

constexpr std::size_t divide_up(std::size_t number, std::size_t by) {
  return (number + by - 1) / by;
}

/// The GPU threads that an operation takes.
struct Grid {
  static constexpr std::size_t block_threads = 256;
  static constexpr std::size_t warp_threads = 32;
  static constexpr std::size_t block_warps = block_threads / warp_threads;
  /// In an array longer than `max_short`, each thread takes this many elements, so that several
  /// loads are in flight. In a shorter array each thread takes one element, which finishes sooner.
  static constexpr std::size_t thread_elements = 4;
  static constexpr std::size_t max_short = 30'000;

  std::size_t blocks = 0;
  /// If each row has a warp of its own, this is the number of rows. Otherwise it is 0.
  std::size_t rows = 0;

  static Grid of_threads(std::size_t threads) { return {divide_up(threads, block_threads)}; }
  static Grid of_elements(std::size_t elements) {
    return of_threads(elements <= max_short ? elements : divide_up(elements, thread_elements));
  }
  static Grid of_rows(std::size_t rows) { return {divide_up(rows, block_warps), rows}; }
};

/// Memory that an operation reads or writes. It has no padding, so its bytes can be compared.
struct Access {
  std::uintptr_t address = 0;
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
  std::size_t stride_bytes = 0;
  std::uint32_t writes = 0;
  /// Each row is touched only by the warp of that row.
  std::uint32_t is_by_row = 0;
};

/// A view of `const` elements is read, and any other is written.
template <class T>
Access access_to(MatrixView<T> view, bool is_by_row = false) {
  return {.address = reinterpret_cast<std::uintptr_t>(view.data),
          .rows = view.rows,
          .row_bytes = view.cols * sizeof(T),
          .stride_bytes = view.stride * sizeof(T),
          .writes = !std::is_const_v<T>,
          .is_by_row = is_by_row && view.stride > 0};
}

template <class T>
Access access_to(T* array, std::size_t size) {
  return access_to(MatrixView<T>{array, 1, size, size});
}

/// What the operations of one type have in common.
struct OperationKind {
  /// The type of `Entry<Operation>`. A device finds its code for the operation by this type's name.
  const std::type_info& type;
  /// For a device that is simulated on the CPU.
  void (*run_on_cpu)(const void* operation);
};

template <class Operation>
struct Entry {};

/// An operation's struct is at most this large. Data of any length may follow it.
inline constexpr std::size_t max_operation_bytes = 256;

#ifdef DESCENT_COMPILES_KERNELS
/// Naming an operation here is what makes nvcc compile it.
template <class Operation>
const OperationKind& kind_of();
#else
template <class Operation>
const OperationKind& kind_of() {
  static const OperationKind kind{
      typeid(Entry<Operation>), [](const void* operation) {
        static_cast<const Operation*>(operation)->run(ThreadPool::solo());
      }};
  return kind;
}
#endif

// Every device has these three. They work on words of 32 bits, whatever those hold.

struct FillWords {
  std::uint32_t* to;
  std::size_t size;
  std::uint32_t word;

  Grid grid() const { return Grid::of_elements(size); }
  void run(ThreadPool&) const;
};

struct CopyWords {
  std::uint32_t* to;
  const std::uint32_t* from;
  std::size_t size;

  Grid grid() const { return Grid::of_elements(size); }
  void run(ThreadPool&) const;
};

/// Copies the words that follow it in the queue.
struct StoreWords {
  std::uint32_t* to;
  std::size_t size;

  Grid grid() const { return Grid::of_elements(size); }
  void run(ThreadPool&) const;
};

}  // namespace descent

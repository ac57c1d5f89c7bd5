#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

namespace descent {

/// Threads that share the pieces of one job. The calling thread works too. It never waits for a
/// thread that has not begun a piece, so having more threads than cores costs little. If the pool
/// has more than one thread, only one caller at a time may run a job on it.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /// A thread pool of just the caller, which any number of threads may use at once.
  static ThreadPool& solo();

  std::size_t size() const { return size_; }

  /// Calls `work(piece)` for each piece below `pieces`, and returns when all are done. Allocates
  /// nothing. If pieces throw, one of their exceptions is thrown here.
  template <class Work>
  void run(std::size_t pieces, const Work& work) {
    if (size_ == 1 || pieces <= 1) {
      for (std::size_t piece = 0; piece < pieces; ++piece) {
        work(piece);
      }
      return;
    }
    share(pieces, &work, [](const void* erased, std::size_t piece) {
      (*static_cast<const Work*>(erased))(piece);
    });
  }

  /// Calls `work(first, count)` for blocks of `block` items that together cover `items`.
  template <class Work>
  void run_blocks(std::size_t items, std::size_t block, const Work& work) {
    run((items + block - 1) / block,
        [&](std::size_t piece) { work(piece * block, std::min(block, items - piece * block)); });
  }

 private:
  class Workers;
  using Call = void (*)(const void*, std::size_t);

  void share(std::size_t pieces, const void* work, Call call);

  std::size_t size_;
  std::unique_ptr<Workers> workers_;
};

}  // namespace descent

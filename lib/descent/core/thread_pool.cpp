#include "descent/core/thread_pool.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "descent/core/denormals.hpp"
#include "descent/core/spin.hpp"

namespace descent {

/// The caller takes pieces from the front and the helpers from the back, so from job to job each
/// tends to get the same rows and finds them in its own cache.
class ThreadPool::Workers {
 public:
  explicit Workers(std::size_t helpers) {
    try {
      for (std::size_t i = 0; i < helpers; ++i) {
        helpers_.emplace_back([this] { help(); });
      }
    } catch (...) {
      dismiss();
      throw;
    }
    // A thread's start may allocate, and that must be over before the first job.
    await([&] { return started_ == helpers; });
  }

  ~Workers() { dismiss(); }

  void share(std::size_t pieces, const void* work, Call call) {
    job_ = {work, call, denormals_are_flushed()};
    unfinished_ = pieces;
    open_ = {0, static_cast<std::uint32_t>(pieces)};
    wake_sleepers();
    while (const auto piece = claim(End::front)) {
      perform(*piece);
    }
    await([this] { return unfinished_ == 0; });
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  enum class End : std::uint8_t { front, back };

  struct Job {
    const void* work = nullptr;
    Call call = nullptr;
    bool flush_denormals = false;
  };

  struct alignas(8) Range {
    std::uint32_t first;
    std::uint32_t end;

    bool empty() const { return first == end; }
  };

  std::optional<std::size_t> claim(End end) {
    Range open = open_;
    while (!open.empty()) {
      const bool front = end == End::front;
      const Range rest = front ? Range{open.first + 1, open.end} : Range{open.first, open.end - 1};
      if (open_.compare_exchange_weak(open, rest)) {
        return front ? open.first : rest.end;
      }
    }
    return std::nullopt;
  }

  /// The job cannot change while one of its pieces is claimed.
  void perform(std::size_t piece) {
    try {
      const FlushDenormals same_as_caller(job_.flush_denormals);
      job_.call(job_.work, piece);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) {
      wake_sleepers();
    }
  }

  void help() {
    ++started_;
    wake_sleepers();
    while (!dismissed_) {
      await([this] { return !open_.load().empty() || dismissed_; });
      while (const auto piece = claim(End::back)) {
        perform(*piece);
      }
    }
  }

  template <class Condition>
  void await(const Condition& done) {
    if (!spin_until(done)) {
      std::unique_lock lock(mutex_);
      ++sleepers_;
      changed_.wait(lock, done);
      --sleepers_;
    }
  }

  void wake_sleepers() {
    if (sleepers_ > 0) {
      const std::lock_guard lock(mutex_);
      changed_.notify_all();
    }
  }

  void dismiss() {
    dismissed_ = true;
    wake_sleepers();
    for (std::thread& helper : helpers_) {
      helper.join();
    }
  }

  Job job_;
  std::atomic<Range> open_{Range{0, 0}};
  std::atomic<std::size_t> unfinished_ = 0;
  std::atomic<std::size_t> started_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> dismissed_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

ThreadPool::ThreadPool(std::size_t threads)
    : size_(std::max<std::size_t>(threads, 1)),
      workers_(size_ > 1 ? std::make_unique<Workers>(size_ - 1) : nullptr) {}

ThreadPool::~ThreadPool() = default;

ThreadPool& ThreadPool::solo() {
  static ThreadPool pool(1);
  return pool;
}

void ThreadPool::share(std::size_t pieces, const void* work, Call call) {
  workers_->share(pieces, work, call);
}

}  // namespace descent

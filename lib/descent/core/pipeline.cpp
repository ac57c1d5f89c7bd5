#include "descent/core/pipeline.hpp"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "descent/core/spin.hpp"
#include "descent/core/thread_pool.hpp"

namespace descent {
namespace {

class Pipeline {
 public:
  Pipeline(const std::function<bool(std::size_t)>& fetch, const std::vector<Stage>& stages)
      : fetch_(&fetch), stages_(&stages), passed_(stages.size() + 1) {}

  void run_lane(std::size_t lane) {
    for (std::size_t chunk = started_++; chunk < end_; chunk = started_++) {
      try {
        process(chunk, lane);
      } catch (...) {
        end_at(chunk, std::current_exception());
      }
    }
  }

  void throw_failure() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  void process(std::size_t chunk, std::size_t lane) {
    in_turn(passed_.back(), chunk, [&] {
      if (!(*fetch_)(lane)) {
        end_at(chunk, nullptr);
      }
    });
    for (std::size_t index = 0; index < stages_->size() && chunk < end_; ++index) {
      const Stage& stage = (*stages_)[index];
      if (stage.order == Stage::Order::in_turn) {
        in_turn(passed_[index], chunk, [&] { stage.work(lane); });
      } else {
        stage.work(lane);
      }
    }
  }

  template <class Work>
  void in_turn(std::atomic<std::size_t>& passed, std::size_t chunk, const Work& work) {
    const auto may_go = [&] { return passed == chunk || chunk >= end_; };
    if (!spin_until(may_go)) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, may_go);
    }
    if (chunk < end_) {
      work();
      const std::lock_guard lock(mutex_);
      ++passed;
      changed_.notify_all();
    }
  }

  void end_at(std::size_t chunk, const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    if (chunk < end_) {
      end_ = chunk;
      failure_ = failure;
      changed_.notify_all();
    }
  }

  const std::function<bool(std::size_t)>* fetch_;
  const std::vector<Stage>* stages_;
  /// How many chunks have passed each stage, and last how many were fetched.
  std::vector<std::atomic<std::size_t>> passed_;
  std::atomic<std::size_t> started_ = 0;
  /// The first chunk that failed or does not exist.
  std::atomic<std::size_t> end_ = SIZE_MAX;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

void run_pipeline(std::size_t lanes, const std::function<bool(std::size_t lane)>& fetch,
                  const std::vector<Stage>& stages) {
  Pipeline pipeline(fetch, stages);
  ThreadPool(lanes).run(lanes, [&](std::size_t lane) { pipeline.run_lane(lane); });
  pipeline.throw_failure();
}

}  // namespace descent

#include "descent/core/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "descent/core/denormals.hpp"
#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("a pool runs each piece exactly once, job after job") {
  for (const std::size_t threads : {1, 2, 7}) {
    ThreadPool pool(threads);
    std::vector<int> visits(37);
    for (int job = 0; job < 500; ++job) {
      pool.run(visits.size(), [&](std::size_t piece) { ++visits[piece]; });
    }
    CHECK(std::ranges::count(visits, 500) == 37);
  }
}

TEST_CASE("helpers that fell asleep wake for the next job") {
  ThreadPool pool(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::atomic<int> begun = 0;
  pool.run(2, [&](std::size_t) {
    ++begun;
    while (begun < 2) {
      std::this_thread::yield();
    }
  });
  CHECK(begun == 2);
}

TEST_CASE("a piece's error reaches the caller, and the pool goes on working") {
  ThreadPool pool(3);
  const auto fail_once = [](std::size_t piece) {
    if (piece == 9) {
      throw InputError("piece nine");
    }
  };
  CHECK(error_of([&] { pool.run(10, fail_once); }) == "piece nine");
  std::atomic<std::size_t> covered = 0;
  pool.run_blocks(103, 10, [&](std::size_t, std::size_t count) { covered += count; });
  CHECK(covered == 103);
}

TEST_CASE("pieces run in the caller's denormal mode, which is then given back") {
  ThreadPool pool(3);
  {
    const FlushDenormals flush;
    std::atomic<int> flushed = 0;
    pool.run(64, [&](std::size_t) {
      const volatile float tiny = 1e-30F;
      const volatile float product = tiny * 1e-10F;
      flushed += product == 0 ? 1 : 0;
    });
    CHECK(flushed == 64);
  }
  CHECK_FALSE(denormals_are_flushed());
}

}  // namespace descent::test

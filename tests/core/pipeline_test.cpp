#include "descent/core/pipeline.hpp"

#include <doctest/doctest.h>

#include <numeric>
#include <stdexcept>
#include <string>

namespace descent::test {
namespace {

/// Fetches the numbers below 1000, doubles them at once, and lists their halves in turn.
struct Doubling {
  /// The numbers from `first_faulty` on throw.
  void run(std::size_t lanes, int first_faulty) {
    std::vector<int> held(lanes);
    int next = 0;
    const auto fetch = [&](std::size_t lane) {
      held[lane] = next++;
      return held[lane] < 1000;
    };
    const auto twice = [&](std::size_t lane) {
      if (held[lane] >= first_faulty) {
        throw std::runtime_error(std::to_string(held[lane]));
      }
      held[lane] *= 2;
    };
    const auto list = [&](std::size_t lane) { listed.push_back(held[lane] / 2); };
    run_pipeline(lanes, fetch, {{Stage::Order::at_once, twice}, {Stage::Order::in_turn, list}});
  }

  std::vector<int> listed;
};

std::vector<int> numbers_below(std::size_t end) {
  std::vector<int> numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST_CASE("a pipeline keeps the order of its chunks, with any number of lanes") {
  for (const std::size_t lanes : {1, 2, 7}) {
    Doubling doubling;
    doubling.run(lanes, 1000);
    CHECK(doubling.listed == numbers_below(1000));
  }
}

TEST_CASE("a pipeline finishes the chunks before the first that fails, and throws its exception") {
  for (const std::size_t lanes : {1, 2, 7}) {
    Doubling doubling;
    CHECK_THROWS_WITH(doubling.run(lanes, 500), "500");
    CHECK(doubling.listed == numbers_below(500));
  }
}

}  // namespace
}  // namespace descent::test

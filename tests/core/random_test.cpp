#include "descent/core/random.hpp"

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "descent/core/initializer.hpp"
#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("a stream depends on its seed, purpose and index, and on nothing else") {
  CHECK(Random(1, "ab").fork(2).bits() == Random(1, "ab").fork(2).bits());
  const std::set firsts{Random(1, "ab").bits(), Random(2, "ab").bits(), Random(1, "ba").bits(),
                        Random(1, "ab").fork(0).bits(), Random(1, "ab").fork(1).bits()};
  CHECK(firsts.size() == 5);
}

TEST_CASE("a shuffle gives every order equally often") {
  std::map<std::array<int, 3>, int> counts;
  for (int trial = 0; trial < 60'000; ++trial) {
    std::array items{0, 1, 2};
    Random(0, "shuffle").fork(trial).shuffle<int>(items);
    ++counts[items];
  }
  CHECK(counts.size() == 6);
  for (const auto& entry : counts) {
    CHECK(std::abs(entry.second - 10'000) < 370);  // four standard deviations
  }
}

TEST_CASE("initializers have the stated mean and variance") {
  const auto check_moments = [](const Initializer& initializer, double mean, double variance) {
    const Tensor weight = Tensor::zeros({100, 400});
    initializer.fill(weight, Random(0, "init"));
    double sum = 0;
    double squares = 0;
    for (const float element : weight.values()) {
      sum += element - mean;
      squares += (element - mean) * (element - mean);
    }
    const auto count = static_cast<double>(weight.size());
    CHECK(std::abs(sum / count) <= 4 * std::sqrt(variance / count));
    CHECK(std::abs(squares / count - variance) <= 4 * variance * std::sqrt(2 / count));
  };
  check_moments(init::Constant{.value = 3}, 3, 0);
  check_moments(init::Uniform{.low = 1, .high = 3}, 2, 1.0 / 3);
  check_moments(init::Normal{.mean = -1, .stddev = 2}, -1, 4);
  check_moments(init::Xavier{}, 0, 2.0 / 500);
  check_moments(init::He{.gain = 2}, 0, 8.0 / 400);
}

}  // namespace descent::test

#include "descent/nn/dropout.hpp"

#include <numeric>

#include "support/checks.hpp"

namespace descent::test {
namespace {

std::vector<float> dropped_ones(std::uint32_t first_id, std::size_t rows,
                                std::optional<Random> noise, std::size_t stream = 0) {
  constexpr std::size_t width = 1000;
  BatchBuffer buffer({}, rows);
  const Batch batch = buffer.first(rows);
  std::iota(batch.ids.begin(), batch.ids.end(), first_id);
  std::vector<float> ones(rows * width, 1);
  nn::Dropout(0.25, stream)
      .forward({ones.data(), rows, width, width}, {.batch = batch, .noise = noise});
  return ones;
}

}  // namespace

TEST_CASE("dropout drops its share, keeps the mean, and rests in evaluation") {
  const auto masked = dropped_ones(0, 100, Random(1, "masks"));
  CHECK(std::abs(std::ranges::count(masked, 0) - 25'000) < 550);  // four standard deviations
  CHECK(std::abs(std::accumulate(masked.begin(), masked.end(), 0.0) - 100'000) < 750);
  CHECK(std::ranges::count(dropped_ones(0, 100, std::nullopt), 1) == 100'000);
}

TEST_CASE("a mask belongs to the row, the step and the layer, not to the place in the batch") {
  const Random step(1, "masks");
  const auto three_rows = dropped_ones(5, 3, step);
  const auto last_row = dropped_ones(7, 1, step);
  CHECK(std::equal(last_row.rbegin(), last_row.rend(), three_rows.rbegin()));
  CHECK(last_row != dropped_ones(6, 1, step));
  CHECK(last_row != dropped_ones(7, 1, step.fork(1)));
  CHECK(last_row != dropped_ones(7, 1, step, 1));
}

}  // namespace descent::test

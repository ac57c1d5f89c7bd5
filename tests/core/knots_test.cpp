#include "descent/core/knots.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

namespace descent::test {

TEST_CASE("each number of a column is placed between the knots around it") {
  std::vector<float> knots{-3};
  std::vector<float> cells;
  for (int i = 0; i < 21; ++i) {
    cells.insert(cells.end(), {0.5F * static_cast<float>(i * i) - 5, NAN});
  }
  const ConstMatrix column{cells.data(), cells.size() / 2, 1, 2};
  while (knots.size() < 12) {
    knots.push_back(knots.back() + static_cast<float>(knots.size()));
    std::size_t next = 0;
    locate(knots, column, [&](std::size_t row, KnotPlace place) {
      CHECK(row == next++);
      REQUIRE(place.bin + 1 < knots.size());
      const float number = std::clamp(column(row, 0), knots.front(), knots.back());
      CHECK(knots[place.bin] <= number);
      CHECK(std::lerp(knots[place.bin], knots[place.bin + 1], place.share) ==
            doctest::Approx(number));
    });
    CHECK(next == column.rows);
  }
}

}  // namespace descent::test

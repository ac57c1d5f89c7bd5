#include "descent/calibrate/intervals.hpp"

#include <cmath>

#include "descent/core/random.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

constexpr std::size_t level_90 = 89;

void add_error(HeldOutErrors& found, double error, double weight) {
  found.halves.push_back(found.errors.size() % 2 == 0 ? 0 : 1);
  found.errors.push_back(error);
  found.weights.push_back(weight);
}

}  // namespace

TEST_CASE("an interval's score is the ceil(level (n + 1))th smallest error") {
  HeldOutErrors found;
  for (int error = 24; error > 0; --error) {
    add_error(found, error, 7);
  }
  const ConformalModel model = fit_conformal(found, {});
  CHECK(model.scores.at(level_90) == 23);
  // The largest of 24 errors vouches for 96%, and for no more.
  CHECK(model.scores.size() == 96);
}

TEST_CASE("an interval holds its share of the weight, not of the rows") {
  Random random(0, "intervals");
  HeldOutErrors found;
  for (int row = 0; row < 10'000; ++row) {
    const bool is_heavy = random.uniform() < 0.1;
    add_error(found, random.uniform() * (is_heavy ? 10 : 1), is_heavy ? 81 : 1);
  }
  // The heavy rows have nine tenths of the weight, so 8/9 of them are needed.
  CHECK(std::abs(fit_conformal(found, {}).scores.at(level_90) - 80.0 / 9) < 0.3);
}

TEST_CASE("an interval's spread follows a grouping that matters, and no other") {
  Random random(0, "spread");
  HeldOutErrors found;
  std::vector<Grouping> groupings{{{"idle", 0, {0.5}}}, {{"telling", 0, {0.5}}}};
  for (int row = 0; row < 4000; ++row) {
    for (Grouping& grouping : groupings) {
      grouping.of_row.push_back(static_cast<std::uint8_t>(random.below(2)));
    }
    add_error(found, std::abs(random.normal()) * (groupings[1].of_row.back() == 1 ? 3 : 1), 1);
  }
  const ConformalModel model = fit_conformal(found, groupings);
  REQUIRE(model.factors.size() == 1);
  CHECK(model.factors[0].bins.column == "telling");
  // Nine tenths of a normal variable lie within 1.645 of its mean.
  CHECK(std::abs(model.factors[0].values[0] * model.scores.at(level_90) - 1.645) < 0.1);
  CHECK(std::abs(model.factors[0].values[1] * model.scores.at(level_90) - 3 * 1.645) < 0.3);
}

}  // namespace descent::test

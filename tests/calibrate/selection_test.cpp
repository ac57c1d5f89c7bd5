#include "descent/calibrate/selection.hpp"

#include <cmath>

#include "calibrate/predictions.hpp"
#include "descent/nn/losses.hpp"

namespace descent::test {

TEST_CASE("selection finds the best mixture, and gives a useless member no weight") {
  // Three rows of four are `yes`, so the best probability is 0.75: three parts of 0.9 and one of
  // 0.3.
  HeldOutPredictions predictions;
  for (int row = 0; row < 400; ++row) {
    add_row(predictions, row % 4 > 0, {0.9, row % 4 > 0 ? 0.01 : 0.99, 0.3});
  }
  CHECK(select_greedily(predictions, model_of_two_classes()) == std::vector{0.75, 0.0, 0.25});
}

TEST_CASE("a lead on one row does not win all the weight, but a lead on many rows does") {
  const auto weight_of_leader = [](int rows_with_lead, double row_weight) {
    HeldOutPredictions predictions;
    for (int row = 0; row < 300; ++row) {
      add_row(predictions, true, {0.99, row < rows_with_lead ? 0.5 : 0.99}, row_weight);
    }
    return select_greedily(predictions, model_of_two_classes()).front();
  };
  for (const double row_weight : {0.01, 1.0, 100.0}) {
    CHECK(weight_of_leader(0, row_weight) == 0.5);
    CHECK(weight_of_leader(1, row_weight) < 0.6);
    CHECK(weight_of_leader(300, row_weight) == 1);
  }
}

TEST_CASE("in a regression, a member that predicts NaN gets no weight, even if it is the first") {
  CsvFixture fixture("x,y\n1.5,0.5\n2,1.5\n4,7.25\n");
  const Table table = fixture.load();
  const Model model{
      loss::Squared{},
      {{{}, Encoder::fit(RowSet(table, {0, 1, 2}), fixture.options, fixture.log), {}}},
      nullptr};
  // The other two members err by as much in opposite directions.
  const HeldOutPredictions predictions{
      .outputs = 1, .members = {{NAN, 2}, {0, 1}, {2, 3}}, .labels = {1, 2}, .weights = {1, 1}};
  CHECK(select_greedily(predictions, model) == std::vector{0.0, 0.5, 0.5});
}

TEST_CASE("selection follows the rows' weights") {
  for (const bool first_is_heavy : {true, false}) {
    HeldOutPredictions predictions;
    for (int row = 0; row < 200; ++row) {
      add_row(predictions, true, {0.9, 0.1}, first_is_heavy ? 100 : 1);
      add_row(predictions, true, {0.1, 0.9}, first_is_heavy ? 1 : 100);
    }
    CHECK(select_greedily(predictions, model_of_two_classes()).front() == (first_is_heavy ? 1 : 0));
  }
}

}  // namespace descent::test

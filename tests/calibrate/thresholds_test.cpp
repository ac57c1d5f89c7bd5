#include "descent/calibrate/thresholds.hpp"

#include "calibrate/predictions.hpp"

namespace descent::test {
namespace {

/// From the top, in steps of 0.1: yes, yes, no, yes, no, no, yes, no.
Thresholds thresholds_for(const Decision& decision, double weight_of_last_yes = 1) {
  HeldOutPredictions predictions;
  const std::string labels = "YYnYnnYn";
  for (std::size_t row = 0; row < labels.size(); ++row) {
    add_row(predictions, labels[row] == 'Y', {0.9 - 0.1 * static_cast<double>(row)},
            row == 6 ? weight_of_last_yes : 1);
  }
  const Model model = model_of_two_classes();
  return choose_thresholds(decision, model.output_head(), predictions);
}

Decision decision_of(const std::string& key, const Value& goal) {
  return from_value<Decision>(Value::map({{key, goal}}));
}

}  // namespace

TEST_CASE("a threshold lies halfway below the last true row that its goal takes") {
  const auto threshold = [](const std::string& key, const Value& goal) {
    return thresholds_for(decision_of(key, goal)).values.at(0);
  };
  CHECK(threshold("threshold", 0.2) == 0.2);
  CHECK(threshold("min_recall", 0.5) == doctest::Approx(0.75));
  CHECK(threshold("min_recall", 1) == doctest::Approx(0.25));
  CHECK(threshold("min_precision", 0.75) == doctest::Approx(0.55));
  // F1 is 6/8 there, against 4/6 above it and 8/11 below it.
  CHECK(threshold("maximize", "f1") == doctest::Approx(0.55));
}

TEST_CASE("a threshold heeds weights, and says when its rows are few") {
  const Thresholds chosen = thresholds_for(decision_of("min_recall", 0.5), 10);
  CHECK(chosen.values.at(0) == doctest::Approx(0.25));
  CHECK(chosen.fault.empty());
  check_mentions(chosen.doubt, {"only 4 held-out rows"});
}

}  // namespace descent::test

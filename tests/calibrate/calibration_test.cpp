#include "descent/calibrate/calibration.hpp"

#include <cmath>

#include "calibrate/predictions.hpp"
#include "descent/core/random.hpp"

namespace descent::test {
namespace {

/// The member's logit is the true one times `factor`, plus `shift`.
HeldOutPredictions miscalibrated(double factor, double shift) {
  const auto sigmoid = [](double logit) { return 1 / (1 + std::exp(-logit)); };
  Random random(0, "calibration");
  HeldOutPredictions predictions;
  for (int row = 0; row < 20'000; ++row) {
    const double logit = 1.5 * random.normal();
    add_row(predictions, random.uniform() < sigmoid(logit), {sigmoid(factor * logit + shift)});
  }
  return predictions;
}

}  // namespace

TEST_CASE("calibration finds the temperature that undoes overconfidence, and its opposite") {
  for (const double factor : {0.5, 1.0, 3.0}) {
    const HeadParameters head =
        calibrate(miscalibrated(factor, 0), model_of_two_classes().encoder(), false);
    CHECK(std::abs(head.temperature / factor - 1) < 0.05);
    CHECK(head.biases.empty());
  }
}

TEST_CASE("calibration with biases also undoes a shift of the logits") {
  const HeadParameters head =
      calibrate(miscalibrated(2, 1), model_of_two_classes().encoder(), true);
  CHECK(std::abs(head.temperature - 2) < 0.1);
  CHECK(std::abs(head.biases.at(1) - head.biases.at(0) + 0.5) < 0.06);
}

TEST_CASE("a few rows that are all predicted rightly do not make the model certain") {
  HeldOutPredictions predictions;
  add_row(predictions, true, {0.8});
  add_row(predictions, false, {0.2});
  CHECK(calibrate(predictions, model_of_two_classes().encoder(), false).temperature > 0.5);
}

}  // namespace descent::test

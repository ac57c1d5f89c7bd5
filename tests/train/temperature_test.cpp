#include <fmt/format.h>

#include <cmath>

#include "support/tables.hpp"

namespace descent::test {
namespace {

/// A large network soon grows too sure of these rows.
class NoisyProject : public Project {
 public:
  NoisyProject()
      : Project(
            "data: {train: rows.csv, target: y, validation: held_out.csv}\n"
            "model: {hidden: [128, 128]}\noptimizer: {type: adam, learning_rate: 0.01}\n"
            "checkpoint: {every_steps: 20, keep: 99}\n"
            "train: {epochs: 12, early_stopping: {metric: validation_calibrated_loss}}") {
    const auto line = [](Random& random) {
      std::string cells;
      double sum = random.normal();
      for (int column = 0; column < 12; ++column) {
        const double x = random.normal();
        sum += column < 2 ? x : 0;
        cells += fmt::format("{:.3f},", x);
      }
      return cells + (sum > 0 ? "up" : "down");
    };
    write("rows.csv", table_of("a,b,c,d,e,f,g,h,i,j,k,l,y", 300, 0, line));
    write("held_out.csv", table_of("a,b,c,d,e,f,g,h,i,j,k,l,y", 2000, 1, line));
  }
};

}  // namespace

TEST_CASE("the calibrated loss is the loss at the best temperature, which the model is saved at") {
  const NoisyProject project;
  const Value summary = project.train("out");
  const std::vector<double> calibrated = project.curve("out", "validation_calibrated_loss");
  CHECK(project.curve("out", "temperature").back() > 2);
  CHECK(calibrated.back() < 0.8 * project.curve("out", "validation_loss").back());

  const double loss = summary.at("metrics").at("validation_loss").number();
  CHECK(loss == doctest::Approx(std::ranges::min(calibrated)).epsilon(0.003));
  CHECK(evaluation(project, "out held_out.csv").at("loss").number() == doctest::Approx(loss));
  // The head finds its temperature by Newton's method, and is left with nothing to do.
  project.train("twice", {"calibration=temperature"});
  CHECK(evaluation(project, "twice held_out.csv").at("log_loss").number() ==
        doctest::Approx(loss).epsilon(0.001));

  project.cut_short("out", "resumed", 20);
  project.train("resumed", {"--resume"});
  project.check_same_run("resumed", "out");
}

TEST_CASE("a refit takes the temperature that validation found") {
  const NoisyProject project;
  const Value summary = project.train("out", {"train.refit=true"});
  const double temperature =
      project.curve("out", "temperature").at(summary.at("best_epoch").integer() - 1);
  REQUIRE(std::abs(temperature - 1) > 0.05);
  const auto logit_of = [&](const std::string& model) {
    output_of(project, "trainer predict " + model + " rows.csv > answers.csv");
    return std::log(project.numbers("answers.csv", "probability_up").front() /
                    project.numbers("answers.csv", "probability_down").front());
  };
  CHECK(logit_of("out") == doctest::Approx(logit_of("out/refit") / temperature).epsilon(1e-3));
}

TEST_CASE("only classes have a calibrated loss") {
  const Finished refused = NoisyProject().attempt("out", {"data.target=a"});
  CHECK(refused.status == 2);
  check_mentions(refused.err, {"classification", "use validation_loss"});
}

}  // namespace descent::test

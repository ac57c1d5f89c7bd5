#include <fmt/format.h>

#include <array>
#include <cmath>

#include "descent/model/model_file.hpp"
#include "descent/model/predictor.hpp"
#include "support/tables.hpp"

namespace descent::test {
namespace {

/// About 8% are fraud.
std::string fraud_line(Random& random) {
  const double a = random.normal();
  const double b = random.uniform();
  return fmt::format("{:.3f},{:.3f},{}", a, b,
                     random.uniform() < 1 / (1 + std::exp(3.7 - 2 * a)) ? "fraud" : "ok");
}

/// The noise grows with b, which does not move the mean.
std::string price_line(Random& random) {
  const double a = random.uniform();
  const double b = random.uniform();
  return fmt::format("{:.3f},{:.3f},{:.3f}", a, b, 30 + 10 * a + (0.2 + 3 * b) * random.normal());
}

std::string demand_line(Random& random) {
  const double a = random.uniform();
  const double b = random.uniform();
  const double amount = -10 * std::log(1 - random.uniform());
  return fmt::format("{:.3f},{:.3f},{:.2f}", a, b, random.uniform() < a * a * a ? amount : 0);
}

class DecisionProject : public Project {
 public:
  explicit DecisionProject(std::string (*line)(Random&))
      : Project(
            "data: {train: rows.csv, target: y}\ntrain: {epochs: 6, folds: 3, batch_size: 64}\n") {
    write("rows.csv", table_of("a,b,y", 3000, 0, line));
    write("new.csv", table_of("a,b,y", 5000, 1, line));
  }

  std::vector<double> predicted(const std::string& heading, const std::string& flags = {}) const {
    output_of(*this, "trainer predict out new.csv --out said.csv " + flags);
    return numbers("said.csv", heading);
  }
};

}  // namespace

TEST_CASE(
    "calibration: class weights move the decision, and neither they nor smoothing the "
    "probability") {
  const DecisionProject project(fraud_line);
  std::vector<double> recalls;
  for (const std::string setting : {"seed=0", "data.class_weights=balanced",
                                    "loss={type: cross_entropy, label_smoothing: 0.2}"}) {
    CAPTURE(setting);
    const Value summary = project.train("out", {"calibration=temperature", setting, "--overwrite"});
    CHECK(summary.at("positive") == "fraud");
    CHECK(summary.at("headline") == "average_precision");
    const Value scores = evaluation(project, "out new.csv");
    CHECK(std::abs(mean_of(project.predicted("probability_fraud")) -
                   scores.at("baseline").at("average_precision").number()) < 0.012);
    recalls.push_back(scores.at("recall").number());
  }
  CHECK(recalls[1] > recalls[0] + 0.3);
  check_mentions(project.read("out/report.html"),
                 {"validation average_precision", "baseline 0.0", "Precision against recall",
                  "Reliability", "3,000 rows in 3 folds"});
}

TEST_CASE("decision: the threshold meets its goal on new rows, from the command and from C++") {
  const DecisionProject project(fraud_line);
  project.train("out", {"decision.min_recall=0.8"});
  CHECK(std::abs(evaluation(project, "out new.csv").at("recall").number() - 0.8) < 0.06);
  CHECK(evaluation(project, "out new.csv --threshold 0").at("recall") == 1);
  const std::vector<double> probabilities = project.predicted("probability_fraud");
  const Arguments labels = project.cells("said.csv", "prediction");
  const Arguments a = project.cells("new.csv", "a");
  const Arguments b = project.cells("new.csv", "b");
  Predictor predictor(load_model(project / "out"));
  for (std::size_t row = 0; row < 200; ++row) {
    CHECK(predictor.predict({{"a", a[row]}, {"b", b[row]}}).label == labels[row]);
  }
  project.train("out", {"decision.min_precision=0.5", "--resume"});
  CHECK(std::abs(evaluation(project, "out new.csv").at("precision").number() - 0.5) < 0.08);
  CHECK(project.predicted("probability_fraud") == probabilities);
}

TEST_CASE("decision: costs set the threshold, which every output shows") {
  const DecisionProject project(fraud_line);
  const Finished run =
      project.attempt("out", {"decision.costs={false_positive: 1, false_negative: 4}"});
  const double threshold = project.summary("out").at("threshold").number();
  // For true probabilities it is 1 / (1 + 4).
  CHECK(std::abs(threshold - 0.2) < 0.05);
  for (const std::string& text :
       {run.out, project.read("out/train.log"), project.read("out/report.html"),
        output_of(project, "trainer evaluate out new.csv")}) {
    check_mentions(text, {fmt::format("{:.4g}", threshold)});
  }
}

TEST_CASE("evaluate: a segment has the scores of its rows alone") {
  const DecisionProject project(fraud_line);
  project.train("out");
  output_of(
      project,
      R"(awk '{ print $0 "," (NR == 1 ? "part" : NR % 3 ? "big" : NR % 2 ? "Few" : " few") }' new.csv > parts.csv
                        grep -v big parts.csv > few.csv)");
  const Value segments = evaluation(project, "out parts.csv --by part").at("segments");
  REQUIRE(segments.entries().size() == 2);
  CHECK(segments.entries().front().key == "big");
  const Value alone = evaluation(project, "out few.csv");
  for (const char* key : {"rows", "loss", "roc_auc", "recall"}) {
    CHECK(segments.at("Few").at(key).number() == doctest::Approx(alone.at(key).number()));
  }
  check_mentions(run_trainer(project, {"evaluate", "out", "new.csv", "--by", "a"}).err,
                 {"over 1000 values"});
}

TEST_CASE("decision: a goal out of reach is an error that keeps the model") {
  const DecisionProject project(fraud_line);
  const Finished missed = project.attempt("out", {"decision.min_precision=0.9", "data.ignore=[a]"});
  CHECK(missed.status == 2);
  check_mentions(missed.err, {"min_precision", "'fraud'", "kept"});
  CHECK(project.predicted("probability_fraud").size() == 5000);
  check_mentions(Project().attempt("three", {"decision.threshold=0.3", "train.folds=2"}).err,
                 {"two classes"});
}

TEST_CASE("intervals: they cover as asked, where the noise is small and where it is large") {
  const DecisionProject project(price_line);
  // With fewer rows, the noise of a third's coverage is as large as what is allowed.
  project.write("rows.csv", table_of("a,b,y", 9000, 0, price_line));
  project.train("out");
  const std::vector<double> b = project.numbers("new.csv", "b");
  const std::vector<double> y = project.numbers("new.csv", "y");
  for (const double coverage : {0.5, 0.9}) {
    const std::vector<double> lower =
        project.predicted("lower", fmt::format("--interval {}", coverage));
    const std::vector<double> upper = project.numbers("said.csv", "upper");
    std::array<std::vector<double>, 3> hits;
    for (std::size_t row = 0; row < y.size(); ++row) {
      hits.at(static_cast<std::size_t>(2.999 * b[row]))
          .push_back(lower[row] <= y[row] && y[row] <= upper[row] ? 1 : 0);
    }
    for (const std::vector<double>& third : hits) {
      CHECK(std::abs(mean_of(third) - coverage) < 0.05);
    }
  }
  project.train("all", {"train.folds=0", "data.validation=0"});
  check_mentions(run_trainer(project, {"predict", "all", "new.csv", "--interval", "0.9"}).err,
                 {"no intervals", "held-out"});
  CHECK(run_trainer(project, {"predict", "out", "new.csv", "--interval", "90"}).status == 2);
  CHECK(run_trainer(project, {"predict", "out", "new.csv", "--threshold", "0.3"}).status == 2);
}

TEST_CASE("quantiles: they hold their levels, and never cross") {
  const DecisionProject project(price_line);
  project.train("out", {"loss={type: quantile, quantiles: [0.1, 0.5, 0.501]}",
                        "train.early_stopping.metric=validation_pinball"});
  std::vector<double> below = project.predicted("quantile_0.1");
  std::ranges::transform(project.numbers("new.csv", "y"), below, below.begin(), std::less());
  CHECK(std::abs(mean_of(below) - 0.1) < 0.03);
  CHECK(std::ranges::equal(project.numbers("said.csv", "quantile_0.5"),
                           project.numbers("said.csv", "quantile_0.501"), std::less_equal()));
  CHECK(project.cells("said.csv", "prediction") == project.cells("said.csv", "quantile_0.5"));
}

TEST_CASE("amounts: no prediction or bound is negative, and the total is kept") {
  const DecisionProject project(demand_line);
  for (const std::string setting : {"loss=poisson", "loss=tweedie", "data.keep_nonnegative=true"}) {
    CAPTURE(setting);
    project.train("out", {setting, "--overwrite"});
    CHECK(std::ranges::min(project.predicted("lower", "--interval 0.9")) >= 0);
    CHECK(mean_of(project.predicted("prediction")) == doctest::Approx(2.5).epsilon(0.12));
  }
  check_mentions(project.attempt("log", {"data.target_transform=log"}).err,
                 {"data.target_transform", "log1p"});
  project.train("log", {"data.target_transform=log1p", "expect.validation_rmsle.max=0.9"});
}

TEST_CASE("evaluate: it is a gate on scores and on drift, with or without the target") {
  const DecisionProject project(price_line);
  project.train("out");
  output_of(project, "awk -F, 'NR == 1 || $2 > 0.5' new.csv | cut -d, -f1,2 > moved.csv");
  const Value moved = evaluation(project, "out moved.csv");
  CHECK(moved.find("rmse") == nullptr);
  CHECK(moved.at("drift").at("a").number() < 0.02);
  CHECK(moved.at("drift").at("b").number() > 1);
  const auto status = [&](const std::string& file, const std::string& bound) {
    return run_trainer(project, {"evaluate", "out", file, "--set", "expect." + bound}).status;
  };
  CHECK(status("new.csv", "r2.min=0.5") == 0);
  CHECK(status("new.csv", "r2.min=0.9") == 4);
  CHECK(status("new.csv", "drift.max=0.1") == 0);
  CHECK(status("moved.csv", "drift.max=0.1") == 4);
  CHECK(status("moved.csv", "r2.min=0.5") == 2);
  CHECK(status("new.csv", "accuracy.min=0.5") == 2);
}

TEST_CASE("amounts: a count's trend goes on at its own pace, and later dates are no drift") {
  const Project project(
      "preset: tabular\ndata: {train: rows.csv, target: y}\nloss: poisson\ntrain: {folds: 2, "
      "epochs: 20}\n");
  project.write("rows.csv", table_of("day,y", 1000, 0, [](Random& random) {
                  const std::size_t year = random.below(21);
                  return fmt::format("{}-06-15,{:.2f}", 2000 + year,
                                     9 + 4.5 * static_cast<double>(year) + 2 * random.uniform());
                }));
  project.train("out", {"data.task=regression"});
  project.write("new.csv", "day\n2030-06-15\n");
  output_of(project, "trainer predict out new.csv --allow-drift --out said.csv");
  CHECK(project.numbers("said.csv", "prediction").front() == doctest::Approx(145).epsilon(0.15));
  CHECK(evaluation(project, "out new.csv --allow-drift").at("drift").at("day").number() < 0.1);
}

TEST_CASE("probabilities: class weights are undone also where no row is held out") {
  const DecisionProject project(fraud_line);
  project.write("run.yaml",
                "preset: tabular\ntrain: {epochs: 6}\n"
                "data: {train: rows.csv, target: y, validation: 0, class_weights: balanced}\n");
  project.train("out");
  CHECK(std::abs(mean_of(project.predicted("probability_fraud")) - 0.08) < 0.02);
}

TEST_CASE("quantiles: the baseline is the pinball loss of the rows' own quantile") {
  const DecisionProject project(price_line);
  CHECK(project.train("out", {"loss={type: quantile, quantiles: [0.75]}"}).at("headline") ==
        "pinball");
  project.write("four.csv", "a,b,y\n0.5,0.5,1\n0.1,0.2,2\n0.9,0.7,3\n0.3,0.4,7\n");
  CHECK(evaluation(project, "out four.csv").at("baseline").at("pinball").number() ==
        doctest::Approx((0.5 + 0.25 + 3) / 4));
}

TEST_CASE("decision: a trial that cannot reach it fails") {
  const DecisionProject project(fraud_line);
  run_shell(project,
            "trainer sweep --config run.yaml --out s --set decision.min_precision=0.5 --set "
            "'sweep={method: grid, parameters: {optimizer.learning_rate: [0.01], "
            "decision.min_precision: [0.5, 1]}}'");
  check_mentions(project.read("s/trials.csv"), {"completed", "failed"});
}

TEST_CASE("report: runs that were judged on other rows are kept apart") {
  const Project project("data: {split_by: [bill_length_mm, body_mass_g]}");
  project.train("a");
  project.train("b", {"data.ignore=[sex]"});
  project.train("c", {"data.split_seed=1"});
  output_of(project, "trainer report a b --out same.html && trainer report a c --out other.html");
  CHECK_FALSE(contains(project.read("same.html"), "different rows"));
  CHECK(contains(project.read("other.html"), "different rows"));
}

}  // namespace descent::test

#include <fmt/format.h>

#include <cmath>

#include "descent/formats/json.hpp"
#include "descent/report/chart.hpp"
#include "descent/report/importance.hpp"
#include "descent/report/sweep_page.hpp"
#include "support/project.hpp"
#include "support/tables.hpp"

namespace descent::test {
namespace {

Value diagnostics_of(const Project& project, const std::string& out) {
  return parse_json(project.read(out + "/diagnostics.json"));
}

Value sweep_entry(int number) {
  const bool failed = number == 2;
  return Value::map(
      {{"trial", number},
       {"status", failed ? "failed" : "completed"},
       {"parameters", Value::map({{"rate", 0.001 * number}, {"name", "</script><b>"}})},
       {"value", failed ? Value() : Value(1.0 / number)},
       {"spread", Value()},
       {"epochs", 200},
       {"message", failed ? Value("no <i>memory</i>") : Value()},
       {"folder", failed ? "absent" : "trial"}});
}

}  // namespace

TEST_CASE("a run's page is the one that its folder gives, and its diagnostics fit its metrics") {
  const Project project;
  const Value summary = project.train("a");
  const std::string page = project.read("a/report.html");
  check_mentions(
      page, {"Confusion matrix", "Gradient norm", "Update-to-weight", "dense1.weight", "Adelie"});
  REQUIRE(run_trainer(project, {"report", "a/", "--out", "again.html"}).status == 0);
  CHECK(project.read("again.html") == page);

  const Value diagnostics = diagnostics_of(project, "a");
  double hits = 0;
  for (std::size_t label = 0; label < 3; ++label) {
    hits += diagnostics.at("fit").at("confusion").items().at(label).items().at(label).number();
  }
  CHECK(hits / summary.at("rows").at("validation").number() ==
        doctest::Approx(summary.at("metrics").at("validation_accuracy").number()));
}

TEST_CASE("the matrix has a row for each true class, on the validation rows before any others") {
  const Project project;
  // Equal outputs choose the first class.
  const Value summary =
      project.train("a", {"data.test=0.3", "optimizer.learning_rate=0", "model.hidden=[]",
                          "model.init={type: constant, value: 0}"});
  const Value fit = diagnostics_of(project, "a").at("fit");
  CHECK(fit.at("rows") == summary.at("rows").at("validation"));
  check_mentions(project.read("a/report.html"),
                 {"<tr><td>Chinstrap</td><td>14</td><td>0</td><td>0</td></tr>"});
}

TEST_CASE("a page shows the means of rows, over time and by prediction, and no row's target") {
  const Project project;
  std::string rows = "day,x,y\n";
  for (int row = 0; row < 100; ++row) {
    rows += fmt::format("{},{},{}\n", row + 1, row % 7, 20'000 + row * row);
  }
  project.write("rows.csv", rows);
  project.train("a", {"data={train: rows.csv, target: y, time: day, validation: 0.1}"});
  const Value timeline = diagnostics_of(project, "a").at("fit").at("timelines").items().at(0);
  CHECK(numbers_in(timeline.at("times")).at(1) == doctest::Approx(98));
  // The mean of 95^2 to 99^2.
  CHECK(numbers_in(timeline.at("actual")).at(1) == doctest::Approx(20'000 + 97 * 97 + 2));
  const std::string page = project.read("a/report.html");
  check_mentions(page, {"over time", "29411", "mean of 10 actual values"});
  for (int row = 90; row < 100; ++row) {
    CHECK_FALSE(contains(page, std::to_string(20'000 + row * row)));
  }
}

TEST_CASE("an ensemble's page leads with the decision, and draws only the members that count") {
  const Project project;
  project.write("rows.csv", table_of("a,b,y", 1500, 0, [](Random& random) {
                  const double a = random.uniform();
                  return fmt::format("{:.3f},{:.3f},{:d}", a, random.uniform(),
                                     random.uniform() > a);
                }));
  project.write("run.yaml", R"(
data: {train: rows.csv, target: y}
model: {hidden: [16]}
train: {epochs: 8, folds: 2}
decision: {costs: {false_positive: 1, false_negative: 4}}
ensemble: {members: [{optimizer: {learning_rate: 0}, model: {init: {type: normal, stddev: 9}}}, {optimizer: {learning_rate: 0.01}}]}
)");
  const Value summary = project.train("a");
  REQUIRE(summary.at("members").items().at(0).at("weight") == 0);
  const std::string page = project.read("a/report.html");
  check_mentions(page, {"<td>falls</td>", "the model&#39;s", "Tensors of member 2 (weight 1.00)"});
  CHECK_FALSE(contains(page, "member 1"));
  CHECK(page.find("Which columns matter") < page.find("each threshold"));
  CHECK(page.find("each threshold") < page.find("<h2>Epochs"));
  REQUIRE(run_trainer(project, {"report", "a", "--out", "again.html"}).status == 0);
  CHECK(project.read("again.html") == page);

  // The probability is 1 - a, so a threshold of 0.3 flags 70%, and 65% of those are positive.
  for (const Value fit = diagnostics_of(project, "a").at("fit");
       const Value& row : fit.at("thresholds").items()) {
    if (row.at("threshold") == 0.3) {
      CHECK(std::abs(row.at("flagged").number() - 0.7) < 0.06);
      CHECK(std::abs(row.at("hits").number() / row.at("flagged").number() - 0.65) < 0.05);
    }
  }
}

TEST_CASE("under plain SGD the sampled update is the rate times the sampled gradient") {
  const Project project;
  project.train("a", {"optimizer={type: sgd, learning_rate: 0.1}",
                      "params=[{match: output.bias, init: {type: constant, value: 1}}]"});
  const Value tensors = diagnostics_of(project, "a").at("tensors");
  const double gradient = numbers_in(tensors.at("gradient_norm").at("output.bias")).at(0);
  const double ratio = numbers_in(tensors.at("update_ratio").at("output.bias")).at(0);
  CHECK(ratio == doctest::Approx(0.1 * gradient / std::sqrt(3)).scale(0).epsilon(1e-3));
}

TEST_CASE("diagnostics neither double back nor lose steps after a resume") {
  const Project project("train: {epochs: 12}\ncheckpoint: {every_steps: 32, keep: 100}");
  project.train("whole");
  project.cut_short("whole", "cut", 32);
  project.write("cut/diagnostics.json", project.read("whole/diagnostics.json"));
  project.train("cut", {"--resume"});
  CHECK(diagnostics_of(project, "cut") == diagnostics_of(project, "whole"));

  project.cut_short("whole", "damaged", 32);
  project.write("damaged/diagnostics.json", "{\"steps\":");
  project.train("damaged", {"--resume"});
  project.check_same_run("damaged", "whole");
}

TEST_CASE("units that never fire are counted, and a shared gradient is called so") {
  const Project project;
  project.train("a", {"model.hidden=[8]", "train.workers=2",
                      "params=[{match: dense1.bias, init: {type: constant, value: -100}}]"});
  check_mentions(project.read("a/report.html"),
                 {"dense1 has dead units: 8 of its 8", "one of 2 shares"});
}

TEST_CASE("importance finds the column that decides, and refuses changed data") {
  const Project project;
  std::string rows = "colour,noise,label\n";
  for (int row = 0; row < 400; ++row) {
    rows += fmt::format("{},{},{}\n", "rgb"[row % 3], row * 37 % 101, row % 3 == 0 ? "yes" : "no");
  }
  project.write("rows.csv", rows);
  project.write("run.yaml", "data: {train: rows.csv, target: label}");
  project.train("a");
  MemoryLog log;
  const Importance importance = importance_of_run(project / "a", log);
  REQUIRE(importance.effects.size() == 2);
  CHECK(importance.effects[0].column == "colour");
  // A shuffled colour gives the right label with a chance of 1/9 + 4/9.
  CHECK(std::abs(importance.effects[0].metric_change + 4.0 / 9) < 0.08);
  CHECK(importance.effects[0].loss_increase > 0);
  CHECK(importance.effects[1].metric_change == 0);

  project.write("rows.csv", rows + "r,1,yes\n");
  check_mentions(error_of([&] { importance_of_run(project / "a", log); }),
                 {"400 rows", "401 rows"});
}

TEST_CASE("a comparison lists only the settings that differ, and takes unfinished runs") {
  const Project project;
  project.train("a");
  project.train("b", {"optimizer.learning_rate=0.125"});
  std::filesystem::remove(project / "b/summary.json");
  std::filesystem::remove(project / "b/diagnostics.json");
  REQUIRE(run_trainer(project, {"report", "a", "b"}).out == "comparison.html\n");
  const std::string page = project.read("comparison.html");
  check_mentions(page, {"<td>optimizer.learning_rate</td>", "<td>0.125</td>", "unfinished"});
  CHECK_FALSE(contains(page, "<td>seed</td>"));
  CHECK(run_trainer(project, {"report", "b"}).status == 0);
}

TEST_CASE("report refuses what it cannot draw") {
  const Project project;
  project.train("a");
  const auto refusal = [&](const Arguments& arguments) {
    const Finished finished = run_trainer(project, Arguments{"report"} + arguments);
    CHECK(finished.status == 2);
    return finished.err;
  };
  check_mentions(refusal({"nowhere"}), {"nowhere", "no run folder"});
  check_mentions(refusal({"a", "a", "--importance"}), {"single run"});
  check_mentions(refusal({"a", "--out", "a/metrics.csv"}), {"would be replaced"});
  project.write("a/summary.json", "{}");
  check_mentions(refusal({"a"}), {"a: ", "damaged"});
  project.write("a/metrics.csv", "epoch,step\n1,x\n");
  check_mentions(refusal({"a"}), {"metrics.csv:2"});
}

TEST_CASE("the page of a thousand trials is small, and its names stay text") {
  const Scratch folder;
  std::string curve = "epoch,validation_loss\n";
  for (int epoch = 1; epoch <= 200; ++epoch) {
    curve += fmt::format("{},{}\n", epoch, 1.0 / epoch);
  }
  folder.write("trial/metrics.csv", curve);
  Value summary =
      parse_json(R"({"status": "completed", "method": "random", "metric": "validation_loss",
      "higher_is_better": false, "parameters": ["rate", "name"], "best": null, "trials": []})");
  for (int number = 1; number <= 1000; ++number) {
    summary.find("trials")->push_back(sweep_entry(number));
  }
  folder.write("summary.json", to_json(summary));
  write_sweep_page(folder.path());
  const std::string page = folder.read("report.html");
  CHECK(page.size() < 800'000);
  CHECK(page.find("<tr><td>1000</td>") < page.find("<tr><td>999</td>"));
  CHECK(contains(page, "no &lt;i&gt;memory"));
  CHECK_FALSE(contains(page, "<b>"));

  summary.set("higher_is_better", true);
  folder.write("summary.json", to_json(summary));
  const std::string highest_first = sweep_page(folder.path());
  CHECK(highest_first.find("<tr><td>999</td>") < highest_first.find("<tr><td>1000</td>"));
}

TEST_CASE("a layer norm hides no dead unit, and dropout makes none") {
  const Project project;
  project.train("normed",
                {"model.hidden=[64]", "model.layer_norm=true",
                 "params=[{match: norm1.bias, init: {type: uniform, low: -300, high: 100}}]"});
  check_mentions(project.read("normed/report.html"), {"norm1 has dead units"});
  project.write("few.csv", "x,y\n1,0.5\n4,2.5\n2,1.5\n7,0.25\n");
  project.train("dropped", {"data={train: few.csv, target: y, validation: 0}",
                            "model={hidden: [64], activation: tanh, dropout: 0.9}"});
  CHECK(project.read("dropped/report.html").find("dead units") == std::string::npos);
}

}  // namespace descent::test

#include <algorithm>
#include <numeric>
#include <set>

#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

const std::string three_rules =
    "data: {test: 0.1}\nsweep:\n  repeats: 5\n  vary: [seed, split]\n  parameters:\n    "
    "optimizer:\n"
    "      - {type: adam, learning_rate: 0.02}\n      - {type: adamw, learning_rate: 0.02}\n"
    "      - {type: sgd, learning_rate: 1e-4}\n";

Finished attempt_sweep(const Project& project, const Arguments& extras = {},
                       const std::string& out = "out") {
  return run_trainer(project, Arguments{"sweep"} + Project::arguments(out, extras));
}

Finished must_sweep(const Project& project, const Arguments& extras = {},
                    const std::string& out = "out") {
  const Finished finished = attempt_sweep(project, extras, out);
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  return finished;
}

std::vector<Value> compared(const Project& project, const std::string& arguments) {
  return parse_json(output_of(project, "trainer compare --json " + arguments)).at("groups").items();
}

}  // namespace

TEST_CASE("compare, the sweep's files and its page all tell a tie from a loss") {
  const Project project(three_rules);
  check_mentions(must_sweep(project).out, {"is tied with trial"});
  const std::vector<Value> groups = compared(project, "out --by optimizer --out curves.svg");
  REQUIRE(groups.size() == 3);
  CHECK(groups[0].at("verdict") == "best");
  CHECK(groups[1].at("verdict") == "tied");
  CHECK(groups[2].at("name") == "sgd");
  CHECK(groups[2].at("verdict") == "worse");
  CHECK(groups[2].at("runs") == 5);

  const Value sgd = project.summary("out").at("trials").items()[2];
  CHECK(sgd.at("verdict") == "worse");
  CHECK(sgd.at("value").number() == doctest::Approx(groups[2].at("mean").number()));
  CHECK(sgd.at("low").number() == doctest::Approx(groups[2].at("low").number()));
  for (const char* file : {"out/best.yaml", "out/report.html"}) {
    check_mentions(project.read(file), {"is tied with trial"});
  }
  const std::vector<double> losses = project.numbers("out/repeats.csv", "validation_loss");
  REQUIRE(losses.size() == 15);
  CHECK(std::accumulate(losses.begin() + 10, losses.end(), 0.0) / 5 ==
        doctest::Approx(sgd.at("value").number()));
  check_mentions(project.read("curves.svg"),
                 {"optimizer=sgd learning_rate=", "(worse)", "fill-opacity"});
  check_mentions(output_of(project, "trainer compare out --markdown"), {"|---|", "| worse |"});
  check_mentions(output_of(project, "trainer compare out --csv"),
                 {"name,verdict,mean,low,high", "optimizer.type"});

  output_of(project, "trainer report out/trials/0001 out/trials/0003");
  check_mentions(project.read("comparison.html"),
                 {"(mean of 5)", format_metric(sgd.at("value").number()), "worse"});
  CHECK(output_of(project, "trainer predict out penguins.csv") ==
        output_of(project, "trainer predict out/" +
                               project.summary("out").at("best").at("folder").text() +
                               " penguins.csv"));
}

TEST_CASE("repeats vary the validation rows alike in all trials, and never the test rows") {
  const Project project(three_rules);
  must_sweep(project, {"sweep.repeats=2"});
  const auto rows_of = [&](const std::string& run) {
    return project.summary("out/trials/" + run).at("judged_sample");
  };
  CHECK(rows_of("0001/repeat-2") == rows_of("0003/repeat-2"));
  CHECK(rows_of("0001").at("validation") != rows_of("0001/repeat-2").at("validation"));
  CHECK(rows_of("0001").at("test") == rows_of("0001/repeat-2").at("test"));
  CHECK(run_trainer(project, {"--config", "out/trials/0002/repeat-2/config.yaml", "--out", "alone"})
            .status == 0);
  project.check_same_run("alone", "out/trials/0002/repeat-2");
  check_mentions(attempt_sweep(project, {"data.split=time"}, "timed").err, {"sweep.vary"});
}

TEST_CASE("runs that were made by hand are grouped by their settings and paired by their rows") {
  const Project project;
  for (const std::string seed : {"1", "2", "3", "4"}) {
    project.train("runs/good" + seed, {"seed=" + seed});
    project.train("runs/slow" + seed, {"seed=1" + seed, "optimizer.learning_rate=1e-4"});
  }
  project.attempt("runs/wild", {"optimizer={type: sgd, learning_rate: 1e30}"});
  const std::vector<Value> groups = compared(project, "runs/* runs/good1");
  REQUIRE(groups.size() == 3);
  CHECK(groups[0].at("runs") == 4);
  CHECK(groups[1].at("verdict") == "worse");
  CHECK(groups[2].at("mean").is_null());

  project.train("other", {"data.split_seed=1", "train.epochs=2"});
  const auto refusal = [&](const Arguments& arguments) {
    return run_trainer(project, Arguments{"compare", "runs/good1"} + arguments).err;
  };
  check_mentions(refusal({"other"}), {"different rows"});
  check_mentions(refusal({"--by", "optimizer.typ"}), {"optimizer.type"});
  check_mentions(refusal({"--metric", "validation_acuracy"}), {"validation_accuracy"});
  check_mentions(refusal({"absent"}), {"no run"});
}

TEST_CASE("pruned settings get no verdict, and test rows count as one set") {
  const Project project(three_rules);
  check_mentions(
      must_sweep(project, {"sweep.halving={min_epochs: 1, factor: 2}", "train.epochs=2"}).out,
      {"pruned"});
  const std::vector<Value> groups = compared(project, "out --by optimizer.type");
  REQUIRE(groups.size() == 2);
  CHECK(groups.back().at("runs") == 5);
  check_mentions(output_of(project, "trainer compare out --metric test_loss"),
                 {"one set of held-out rows"});
}

TEST_CASE("a sweep neither grows onto other rows nor predicts before it is finished") {
  const Project project("sweep: {parameters: {data.ignore: [[], [island]]}}");
  must_sweep(project);
  check_mentions(
      attempt_sweep(project, {"--resume", "sweep.parameters.data.ignore=[[], [island], [sex]]"})
          .err,
      {"data.split_by"});
  must_sweep(project, {"--shard=1/2"}, "half");
  check_mentions(run_trainer(project, {"predict", "half", "penguins.csv"}).err, {"finished"});
}

TEST_CASE("the folds of single runs are paired") {
  const Project project("train: {folds: 5}");
  project.train("good");
  project.train("slow", {"optimizer.learning_rate=1e-4"});
  CHECK(compared(project, "good slow").back().at("verdict") == "worse");
}

TEST_CASE("each choice draws from its own ranges") {
  const Project project(
      "sweep:\n  trials: 16\n  parameters:\n    model.hidden: [[{integer: [4, 8]}], [16, 16]]\n    "
      "optimizer:\n"
      "      - {type: sgd, momentum: {uniform: [0.5, 0.9]}, learning_rate: {log_uniform: [0.01, "
      "0.1]}}\n"
      "      - {type: adam, learning_rate: {log_uniform: [1e-4, 1e-3]}}\n");
  for (const std::string method : {"auto", "tpe"}) {
    must_sweep(project, {"sweep.method=" + method}, method);
    std::set<std::string> types;
    for (const Value summary = project.summary(method);
         const Value& trial : summary.at("trials").items()) {
      const Value& rule = trial.at("parameters").at("optimizer");
      types.insert(rule.at("type").text());
      CHECK((rule.at("learning_rate").number() >= 0.01) == (rule.at("type") == "sgd"));
      CHECK((rule.find("momentum") != nullptr) == (rule.at("type") == "sgd"));
    }
    CHECK(types.size() == 2);
    check_mentions(project.read(method + "/trials.csv"), {"optimizer.type", "optimizer.momentum"});
  }
  check_mentions(attempt_sweep(project, {"sweep.method=grid"}).err, {"plain choices"});
  check_mentions(
      attempt_sweep(project,
                    {"sweep.parameters.optimizer=[{type: sgd, momentum: {uniform: [0, 2]}}]"})
          .err,
      {"momentum"});
}

TEST_CASE("a best value is named if it is on the edge, and only then") {
  const Project project(
      "optimizer: sgd\nsweep: {parameters: {optimizer.learning_rate: [1e-4, 1e-3, 0.1]}}");
  check_mentions(must_sweep(project).err, {"optimizer.learning_rate, 0.1, is at the upper edge"});
  CHECK_FALSE(contains(
      must_sweep(project, {"sweep.parameters.optimizer.learning_rate=[1e-4, 0.1, 1e30]"}, "wide")
          .err,
      "edge"));
}

TEST_CASE("a finished sweep grows by values and repeats, and trains no run again") {
  for (const std::string method : {"grid", "random", "tpe"}) {
    CAPTURE(method);
    const Project project("sweep: {method: " + method +
                          ", parameters: {train.batch_size: [32, 64]}}");
    const std::string key = "sweep.parameters.optimizer.learning_rate=";
    const bool is_grid = method == "grid";
    const std::string first = key + (is_grid ? "[0.01, 0.1]" : "{log_uniform: [0.01, 0.1]}");
    const std::string wider =
        key + (is_grid ? "[0.001, 0.01, 0.1]" : "{log_uniform: [0.001, 0.1]}");
    must_sweep(project, {first, "sweep.trials=4"});
    const Value before = project.summary("out").at("trials");
    const Arguments grown{wider, "sweep.trials=6", "sweep.repeats=2", "sweep.vary=[seed, split]",
                          "--resume"};
    CHECK(
        parse_json(must_sweep(project, grown + Arguments{"--dry-run", "--json"}).out).at("runs") ==
        12);

    std::set<std::string> trained;
    for (const std::string& line :
         split(trim(must_sweep(project, grown + Arguments{"--events=-"}).out), '\n')) {
      if (const Value event = parse_json(line); event.at("event") == "epoch") {
        trained.insert(event.at("trial").text() + '/' + event.at("repeat").text());
      }
    }
    CHECK(trained == std::set<std::string>{"1/2", "2/2", "3/2", "4/2", "5/1", "5/2", "6/1", "6/2"});
    const Value after = project.summary("out");
    for (std::size_t i = 0; i < 4; ++i) {
      CHECK(after.at("trials").items()[i].at("parameters") == before.items()[i].at("parameters"));
    }
    CHECK(project.cells("out/repeats.csv", "trial").size() == 12);
    must_sweep(project, grown);
    CHECK(project.summary("out") == after);

    const std::string settings = project.read("out/sweep.yaml");
    check_mentions(
        attempt_sweep(project, grown + Arguments{"sweep.parameters.train.batch_size=[8, 16]"}).err,
        {"only grow"});
    CHECK(project.read("out/sweep.yaml") == settings);
  }
}

TEST_CASE("a grid grows from its own saved settings") {
  const Project project("sweep: {parameters: {seed: [1, 2]}}");
  must_sweep(project);
  output_of(project,
            "trainer sweep --config out/sweep.yaml --out out --resume --set "
            "'sweep.parameters.seed=[0, 1, 2]'");
  CHECK(project.cells("out/trials.csv", "seed") == std::vector<std::string>{"1", "2", "0"});
}

TEST_CASE("a sweep's dry run shows its trials and writes nothing, and its progress the time left") {
  const Project project(three_rules);
  check_mentions(must_sweep(project, {"--dry-run"}).out,
                 {"sgd learning_rate=1e-4", "3 trials and 15 runs"});
  CHECK_FALSE(std::filesystem::exists(project / "out"));
  check_mentions(must_sweep(project, {"sweep.repeats=1"}).err, {" s left"});
}

}  // namespace descent::test

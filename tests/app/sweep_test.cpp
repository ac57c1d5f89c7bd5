#include <algorithm>
#include <cmath>
#include <csignal>
#include <numbers>
#include <set>

#include "descent/formats/json.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

const std::string two_ranges =
    "sweep:\n  trials: 18\n  parameters:\n"
    "    optimizer.learning_rate: {log_uniform: [1e-4, 1e-1]}\n"
    "    train.batch_size: {integer: [40, 80]}\n";

Arguments sweep_arguments(const std::string& out, const Arguments& extras = {}) {
  return Arguments{"sweep"} + Project::arguments(out, extras);
}

Value sweep(const Project& project, const std::string& out, const Arguments& extras = {}) {
  const Finished finished =
      run_trainer(project, sweep_arguments(out, extras + Arguments{"--json"}));
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  return parse_json(finished.out);
}

std::string refusal_of(const std::string& settings, const Arguments& extras = {}) {
  const Project project(settings);
  const Finished finished = run_trainer(project, sweep_arguments("out", extras));
  CHECK(finished.status == 2);
  CHECK_FALSE(std::filesystem::exists(project / "out"));
  return finished.err;
}

}  // namespace

TEST_CASE(
    "a grid sweeps sections and list entries, and its best config runs alone to the same model") {
  const Project project(
      "params: [{match: '*.bias', lr_mult: 1}]\ndata: {test: 0.1}\nsweep:\n  metric: "
      "validation_accuracy\n  parameters:\n"
      "    optimizer.learning_rate: [0.001, 0.05]\n"
      "    optimizer: [{type: sgd, learning_rate: 7}, lion]\n"
      "    params.0.lr_mult: {integer: [1, 2]}\n");
  const Value summary = sweep(project, "out", {"sweep.method=grid"});
  const std::vector<Value>& trials = summary.at("trials").items();
  REQUIRE(trials.size() == 8);
  std::set<std::string> distinct;
  for (const Value& trial : trials) {
    distinct.insert(to_json(trial.at("parameters")));
    CHECK(trial.at("value").number() <= summary.at("best").at("value").number());
  }
  CHECK(distinct.size() == 8);
  CHECK(project.read("out/trials.csv")
            .starts_with("trial,status,optimizer,optimizer.learning_rate,params.0.lr_mult,"
                         "validation_accuracy"));
  check_mentions(project.read("out/trials/0004/config.yaml"),
                 {"type: sgd", "learning_rate: 0.05", "lr_mult: 2"});
  CHECK(std::filesystem::exists(project / "out/report.html"));
  CHECK_FALSE(std::filesystem::exists(project / "out/trials/0001/report.html"));

  REQUIRE(run_trainer(project, {"--config", "out/best.yaml", "--out", "alone"}).status == 0);
  project.check_same_run("alone", "out/" + summary.at("best").at("folder").text());
}

TEST_CASE(
    "serial, parallel and killed-then-resumed sweeps give the same trials, and none runs twice") {
  for (const Arguments& method :
       {Arguments{"sweep.method=random"},
        {"sweep.method=tpe", "sweep.halving={min_epochs: 1, factor: 2}"}}) {
    const Project project(two_ranges);
    sweep(project, "serial", method + Arguments{"--jobs=1"});
    sweep(project, "parallel", method + Arguments{"--jobs=3"});
    CHECK(project.read("parallel/trials.csv") == project.read("serial/trials.csv"));

    for (const auto& [file, signal] :
         {std::pair("0005/config.yaml", SIGKILL), std::pair("0011/config.yaml", SIGTERM),
          std::pair("0018/config.yaml", SIGKILL)}) {
      Process process(trainer_command(sweep_arguments("killed", method + Arguments{"--resume"})),
                      project.path());
      wait_for_file(project / "killed/trials" / file);
      process.signal(signal);
      process.wait();
    }
    sweep(project, "killed", method + Arguments{"--resume"});
    CHECK(project.read("killed/trials.csv") == project.read("serial/trials.csv"));
    for (const std::string trial : {"0001", "0002"}) {
      const std::string log = project.read("killed/trials/" + trial + "/train.log");
      CHECK(log.find("epoch 1:") == log.rfind("epoch 1:"));
    }
  }
}

TEST_CASE("halving keeps the best of each rung, on the full run's schedule") {
  const Project project(
      "train: {epochs: 9}\nschedule: cosine\n"
      "sweep: {halving: {min_epochs: 1}, parameters: {optimizer.learning_rate: [1e-5, 0.01, 1e-4, "
      "0.01, 2e-5, 0.003, 0, 3e-5, 0.01]}}");
  sweep(project, "out");
  CHECK(project.cells("out/trials.csv", "epochs") ==
        Arguments{"1", "9", "1", "3", "1", "1", "1", "1", "3"});
  CHECK(std::ranges::count(project.cells("out/trials.csv", "status"), "pruned") == 8);
  project.train("alone");
  project.check_same_run("out/trials/0002", "alone");
}

TEST_CASE("a rung rounds the number of its survivors up") {
  const Project project(
      "sweep: {halving: {min_epochs: 1}, parameters: {train.epochs: [9, 2, 9, 9]}}");
  // All four tie at the first rung.
  CHECK(sweep(project, "out").at("best").at("trial") == 1);
  CHECK(project.cells("out/trials.csv", "epochs") == Arguments{"9", "2", "1", "1"});
}

TEST_CASE("repeats give the mean and the spread over seeds") {
  const Project project("sweep: {repeats: 2, parameters: {model.dropout: [0.1]}}");
  const Value best = sweep(project, "out").at("best");
  const auto loss_of = [&](const std::string& seed) {
    return project.train(seed, {"seed=" + seed, "model.dropout=0.1"})
        .at("metrics")
        .at("validation_loss")
        .number();
  };
  const double first = loss_of("0");
  const double second = loss_of("1");
  CHECK(best.at("value").number() == doctest::Approx((first + second) / 2));
  CHECK(best.at("spread").number() ==
        doctest::Approx(std::abs(first - second) / std::numbers::sqrt2));
}

TEST_CASE(
    "a diverged trial is marked and the rest go on; if all diverge, the exit status says so") {
  const Project project(
      "optimizer: sgd\nsweep: {parameters: {optimizer.learning_rate: [1e30, 0.1]}}");
  CHECK(sweep(project, "out").at("best").at("trial") == 2);
  CHECK(project.cells("out/trials.csv", "status") == Arguments{"diverged", "completed"});
  const Finished all = run_trainer(
      project,
      sweep_arguments("out", {"--overwrite", "sweep.parameters.optimizer.learning_rate=[1e31]"}));
  CHECK(all.status == 3);
  CHECK_FALSE(std::filesystem::exists(project / "out/best.yaml"));
  CHECK_FALSE(std::filesystem::exists(project / "out/trials/0002"));
}

TEST_CASE("shards that share a folder add up to the whole sweep") {
  const Project project(two_ranges);
  sweep(project, "whole");
  CHECK(sweep(project, "shared", {"--shard=1/3"}).at("trials").items().size() == 6);
  Process second(trainer_command(sweep_arguments("shared", {"--shard=2/3"})), project.path());
  sweep(project, "shared", {"--shard=3/3"});
  CHECK(second.wait().status == 0);
  CHECK(project.read("shared/trials.csv") == project.read("whole/trials.csv"));
  CHECK(run_trainer(project, sweep_arguments("shared", {"--shard=0/3"})).status == 2);
}

TEST_CASE("a resumed sweep may grow, but not change") {
  const Project project(two_ranges);
  sweep(project, "out", {"sweep.trials=2"});
  check_mentions(run_trainer(project, sweep_arguments("out")).err, {"already holds a sweep"});
  check_mentions(run_trainer(project, sweep_arguments("out", {"--resume", "seed=4"})).err,
                 {"seed: was 0, is now 4"});
  CHECK(sweep(project, "out", {"sweep.trials=3", "--resume"}).at("trials").items().size() == 3);

  const auto refusal = [&](const std::string& out, const Arguments& extras) {
    return run_trainer(project, sweep_arguments(out, extras + Arguments{"--resume"})).err;
  };
  check_mentions(refusal("out", {"sweep.trials=2"}), {"sweep.trials: was 3, is now 2"});
  sweep(project, "halved", {"sweep.trials=2", "sweep.halving={factor: 2}"});
  check_mentions(refusal("halved", {"sweep.trials=3", "sweep.halving={factor: 2}"}),
                 {"sweep.trials: was 2, is now 3"});
  output_of(project, "sed -i '$d' penguins.csv");
  check_mentions(refusal("out", {"sweep.trials=3"}), {"the data has changed"});
}

TEST_CASE("the saved sweep.yaml gives the same trials, wherever its folder is") {
  for (const std::string settings :
       {// The preset's `params` entry goes with the embedding, and its sizes follow the columns.
        "preset: tabular\ntrain: {epochs: 1, folds: 2}\nschedule: null\nsweep: {parameters: "
        "{model.number_embedding: [none, {bins: 4}]}}",
        // Each type has a default rate of its own.
        "optimizer: {learning_rate: null}\nsweep: {parameters: {optimizer.type: [adam, adagrad]}}",
        "data: {test: [few.csv]}\nsweep: {parameters: {model.init_from: [null, start], "
        "model: [{init_from: start}]}}"}) {
    INFO(settings);
    const Project project;
    project.train("start");
    output_of(project, "head -4 penguins.csv | sed s/Torgersen/Dream/ > few.csv");
    project.write("run.yaml", "extends: base.yaml\n" + settings);
    sweep(project, "first");
    const Finished again = run_trainer(
        project, {"sweep", "--config", "first/sweep.yaml", "--out", "again", "--quiet"});
    REQUIRE_MESSAGE(again.status == 0, again.err);
    for (const std::string file :
         {"sweep.yaml", "trials/0001/config.yaml", "trials/0002/config.yaml"}) {
      CHECK(project.read("again/" + file) == project.read("first/" + file));
    }
    CHECK(project.model_bytes("again/trials/0002") == project.model_bytes("first/trials/0002"));
    sweep(project, "again", {"--resume"});
  }
}

TEST_CASE("expect judges the best trial") {
  const Project project("sweep: {parameters: {optimizer.learning_rate: [0, 0.03]}}");
  sweep(project, "out", {"expect={validation_accuracy: {min: 0.9}}"});
  const Finished missed = run_trainer(
      project, sweep_arguments("out", {"--resume", "expect={validation_loss: {max: 1e-9}}"}));
  CHECK(missed.status == 4);
}

TEST_CASE("a setting that does nothing in some trials gets one warning") {
  const Project project("sweep: {parameters: {model.residual: [false, true], seed: [1, 2]}}");
  const std::string said = run_trainer(project, sweep_arguments("out", {"--quiet"})).err;
  check_mentions(said, {"model.residual has no effect"});
  CHECK(std::ranges::count(said, '\n') == 1);
}

TEST_CASE("report says what to name in a sweep's folder, and replaces none of its files") {
  const Project project(two_ranges);
  sweep(project, "out", {"sweep.trials=1"});
  const auto refusal = [&](const Arguments& arguments) {
    const Finished finished = run_trainer(project, Arguments{"report"} + arguments);
    CHECK(finished.status == 2);
    return finished.err;
  };
  for (const char* file : {"out/trials.csv", "out/best.yaml", "out/sweep.yaml"}) {
    check_mentions(refusal({"out", "--out", file}), {"would be replaced"});
  }
  check_mentions(refusal({"out/trials/0001", "out"}), {"this is a sweep", "out/trials/0001"});
  std::filesystem::remove(project / "out/summary.json");
  check_mentions(refusal({"out"}), {"no results yet", "out/trials/0001"});
}

TEST_CASE("a sweep goes on after its project has moved") {
  const Project project(two_ranges);
  sweep(project, "out", {"sweep.trials=2"});
  output_of(project,
            "mkdir moved; mv *.* out moved; cd moved; "
            "trainer sweep --config run.yaml --out out --resume --set sweep.trials=3");
  CHECK(project.cells("moved/out/trials.csv", "status") ==
        std::vector<std::string>(3, "completed"));
}

TEST_CASE("setting a key that the sweep varies gets a warning, whose advice works") {
  const Project project(two_ranges);
  const Arguments fixed{"sweep.trials=1", "train.batch_size=7"};
  check_mentions(run_trainer(project, sweep_arguments("a", fixed)).err,
                 {"gives way", "sweep.parameters.train.batch_size=null"});
  sweep(project, "b", fixed + Arguments{"sweep.parameters.train.batch_size=null"});
  check_mentions(project.read("b/best.yaml"), {"batch_size: 7\n"});
}

TEST_CASE("trials with more encodings than are kept still give what they give alone") {
  const Project project(
      "sweep: {method: grid, parameters: {data.max_categories: {integer: [2, 13]}}}");
  sweep(project, "out");
  REQUIRE(
      run_trainer(project, {"--config", "out/trials/0012/config.yaml", "--out", "alone"}).status ==
      0);
  CHECK(project.model_bytes("alone") == project.model_bytes("out/trials/0012"));
}

TEST_CASE("the whole space is validated before the first trial") {
  check_mentions(
      refusal_of("sweep: {trials: 1, method: tpe, parameters: {model.dropout: {uniform: [0, 1]}}}"),
      {"run.yaml:2: model.dropout", "below 1"});
  check_mentions(
      refusal_of("sweep: {parameters: {optimizer.type: [adam, sgd], optimizer.beta1: [0.5]}}"),
      {"'sgd' has no such option"});
  check_mentions(refusal_of("sweep: {parameters: {model.hiden: [[4]]}}"), {"'hidden'"});
  check_mentions(refusal_of("sweep: {parameters: {model.hidden: [[4], [9000000, 9000000]]}}"),
                 {"memory"});
  check_mentions(refusal_of("sweep: {parameters: {data.split_seed: [0, 1]}}"),
                 {"data.split_seed", "same rows"});
  check_mentions(refusal_of("data: {target: bill_depth_mm}\nsweep: {parameters: "
                            "{data.categorical: [[], [bill_depth_mm]]}}"),
                 {"classes in some trials"});
  check_mentions(refusal_of(two_ranges, {"sweep.metric=test_loss", "data.test=0.1"}),
                 {"test rows"});
  check_mentions(refusal_of(two_ranges, {"sweep.metric=validation_rmse"}), {"sweep.metric"});
  check_mentions(refusal_of(two_ranges, {"sweep.method=grid"}),
                 {"optimizer.learning_rate", "a grid needs"});
  check_mentions(refusal_of(two_ranges, {"sweep.method=tpe", "--shard=1/2"}), {"--shard"});
  check_mentions(refusal_of(two_ranges, {"--jobs=-1"}), {"--jobs"});
  check_mentions(refusal_of(""), {"no `sweep` section"});
}

TEST_CASE("halving that can stop no trial gets a warning") {
  const Project project(
      "train: {epochs: 2}\nsweep: {halving: {min_epochs: 2}, parameters: {seed: [1, 2]}}");
  check_mentions(run_trainer(project, sweep_arguments("idle", {})).err,
                 {"no trial is stopped early"});
  const Finished swept =
      run_trainer(project, sweep_arguments("swept", {"sweep.parameters.train.epochs=[2, 3]"}));
  CHECK(swept.status == 0);
  CHECK(swept.err.find("min_epochs") == std::string::npos);
}

TEST_CASE("trials with different inputs are judged on the same rows, and rerun to the same bits") {
  const Project project("sweep: {parameters: {data.ignore: [[], [sex], [body_mass_g]]}}");
  sweep(project, "out");
  for (const std::string trial : {"out/trials/0002", "out/trials/0003"}) {
    CHECK(project.summary(trial).at("judged_rows") ==
          project.summary("out/trials/0001").at("judged_rows"));
  }
  output_of(project, "trainer --config out/trials/0002/config.yaml --out again");
  project.check_same_run("again", "out/trials/0002");
}

}  // namespace descent::test

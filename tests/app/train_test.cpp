#include <algorithm>
#include <cmath>
#include <numbers>

#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/formats/safetensors.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

std::vector<float> weight_of(const Project& project, const std::string& out, const char* name) {
  const TensorFile model = load_safetensors(project / out / "model.safetensors");
  REQUIRE(model.find(name) != nullptr);
  return {model.find(name)->values().begin(), model.find(name)->values().end()};
}

}  // namespace

TEST_CASE("a run that cannot have a folder under runs/ points at --out") {
  const Project project;
  project.write("runs", "a file");
  check_mentions(run_trainer(project, {"--config", "run.yaml"}).err, {"cannot make", "--out"});
}

TEST_CASE("the example trains and leaves a whole run folder under runs/") {
  const Project project;
  const Finished finished =
      run_trainer(project, {"--config", source_file("configs/penguins.yaml"), "--json"});
  REQUIRE(finished.status == 0);
  const Value summary = parse_json(finished.out);
  const std::filesystem::path folder = summary.at("folder").text();
  CHECK(folder.parent_path() == project / "runs");
  for (const char* name :
       {"config.yaml", "metrics.csv", "loss.svg", "train.log", "model.safetensors"}) {
    CHECK(std::filesystem::file_size(folder / name) > 0);
  }
  CHECK_FALSE(std::filesystem::is_empty(folder / "checkpoints"));
  CHECK(summary == project.summary(folder));
  CHECK(summary.at("status") == "completed");
  CHECK(summary.at("rows").at("train").integer() + summary.at("rows").at("validation").integer() ==
        344);
  CHECK(summary.at("columns").at("island") == "categorical");
  CHECK(summary.at("metrics").at("validation_accuracy").number() > 0.95);
  check_mentions(project.read(folder / "train.log"), {summary.at("kernel").text()});
  CHECK(finished.err.find_first_of("\033\r") == std::string::npos);
}

TEST_CASE("the saved config gives the same model, from any folder") {
  const Project project(
      "model: {dropout: 0.2}\nschedule: {type: cosine, warmup_steps: 3}\nseed: 7\n"
      "params: [{match: '*.bias', lr_mult: 2, init: {type: normal}}]");
  project.train("first");
  const Scratch elsewhere;
  REQUIRE(run_trainer(elsewhere, {"--config", project / "first/config.yaml", "--out", "again"})
              .status == 0);
  CHECK((elsewhere.read("again/model.safetensors") == project.model_bytes("first")));
  CHECK(elsewhere.read("again/config.yaml") == project.read("first/config.yaml"));
  project.train("other", {"seed=8"});
  CHECK((project.model_bytes("other") != project.model_bytes("first")));
}

TEST_CASE("every thread count gives the same bits") {
  const Project project(
      "model: {hidden: [130, 90], dropout: 0.1, activation: gelu}\n"
      "train: {batch_size: 200, epochs: 2}");
  project.train("one", {"train.threads=1"});
  for (const std::string threads : {"2", "5"}) {
    project.train(threads, {"train.threads=" + threads});
    CHECK((project.model_bytes(threads) == project.model_bytes("one")));
  }
}

TEST_CASE("scales that have nothing to scale get a warning") {
  const Project project("model: {hidden: [], heads: 2, input_scale: true}");
  project.write("words.csv", "a,species\nx,p\nz,q\nx,p\nz,q\nx,q\nz,p\n");
  check_mentions(project.attempt("out", {"data.train=words.csv", "--dry-run"}).err,
                 {"model.heads has no effect", "model.input_scale has no effect"});
}

TEST_CASE("the saved model is the best epoch's, whether or not early stopping fired") {
  const Project project("data: {target: bill_depth_mm}\noptimizer: {learning_rate: 0.1}");
  const Value full = project.train("full", {"train.epochs=30"});
  const std::vector<double> losses = project.curve("full", "validation_loss");
  const std::int64_t best = std::ranges::min_element(losses) - losses.begin() + 1;
  REQUIRE(best < 30);
  CHECK(full.at("best_epoch") == best);
  CHECK(full.at("metrics").at("validation_loss") == losses[best - 1]);
  project.train("cut", {"train.epochs=" + std::to_string(best)});
  CHECK((project.model_bytes("cut") == project.model_bytes("full")));

  const Value stopped =
      project.train("stop", {"train.epochs=30", "train.early_stopping.patience=2"});
  CHECK(stopped.at("stopped_early") == true);
  CHECK(stopped.at("epochs") == stopped.at("best_epoch").integer() + 2);
}

TEST_CASE("the earliest epoch wins a tie") {
  const Project project(
      "train: {epochs: 12, early_stopping: {metric: validation_accuracy, patience: 20}}");
  const Value summary = project.train("out");
  const std::vector<double> scores = project.curve("out", "validation_accuracy");
  REQUIRE(std::ranges::count(scores, std::ranges::max(scores)) > 1);
  CHECK(summary.at("best_epoch") == std::ranges::max_element(scores) - scores.begin() + 1);
}

TEST_CASE("regression metrics are in the target's own units") {
  const Project project("data: {target: body_mass_g, test: 0.1}\ntrain: {epochs: 20}");
  const Value metrics = project.train("out").at("metrics");
  for (const char* name : {"validation_rmse", "test_rmse"}) {
    // The masses have a standard deviation of 800 g.
    CHECK(metrics.at(name).number() > 150);
    CHECK(metrics.at(name).number() < 450);
  }
}

TEST_CASE("the logged rate is the applied one, through warm-up and past the schedule's end") {
  const Project project(
      "train: {epochs: 8, batch_size: 1000}\n"
      "schedule: {type: cosine, warmup_steps: 2, total_steps: 6}");
  project.train("out");
  const auto cosine = [](double t) { return (1 + std::cos(std::numbers::pi * t / 4)) / 2; };
  const std::vector<double> factors{0.5,       1,         1,         cosine(1),
                                    cosine(2), cosine(3), cosine(3), cosine(3)};
  const std::vector<double> rates = project.curve("out", "learning_rate");
  for (std::size_t i = 0; i < factors.size(); ++i) {
    CHECK(rates.at(i) == doctest::Approx(0.01 * factors[i]).epsilon(1e-12));
  }
  CHECK(project.curve("out", "step").back() == 8);
}

TEST_CASE("init_from starts from a model, and frozen parameters stay there") {
  const Project project;
  project.train("first");
  project.train("tuned", {"model.init_from=first/model.safetensors",
                          "params=[{match: dense1.*, frozen: true}]"});
  CHECK(weight_of(project, "tuned", "dense1.weight") ==
        weight_of(project, "first", "dense1.weight"));
  CHECK(weight_of(project, "tuned", "output.weight") !=
        weight_of(project, "first", "output.weight"));

  const Finished wider =
      project.attempt("wider", {"model.init_from=first/model.safetensors", "model.hidden=[17]"});
  CHECK(wider.status == 2);
  check_mentions(wider.err, {"'dense1.bias'", "[16]", "[17]", "init_skip"});
}

TEST_CASE("a dry run shows columns and effective settings, and writes nothing") {
  const Project project(
      "regularizer: {type: l2, coefficient: 0.25}\nparams:\n"
      "- {match: '*.bias', lr_mult: 2, decay_mult: 3}\n- {match: 'output.w*', frozen: true}");
  const Finished finished = project.attempt("out", {"--dry-run"});
  REQUIRE(finished.status == 0);
  CHECK_FALSE(std::filesystem::exists(project / "out"));
  const auto line_of = [&](const std::string& start) {
    const std::size_t first = finished.out.find('\n' + start);
    return split(finished.out.substr(first + 1), '\n').front();
  };
  check_mentions(line_of("island"), {"categorical"});
  check_mentions(line_of("dense1.bias"),
                 {"[16]", "adam", "0.02", "l2 0.75", "params.0 (lr_mult, decay_mult)"});
  check_mentions(line_of("output.weight"), {"[3, 16]", "frozen", "params.1"});
}

TEST_CASE("all of a config's errors come in one go, before anything is written") {
  const Project project(
      "modle: {}\n"
      "optimizer: {type: sgd, beta1: 0.9}\n"
      "train: {epochs: 0, early_stopping: {metric: validation_acuracy}}\n"
      "params: [{match: 'dense7.*'}]\n"
      "data: {test: absent.csv}\n");
  const Finished finished = project.attempt("out", {"model.dropot=0.1"});
  CHECK(finished.status == 2);
  CHECK(finished.out.empty());
  check_mentions(finished.err,
                 {"run.yaml:2: modle", "'model'", "run.yaml:3: optimizer.beta1", "'sgd'",
                  "run.yaml:4: train.epochs", "'validation_accuracy'", "run.yaml:5: params.0.match",
                  "run.yaml:6: data.test", "--set model.dropot=0.1", "'dropout'"});
  CHECK_FALSE(std::filesystem::exists(project / "out"));
}

TEST_CASE("a new type drops only the keys that it lacks") {
  const Project project("optimizer: {beta1: 0.5, weight_decay: 0.125}");
  project.train("out", {"optimizer.type=SGD"});
  const std::string config = project.read("out/config.yaml");
  check_mentions(config, {"type: sgd", "weight_decay: 0.125"});
  CHECK_FALSE(contains(config, "beta1"));
}

TEST_CASE("a model too large for memory is refused with its size") {
  const Project project("model: {hidden: [10000000, 10000000]}");
  const Finished finished = project.attempt("out");
  CHECK(finished.status == 2);
  check_mentions(finished.err, {"run.yaml:2", "100,000,200,000,003 parameters", "PiB"});
  CHECK_FALSE(std::filesystem::exists(project / "out"));
}

TEST_CASE("--quiet, --help, --version and bad arguments") {
  const Project project;
  const Finished quiet = project.attempt("out", {"--quiet"});
  CHECK(quiet.out + quiet.err == "");
  check_mentions(run_trainer(project, {"--help"}).out, {"Examples", "--dry-run"});
  CHECK(run_trainer(project, {"--version"}).out.starts_with("trainer 0."));
  for (const Arguments& bad : {Arguments{}, {"--confg", "run.yaml"}, {"--config", "absent.yaml"}}) {
    CHECK(run_trainer(project, bad).status == 2);
  }
}

}  // namespace descent::test

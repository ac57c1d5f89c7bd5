#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <thread>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/model_file.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

const std::string three_folds = "model: {dropout: 0.2}\ntrain: {folds: 3}\n";

std::string fold_folder(const std::string& out, int fold) {
  return fmt::format("{}/folds/{}", out, fold);
}

std::vector<double> predicted_by(const Project& project, const std::string& model,
                                 const std::string& table, const std::string& heading) {
  const Finished finished = run_trainer(project, {"predict", model, table});
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  project.write("predicted.csv", finished.out);
  return project.numbers("predicted.csv", heading);
}

/// Row 1 has an outlier, and a category that no other row has.
void write_line_with_outlier(const Project& project) {
  std::string csv = "x,kind,y\n1000.5,lone,3.5\n";
  for (int i = 1; i < 60; ++i) {
    csv += fmt::format("{},{},{}\n", i % 7, i % 2 == 0 ? "even" : "odd", 0.25 * i + i % 7);
  }
  project.write("line.csv", csv);
}

void check_same_folds(const Project& project, const std::string& out, const std::string& expected) {
  project.check_same_run(out, expected);
  CHECK((project.read(out + "/out_of_fold.csv") == project.read(expected + "/out_of_fold.csv")));
  CHECK(project.summary(out).at("metrics") == project.summary(expected).at("metrics"));
}

void check_refused(const Project& project, const std::string& out, const Arguments& extras,
                   std::initializer_list<std::string_view> words) {
  const Finished finished = project.attempt(out, extras);
  CHECK(finished.status == 2);
  check_mentions(finished.err, words);
}

}  // namespace

TEST_CASE("folds: each row is predicted once, by its fold, and the metrics are those of the file") {
  const Project project(three_folds);
  const Value summary = project.train("out");
  const std::string file = "out/out_of_fold.csv";
  const std::vector<std::string> targets = project.cells(file, "target");
  REQUIRE(targets == project.cells("penguins.csv", "species"));
  const std::vector<std::string> guesses = project.cells(file, "prediction");
  const std::vector<double> rows = project.numbers(file, "row");
  const std::vector<double> folds = project.numbers(file, "fold");
  double right = 0;
  double log_loss = 0;
  for (const std::string label : {"Adelie", "Chinstrap", "Gentoo"}) {
    const std::vector<double> chances = project.numbers(file, "probability_" + label);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      right += targets[i] == label && guesses[i] == label ? 1 : 0;
      log_loss -= targets[i] == label ? std::log(chances[i]) : 0;
    }
  }
  const Value& metrics = summary.at("metrics");
  CHECK(metrics.at("validation_accuracy").number() == doctest::Approx(right / 344));
  CHECK(metrics.at("validation_loss").number() == doctest::Approx(log_loss / 344));

  const std::vector<double> written = project.numbers(file, "probability_Adelie");
  for (int fold = 1; fold <= 3; ++fold) {
    const std::vector<double> own =
        predicted_by(project, fold_folder("out", fold), "penguins.csv", "probability_Adelie");
    for (std::size_t i = 0; i < rows.size(); ++i) {
      CHECK(rows[i] == i + 1);
      CHECK((folds[i] != fold || own[i] == written[i]));
    }
    CHECK(project.summary(fold_folder("out", fold)).at("rows").at("validation").integer() ==
          std::ranges::count(folds, fold));
  }
}

TEST_CASE("folds: the model, the curve and the summary are the folds' mean") {
  const Project project(three_folds + "data: {test: again.csv}");
  project.write("again.csv", project.read("penguins.csv"));
  const Value summary = project.train("out");
  std::vector<double> mean(344);
  double last_loss = 0;
  std::vector<double> losses;
  for (int fold = 1; fold <= 3; ++fold) {
    const std::string folder = fold_folder("out", fold);
    const std::vector<double> own =
        predicted_by(project, folder, "again.csv", "probability_Gentoo");
    std::ranges::transform(mean, own, mean.begin(),
                           [](double sum, double one) { return sum + one / 3; });
    last_loss += project.curve(folder, "validation_loss").back() / 3;
    losses.push_back(project.summary(folder).at("metrics").at("validation_loss").number());
  }
  const std::vector<double> ensemble =
      predicted_by(project, "out", "again.csv", "probability_Gentoo");
  for (std::size_t i = 0; i < mean.size(); ++i) {
    CHECK(ensemble[i] == doctest::Approx(mean[i]));
  }
  CHECK(project.curve("out", "validation_loss").back() == doctest::Approx(last_loss));
  const double centre = (losses[0] + losses[1] + losses[2]) / 3;
  const double spread =
      std::hypot(losses[0] - centre, losses[1] - centre, losses[2] - centre) / std::sqrt(2);
  CHECK(summary.at("fold_mean").at("validation_loss").number() == doctest::Approx(centre));
  CHECK(summary.at("fold_spread").at("validation_loss").number() == doctest::Approx(spread));
  const Value scores =
      parse_json(run_trainer(project, {"evaluate", "out", "again.csv", "--json"}).out);
  CHECK(summary.at("metrics").at("test_loss").number() ==
        doctest::Approx(scores.at("loss").number()));

  check_mentions(run_trainer(project, {"inspect", "out"}).out, {"fold3.output.bias"});
  check_mentions(project.read("out/report.html"), {"out-of-fold rows", "Folds"});
  CHECK(std::filesystem::exists(project / "out/loss.svg"));
  CHECK(run_trainer(project, {"report", "out", "--importance"}).status == 0);
  check_mentions(project.read("out/report.html"), {"shuffled among 344 out-of-fold rows"});
}

TEST_CASE("folds: nothing is fitted on held-out rows, and errors are in the target's units") {
  const Project project(three_folds + "data: {train: line.csv, target: y, min_category_rows: 1}");
  write_line_with_outlier(project);
  const Value summary = project.train("out");
  const std::vector<double> folds = project.numbers("out/out_of_fold.csv", "fold");
  const std::vector<double> targets = project.numbers("out/out_of_fold.csv", "target");
  CHECK(targets == project.numbers("line.csv", "y"));
  const Model ensemble = load_model(project / "out");
  for (int fold = 1; fold <= 3; ++fold) {
    const Encoder& encoder = ensemble.networks.at(fold - 1).encoder;
    const bool saw_outlier = folds.front() != fold;
    CHECK((encoder.numbers().front().center > 7) == saw_outlier);
    CHECK(encoder.categories().front().categories.size() == (saw_outlier ? 3 : 2));
  }
  const std::vector<double> guesses = project.numbers("out/out_of_fold.csv", "prediction");
  double squares = 0;
  for (std::size_t i = 0; i < guesses.size(); ++i) {
    squares += std::pow(guesses[i] - targets[i], 2);
  }
  CHECK(summary.at("metrics").at("validation_rmse").number() ==
        doctest::Approx(std::sqrt(squares / 60)));
}

TEST_CASE("folds: threads change no bit, and each saved config reruns to the same bits") {
  const Project project(three_folds);
  project.train("out");
  for (const std::string threads : {"1", "2", "7"}) {
    project.train(threads, {"train.threads=" + threads});
    check_same_folds(project, threads, "out");
  }
  run_trainer(project, {"--config", "out/config.yaml", "--out", "again"});
  check_same_folds(project, "again", "out");
  run_trainer(project, {"--config", "out/folds/2/config.yaml", "--out", "second"});
  project.check_same_run("second", "out/folds/2");
  project.train("third", {"train.fold=3"});
  project.check_same_run("third", "out/folds/3");

  // Without a step, the weights are the first ones.
  project.train("other", {"seed=1", "optimizer.learning_rate=0"});
  CHECK(project.cells("other/out_of_fold.csv", "fold") ==
        project.cells("out/out_of_fold.csv", "fold"));
  const TensorFile first = load_safetensors(project / "other/model.safetensors");
  CHECK(first.find("fold1.output.weight")->values()[0] !=
        first.find("fold2.output.weight")->values()[0]);
}

TEST_CASE("folds: 40 kills at random moments end in the uninterrupted run's bits") {
  const Project project(
      "model: {dropout: 0.2}\ncheckpoint: {every_steps: 5}\n"
      "train: {folds: 3, epochs: 12, early_stopping: {metric: validation_accuracy, patience: 3}}");
  const auto start = std::chrono::steady_clock::now();
  project.train("whole");
  const auto duration = std::chrono::steady_clock::now() - start;
  Random moments(0, "kills");
  for (int round = 0; round < 10; ++round) {
    const std::string out = "killed" + std::to_string(round);
    const Arguments extras{"--resume", round % 2 == 0 ? "train.threads=1" : "train.threads=3"};
    for (int kill = 0; kill < 4; ++kill) {
      Process process(trainer_command(Project::arguments(out, extras)), project.path());
      std::this_thread::sleep_for(duration * moments.uniform() * 0.7);
      process.signal(SIGKILL);
      const Finished finished = process.wait();
      REQUIRE_MESSAGE((finished.status == 0 || finished.status == -SIGKILL), finished.err);
    }
    project.train(out, extras);
    check_same_folds(project, out, "whole");
  }
}

TEST_CASE("folds: a signal saves every fold, also those that wait their turn") {
  for (const std::string threads : {"train.threads=1", "train.threads=3"}) {
    const Project project(three_folds);
    Process process(trainer_command(Project::arguments("out", {"train.epochs=100000000", threads})),
                    project.path());
    wait_for_file(project / "out/folds/1/metrics.csv");
    check_refused(project, "out", {"--resume"}, {"another run"});
    process.signal(SIGINT);
    CHECK(process.wait().status == -SIGINT);
    const Value summary = project.summary("out");
    CHECK(summary.at("status") == "interrupted");
    const std::string epochs = fmt::format("train.epochs={}", summary.at("epochs").integer() + 2);
    project.train("out", {"--resume", epochs});
    project.train("whole", {epochs});
    check_same_folds(project, "out", "whole");
  }
}

TEST_CASE("folds: more epochs keep the first schedule, also where the folds' steps differ") {
  const Project project("schedule: {type: cosine}\ntrain: {folds: 3, batch_size: 229}");
  const Value summary = project.train("out");
  REQUIRE(summary.at("folds").items().front().at("steps") !=
          summary.at("folds").items().back().at("steps"));
  const std::string log = project.read("out/train.log");
  check_mentions(project.attempt("out", {"--resume"}).err, {"nothing to resume"});
  CHECK(project.read("out/train.log") == log);

  std::filesystem::remove_all(project / "out/folds/2");
  project.train("out", {"--resume", "train.epochs=6"});
  CHECK(project.train("out", {"--resume", "train.epochs=7"}).at("epochs") == 7);
  run_trainer(project, {"--config", "out/config.yaml", "--out", "again"});
  check_same_folds(project, "again", "out");
  const std::vector<double> rates = project.curve("out", "learning_rate");
  CHECK(rates.back() == rates.at(3));
  CHECK(rates.back() < rates.at(2));
}

TEST_CASE("folds: a folder resumes only as what it was, and overwriting leaves no old fold") {
  const Project project(three_folds);
  project.train("out");
  project.train("plain", {"train.folds=none"});
  check_refused(project, "plain", {"--resume"}, {"train.folds"});
  check_refused(project, "out", {}, {"already holds a run"});
  check_refused(project, "out", {"--overwrite", "model.init_from=out/folds/1/model.safetensors"},
                {"folds/1/model.safetensors"});
  std::filesystem::remove(project / "out/summary.json");
  const std::string config = project.read("out/config.yaml");
  check_refused(project, "out", {"--resume", "train.folds=2"}, {"train.folds"});
  check_refused(project, "out", {"--resume", "train.folds=0"}, {"train.folds"});
  check_refused(project, "out", {"--resume", "train.epochs=2"}, {"already past"});
  const std::string table = project.read("penguins.csv");
  project.write("penguins.csv", table + split(table, '\n').at(1) + '\n');
  check_refused(project, "out", {"--resume"}, {"data has changed"});
  CHECK(project.read("out/config.yaml") == config);

  project.write("out/folds/1/notes.txt", "mine");
  project.train("out", {"--overwrite", "train.folds=2"});
  CHECK_FALSE(std::filesystem::exists(project / "out/folds/3"));
  project.train("out", {"--overwrite", "train.folds=null"});
  CHECK_FALSE(std::filesystem::exists(project / "out/out_of_fold.csv"));
  CHECK_FALSE(std::filesystem::exists(project / "out/folds/1/config.yaml"));
  CHECK(project.read("out/folds/1/notes.txt") == "mine");
}

TEST_CASE("folds: settings are obeyed or refused") {
  const Project project(three_folds);
  check_refused(project, "out", {"data.validation=0.2"}, {"data.validation", "train.folds"});
  check_refused(project, "out", {"train.folds=1"}, {"at least 2"});
  check_refused(project, "out", {"train.fold=4"}, {"train.fold"});
  CHECK(project.attempt("out", {"--smoke", "data.test=0.85"}).status == 0);
  check_mentions(project.attempt("out", {"--dry-run"}).out, {"3 folds over 344 rows"});
  CHECK_FALSE(std::filesystem::exists(project / "out"));

  const Finished missed = project.attempt("out", {"expect.validation_loss.max=0"});
  CHECK(missed.status == 4);
  check_mentions(missed.out, {"ensemble of 3 folds", " ± "});
  check_refused(project, "next", {"model.init_from=out", "train.folds=2"},
                {"train.folds: 3", "init_member"});
  check_refused(project, "next", {"model.init_from=out", "model.init_member=4"}, {"only 3"});
  const Arguments from_second{"model.init_from=out/folds/2/model.safetensors",
                              "optimizer.learning_rate=0"};
  check_refused(project, "next", from_second, {"model.init_from", "trained on about 67%"});
  output_of(project, "sed s/200[789]$/2020/ penguins.csv > later.csv");
  project.train("next", from_second + Arguments{"data.train=later.csv"});
  CHECK(
      load_safetensors(project / "next/model.safetensors")
          .find("fold3.output.weight")
          ->values()[0] ==
      load_safetensors(project / "out/model.safetensors").find("fold2.output.weight")->values()[0]);
}

TEST_CASE("folds: a class of one row is simply missed") {
  const Project project(three_folds + "data: {class_weights: balanced}");
  std::string table = project.read("penguins.csv");
  project.write("penguins.csv", table.replace(table.find("Adelie"), 6, "Emperor"));
  CHECK(std::isfinite(project.train("out").at("metrics").at("validation_loss").number()));
  CHECK(project.cells("out/out_of_fold.csv", "target").front() == "Emperor");
}

TEST_CASE("folds: one that diverges ends the run without an ensemble") {
  const Project project(three_folds + "optimizer: {type: sgd, learning_rate: 1e30}");
  const Finished finished = project.attempt("out");
  CHECK(finished.status == 3);
  check_mentions(finished.err, {"fold 1: training diverged"});
  CHECK(project.summary("out").at("status") == "diverged");
  CHECK_FALSE(std::filesystem::exists(project / "out/model.safetensors"));
  CHECK(run_trainer(project, {"report", "out"}).status == 0);
}

TEST_CASE("folds: a sweep ranks by out-of-fold scores, and cannot change the folds") {
  const Project project(three_folds +
                        "sweep: {halving: {min_epochs: 1, factor: 2}, parameters: "
                        "{optimizer.learning_rate: [0.0001, 0.001, 0.003, 0.03]}}");
  const auto sweep = [&](const std::string& out, const Arguments& extras) {
    return run_trainer(project, Arguments{"sweep"} + Project::arguments(out, extras));
  };
  const Value best = parse_json(sweep("out", {"--json", "--jobs=1"}).out).at("best");
  CHECK(std::ranges::count(project.cells("out/trials.csv", "status"), "pruned") == 3);
  const std::string trial = "out/" + best.at("folder").text();
  CHECK(best.at("value") == project.summary(trial).at("metrics").at("validation_loss"));
  CHECK_FALSE(std::filesystem::exists(project / trial / "folds/1/report.html"));
  run_trainer(project, {"--config", "out/best.yaml", "--out", "best"});
  check_same_folds(project, "best", trial);

  const std::string trials = project.read("out/trials.csv");
  CHECK(sweep("out", {"--overwrite", "--jobs=3"}).status == 0);
  CHECK(project.read("out/trials.csv") == trials);
  const Finished swept = sweep("bad", {"sweep.parameters={train.folds: [3, 4]}"});
  CHECK(swept.status == 2);
  check_mentions(swept.err, {"train.folds", "cannot be swept"});
}

TEST_CASE("folds: with a time they are a backtest, and the saved model has seen the newest rows") {
  const Project project(
      "data: {train: days.csv, target: y, time: day}\ntrain: {folds: 3, epochs: 30}");
  std::string csv = "day,x,y\n";
  for (int day = 0; day < 240; ++day) {
    csv += fmt::format("2023-{:02}-{:02},{}.5,{}.5\n", 1 + day / 20, 1 + day % 20, day % 7,
                       day % 7 + (day >= 200 ? 50 : 0));
  }
  project.write("days.csv", csv);
  const Value summary = project.train("out");
  const Value& window = summary.at("folds").items().at(1).at("window");
  CHECK(window.at("from") == "2023-07-01");
  CHECK(window.at("to") == "2023-09-20");
  CHECK(window.at("train_rows") == 120);
  check_mentions(project.read("out/report.html"), {"2023-04-01", "2023-12-20"});
  const std::vector<double> predictions = project.numbers("out/out_of_fold.csv", "prediction");
  CHECK(predictions.size() == 180);
  CHECK(std::ranges::max(predictions) < 15);
  CHECK(predicted_by(project, "out", "days.csv", "prediction").back() > 30);
}

TEST_CASE(
    "folds: of many classes, the file has the probabilities of the predicted and the true one") {
  const Project project("data: {train: many.csv, target: y}\ntrain: {folds: 2, epochs: 1}");
  std::string csv = "x,y\n";
  for (int row = 0; row < 606; ++row) {
    csv += fmt::format("{}.5,c{}\n", row * 7 % 607, row % 101);
  }
  project.write("many.csv", csv);
  const double log_loss = project.train("out").at("metrics").at("validation_log_loss").number();
  CHECK(project.read("out/out_of_fold.csv")
            .starts_with("row,fold,target,prediction,probability,probability_of_target\n"));
  double sum = 0;
  for (const double probability : project.numbers("out/out_of_fold.csv", "probability_of_target")) {
    sum -= std::log(probability);
  }
  CHECK(sum / 606 == doctest::Approx(log_loss).epsilon(1e-5));
}

TEST_CASE("folds: a damaged saved config is named") {
  const Project project(three_folds);
  project.train("out");
  const std::string saved = project.read("out/config.yaml");
  for (const std::string& damaged :
       {saved.substr(0, saved.find("optimizer:")), saved.substr(0, saved.find("  dropout") + 6)}) {
    project.write("out/config.yaml", damaged);
    check_refused(project, "out", {"--resume"}, {"out/config.yaml", "damaged"});
  }
}

}  // namespace descent::test

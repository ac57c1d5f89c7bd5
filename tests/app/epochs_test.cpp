#include <fmt/format.h>

#include <algorithm>

#include "descent/formats/safetensors.hpp"
#include "support/project.hpp"

namespace descent::test {

TEST_CASE("with averaging, the average is saved and training goes on from the weights") {
  const Project project("data: {validation: 0}\ntrain: {batch_size: 1000, epochs: 2}");
  const auto bias_of = [&](const std::string& out, const Arguments& extras) {
    project.train(out, extras);
    return *load_safetensors(project / out / "model.safetensors").find("output.bias");
  };
  const Tensor first = bias_of("one_step", {"train.epochs=1"});
  const Tensor second = bias_of("two_steps", {});
  const Tensor average = bias_of("averaged", {"averaging.decay=0.75"});
  for (std::size_t i = 0; i < average.size(); ++i) {
    CHECK(average[i] == doctest::Approx(0.75 * first[i] + 0.25 * second[i]).epsilon(1e-6));
  }
}

TEST_CASE("with averaging, validation scores the average") {
  const Project project;
  project.train("plain");
  project.train("averaged", {"averaging.decay=0.9999999"});
  CHECK(project.curve("averaged", "train_loss") == project.curve("plain", "train_loss"));
  // Such an average stays at the first step's weights.
  const std::vector<double> losses = project.curve("averaged", "validation_loss");
  CHECK(losses.back() == doctest::Approx(losses.front()).epsilon(1e-4));
}

TEST_CASE("each epoch has an order of its own") {
  // With so large a rate the bias is all but the last row's target, so a repeated order would
  // repeat the loss.
  const Project project(
      "data: {target: body_mass_g}\nmodel: {hidden: []}\ntrain: {batch_size: 1}\n"
      "optimizer: {type: sgd, learning_rate: 0.5}\nparams: [{match: '*.weight', frozen: true}]");
  project.train("out");
  const std::vector<double> losses = project.curve("out", "train_loss");
  CHECK(losses.at(2) != doctest::Approx(losses.at(3)));
}

TEST_CASE("a gain below min_delta does not renew the patience") {
  const Project project("train: {epochs: 6, early_stopping: {patience: 2}}");
  CHECK(project.train("any_gain").at("epochs") == 6);
  const Value summary = project.train("large_gain", {"train.early_stopping.min_delta=100"});
  CHECK(summary.at("epochs") == 3);
  CHECK(summary.at("best_epoch") == 3);
}

TEST_CASE("reduce_on_plateau watches the metric that picks the best epoch") {
  const Project project(
      "schedule: {type: reduce_on_plateau, patience: 0, factor: 0.5}\n"
      "train: {epochs: 10, early_stopping: {metric: validation_accuracy, patience: 20}}");
  project.train("out");
  const std::vector<double> scores = project.curve("out", "validation_accuracy");
  const std::vector<double> rates = project.curve("out", "learning_rate");
  double best = 0;
  double rate = 0.01;
  for (std::size_t epoch = 0; epoch < scores.size(); ++epoch) {
    CHECK(rates[epoch] / rate == doctest::Approx(1));
    rate *= scores[epoch] > best ? 1 : 0.5;
    best = std::max(best, scores[epoch]);
  }
  CHECK(rates.back() < 0.01);
}

TEST_CASE("a later fold that diverges ends the run, though the first completed") {
  const Project project(
      "data: {train: line.csv, target: y, task: regression, normalize: none}\n"
      "model: {hidden: []}\noptimizer: {type: sgd}\ntrain: {folds: 2, epochs: 20}");
  const auto write_table = [&](std::ptrdiff_t outlier) {
    std::string csv = "x,y\n";
    for (int row = 0; row < 40; ++row) {
      csv += fmt::format("{},{}\n", row == outlier ? 1e6 : 0.125 * (row % 7), 0.25 * row);
    }
    project.write("line.csv", csv);
  };
  write_table(-1);
  project.train("calm");
  // Only the second fold trains on a row that the first holds out.
  const std::vector<std::string> folds = project.cells("calm/out_of_fold.csv", "fold");
  write_table(std::ranges::find(folds, "1") - folds.begin());

  const Finished finished = project.attempt("out");
  CHECK(finished.status == 3);
  check_mentions(finished.err, {"fold 2: training diverged"});
  CHECK(project.summary("out/folds/1").at("status") == "completed");
  CHECK(project.summary("out").at("status") == "diverged");
  CHECK_FALSE(std::filesystem::exists(project / "out/model.safetensors"));
}

}  // namespace descent::test

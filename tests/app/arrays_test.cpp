#include <fmt/format.h>

#include <cmath>

#include "descent/model/model_file.hpp"
#include "descent/model/predictor.hpp"
#include "support/tables.hpp"

namespace descent::test {

TEST_CASE(
    "arrays: an autoencoder gives its code, and a glob makes no target an input by accident") {
  const Project project;
  project.write("rows.csv", table_of("p0,p1,p2,blank,price", 600, 0, [](Random& random) {
                  const double a = random.uniform();
                  return fmt::format("{:.4f},{:.4f},{:.4f},0,{:.4f}", a, 2 * a, 1 - a,
                                     random.normal());
                }));
  project.write("run.yaml", R"(
data: {train: rows.csv, target: ["p?", blank], inputs: ["p?", blank]}
model: {hidden: [8, {width: 1, activation: linear}, 8]}
optimizer: {learning_rate: 0.01})");
  CHECK(project.train("out").at("metrics").at("validation_r2").number() > 0.95);
  output_of(project, "trainer predict out rows.csv --layer hidden2 --keep 'p?' --out code.csv");
  check_mentions(project.read("code.csv"), {"p0,p1,p2,hidden2_1\n"});
  CHECK(evaluation(project, "out rows.csv").at("targets").at("p1").at("r2").number() > 0.95);
  check_mentions(run_trainer(project, {"predict", "out", "rows.csv", "--layer", "hidden4"}).err,
                 {"hidden3, logits"});
  const Value honest = project.train("price", {"data.target=price", "data.inputs=p*"});
  CHECK(honest.at("metrics").at("validation_r2").number() < 0.1);
}

TEST_CASE("arrays: soft labels are learned as probabilities, and one-hot ones are classes") {
  const Project project;
  const auto write = [&](double spread, double extra) {
    project.write("rows.csv", table_of("x,c_b,c_a,c_c", 600, 0, [=](Random& random) {
                    const std::uint64_t k = random.below(3);
                    const auto share = [&](std::uint64_t i) {
                      return i == k ? 1 - 2 * spread : spread + extra;
                    };
                    return fmt::format("{:.3f},{:g},{:g},{:g}",
                                       static_cast<double>(k) + 0.05 * random.normal(), share(0),
                                       share(1), share(2));
                  }));
  };
  project.write("run.yaml",
                "data: {train: rows.csv, target: 'c_*'}\nmodel: {hidden: [16]}\noptimizer: "
                "{learning_rate: 0.03}");
  write(0, 0);
  CHECK(project.train("hot").at("task") == "classification");
  CHECK(evaluation(project, "hot rows.csv").at("accuracy") == 1);
  write(0.15, 0);
  project.train("soft", {"data.task=classification", "data.class_weights=balanced"});
  Predictor predictor(load_model(project / "soft"));
  const Prediction said = predictor.predict({{"x", 1}});
  CHECK(said.label == "c_a");
  CHECK(std::abs(said.values.at("c_a") - 0.7) < 0.04);
  CHECK(said.values == predictor.predict({{"x", "1.0"}}).values);

  output_of(project, "printf 'x\\n1\\n' | trainer predict soft - --layer logits --out logits.csv");
  CHECK(project.numbers("logits.csv", "logit_c_a").at(0) -
            project.numbers("logits.csv", "logit_c_b").at(0) ==
        doctest::Approx(std::log(said.values.at("c_a") / said.values.at("c_b"))).epsilon(1e-4));
  write(0.15, 0.1);
  check_mentions(project.attempt("bad", {"data.task=classification"}).err,
                 {"rows.csv:2", "sum to 1.2"});
}

TEST_CASE("arrays: a split spreads each class of one-hot labels evenly") {
  const Project project(
      "data: {train: rows.csv, target: 'c_*', validation: null}\ntrain: {folds: 4, epochs: 1}");
  int row = 0;
  project.write("rows.csv", table_of("x,c_a,c_b,c_c", 400, 0, [&](Random& random) {
                  const int k = row++ < 8 ? 2 : row % 2;
                  return fmt::format("{:.4f},{:d},{:d},{:d}", random.normal(), k == 0, k == 1,
                                     k == 2);
                }));
  project.train("out");
  std::vector<double> folds = project.numbers("out/out_of_fold.csv", "fold");
  folds.resize(8);
  std::ranges::sort(folds);
  CHECK(folds == std::vector<double>{1, 1, 2, 2, 3, 3, 4, 4});
}

}  // namespace descent::test

#include <fmt/format.h>

#include <cmath>

#include "descent/model/model_file.hpp"
#include "descent/model/predictor.hpp"
#include "support/tables.hpp"

namespace descent::test {
namespace {

/// The target dips in the middle of `up`, and has a product that generated features would find.
class MonotoneProject : public Project {
 public:
  explicit MonotoneProject(bool has_classes)
      : Project("data: {train: rows.csv, target: y}\ntrain: {epochs: 8, batch_size: 64}\n") {
    write("rows.csv", table_of("up,down,free,town,y", 800, 0, [=](Random& random) {
            const double up = random.uniform();
            const double down = random.uniform();
            const double free = random.normal();
            const double y = 3 * up - 2 * std::exp(-80 * std::pow(up - 0.5, 2)) - 2 * down +
                             (up - 0.3) * free + 0.3 * random.normal();
            const std::string target = has_classes ? (y > 0 ? "a" : "b") : fmt::format("{:.3f}", y);
            return fmt::format("{:.3f},{:.3f},{:.3f},{},{}", up, down, free, "xyz"[random.below(3)],
                               target);
          }));
  }

  /// The largest step against a direction, over random rows and far beyond the training range.
  double worst_violation(const std::string& run, const std::string& output) const {
    Predictor predictor(load_model(*this / run));
    Random random(1, "rows");
    double worst = 0;
    for (int trial = 0; trial < 12; ++trial) {
      NamedRow row{{"up", format_number(random.normal())},
                   {"down", trial % 4 == 0 ? "" : format_number(random.normal())},
                   {"free", format_number(3 * random.normal())},
                   {"town", std::string(1, "xyzw"[random.below(4)])}};
      std::vector<NamedRow> rows;
      for (int step = -50; step <= 50; ++step) {
        const double value = 0.2 * std::sinh(step / 10.0);
        row[trial % 2 == 0 ? "up" : "down"] =
            format_number(0.5 + (trial % 2 == 0 ? value : -value));
        rows.push_back(row);
      }
      const std::vector<Prediction> predicted = predictor.predict_rows(rows);
      for (std::size_t i = 1; i < rows.size(); ++i) {
        worst =
            std::max(worst, predicted[i - 1].values.at(output) - predicted[i].values.at(output));
      }
    }
    return worst;
  }
};

const std::string directions = "model.monotone={up: increasing, down: decreasing}";

}  // namespace

TEST_CASE("monotone: a direction holds in plain networks and through the presets") {
  for (const bool has_classes : {false, true}) {
    const MonotoneProject project(has_classes);
    const Arguments task = has_classes ? Arguments{"data.positive=a"} : Arguments();
    for (const Arguments& settings :
         {Arguments{"model.activation=gelu", "data.generate={}", "model.extrapolate=true"},
          Arguments{"preset=tabular", "train.folds=2", "train.epochs=3"},
          Arguments{"preset=tabular_best", "train.folds=2", "train.epochs=1"},
          Arguments{"distill={train: {epochs: 1}}"}}) {
      CAPTURE(settings.front());
      project.train("out", settings + task + Arguments{directions, "--overwrite"});
      CHECK(project.worst_violation("out", has_classes ? "a" : "y") < 1e-12);
    }
  }
}

TEST_CASE("monotone: fine-tuning keeps a direction, and can add one") {
  const MonotoneProject project(false);
  project.train("free", {"data.generate={}"});
  CHECK(project.worst_violation("free", "y") > 0.01);
  project.train("added", {"model.init_from=free", directions});
  CHECK(project.worst_violation("added", "y") < 1e-12);
  project.train("kept", {"model.init_from=added", "optimizer.learning_rate=0.05"});
  CHECK(project.worst_violation("kept", "y") < 1e-12);
}

TEST_CASE("monotone: a direction that cannot hold is refused") {
  const Project project;
  check_mentions(project.attempt("out", {"model.monotone={island: increasing}"}).err,
                 {"needs numbers"});
  check_mentions(project.attempt("out", {"model.monotone={body_mass: increasing}"}).err,
                 {"body_mass_g"});
  check_mentions(project.attempt("out", {"model.monotone={body_mass_g: increasing}"}).err,
                 {"two classes"});
}

}  // namespace descent::test

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "descent/model/model_file.hpp"
#include "support/tables.hpp"

namespace descent::test {
namespace {

using MakeTargets = std::function<std::string(double signal, Random& random)>;

/// A teacher of two folds, on a table whose targets follow `a * b + c`.
class DistillProject : public Project {
 public:
  DistillProject(const std::string& targets, const MakeTargets& make)
      : Project(R"(
data: {train: rows.csv, test: test.csv, target: "y*", validation: null}
model: {hidden: [32, 32]}
train: {epochs: 30, folds: 2}
distill: {model: {hidden: [24]}, train: {epochs: 4}})") {
    const auto line = [&](Random& random) {
      const double a = random.normal();
      const double b = random.uniform();
      const std::uint64_t c = random.below(3);
      return fmt::format("{:.3f},{:.3f},{},{}", a, b, "pqr"[c],
                         make(2 * a * b + static_cast<double>(c) - 1, random));
    };
    write("rows.csv", table_of("a,b,c," + targets, 400, 0, line));
    write("test.csv", table_of("a,b,c," + targets, 400, 1, line));
  }
};

std::string amount(double signal, Random& random) {
  return fmt::format("{:.3f}", 100 + 10 * signal + 3 * random.normal());
}

std::string label(double signal, Random& random) {
  return signal + 0.5 * random.normal() > 0 ? "1" : "0";
}

double own(const Value& summary, const char* metric) {
  return summary.at("metrics").at(metric).number();
}

double teachers(const Value& summary, const char* metric) {
  return summary.at("teacher").at("metrics").at(metric).number();
}

}  // namespace

TEST_CASE("distill: one network is saved, which scores as reported and nearly as its teacher") {
  const auto two_labels = [](double signal, Random& random) {
    const std::string first = label(signal, random);
    return first + ',' + label(1 - signal, random);
  };
  const std::vector<std::tuple<std::string, MakeTargets, Arguments>> tasks{
      {"y", amount, {}},
      {"y", amount, {"loss={type: quantile, quantiles: [0.1, 0.5, 0.9]}"}},
      {"y", amount, {"loss=poisson"}},
      {"y", amount, {"train.folds=0", "train.refit=true"}},
      {"y", label, {"data.task=classification"}},
      {"y1,y2", two_labels, {}}};
  for (const auto& [targets, make, settings] : tasks) {
    const DistillProject project(targets, make);
    const Value summary = project.train("out", settings);
    CHECK(load_model(project / "out").networks.size() == 1);
    // The loss of a count may be negative.
    CHECK(own(summary, "test_loss") - teachers(summary, "test_loss") <
          0.1 * std::abs(teachers(summary, "test_loss")));
    CHECK(evaluation(project, "out test.csv").at("loss").number() ==
          doctest::Approx(own(summary, "test_loss")));
    const Value plain = project.train("plain", settings + Arguments{"distill=null"});
    CHECK(teachers(summary, "test_loss") == own(plain, "test_loss"));
    check_mentions(project.read("out/report.html"), {"teacher (test)"});
  }
}

TEST_CASE("distill: a teacher that has memorized noise does not flatter the student's score") {
  const DistillProject project("y", [](double, Random& random) { return amount(0, random); });
  const Value summary = project.train(
      "out", {"train.epochs=150", "train.early_stopping={patience: 5, start_from_epoch: 149}",
              "distill.model.hidden=[64, 64]", "optimizer.learning_rate=0.01",
              "model.number_embedding={type: periodic, sigma: 10}"});
  REQUIRE(teachers(summary, "train_loss") < 0.8 * teachers(summary, "validation_loss"));
  CHECK(own(summary, "validation_r2") < 0);
}

TEST_CASE("distill: a finished run resumes to the bits of a run that distilled at once") {
  const DistillProject project("y", amount);
  project.train("whole", {"train.threads=1"});
  project.train("later", {"distill=null"});
  project.train("later", {"--resume"});
  CHECK(project.model_bytes("later") == project.model_bytes("whole"));
}

TEST_CASE("distill: a student takes none of the settings that fine-tune its teacher") {
  const DistillProject project("y", amount);
  project.train("first", {"distill=null", "train.folds=0"});
  const Value summary = project.train(
      "tuned", {"train.folds=0", "model.init_from=first", "optimizer.learning_rate=1e-6",
                "params=[{match: 'dense*', frozen: true}]", "distill.model.hidden=[32, 32]"});
  CHECK(own(summary, "test_loss") < 1.1 * teachers(summary, "test_loss"));
  CHECK(own(summary, "train_loss") != teachers(summary, "train_loss"));
}

TEST_CASE("distill: a poor student is a warning, and a saved config repeats its run") {
  const DistillProject project("y", amount);
  const Finished poor =
      project.attempt("poor", {"distill.model.hidden=[]", "distill.optimizer=lion", "--quiet"});
  check_mentions(poor.err, {"warning: distill: the student's test_loss"});
  output_of(project, "trainer --config poor/config.yaml --out again");
  CHECK(project.model_bytes("again") == project.model_bytes("poor"));
}

TEST_CASE("distill: `compare` tells a student from its teacher") {
  const DistillProject project("y", amount);
  project.train("teacher", {"distill=null"});
  project.train("student", {"distill=null", "distill={}"});
  check_mentions(output_of(project, "trainer compare student teacher"),
                 {"distill.epochs=10", "teacher"});
}

TEST_CASE("distill: settings that cannot hold are refused by name") {
  const DistillProject project("y", amount);
  for (const auto& [setting, cause] : std::map<std::string, std::string>{
           {"train.time_limit=5", "cannot keep to train.time_limit"},
           {"distill.loss=absolute", "distill.loss"},
           {"sweep={halving: {}, parameters: {distill.train.epochs: [1, 2]}}", "sweep.halving"},
           {"distill.train.folds=3", "the student must share this"},
           {"distill.train.early_stopping={patience: 2}", "all of its epochs"}}) {
    const Finished refused = project.attempt("out", {setting, "--dry-run"});
    CHECK(refused.status == 2);
    check_mentions(refused.err, {cause});
  }
}

}  // namespace descent::test

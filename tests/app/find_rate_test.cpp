#include "descent/formats/json.hpp"
#include "support/project.hpp"

namespace descent::test {

TEST_CASE("find-rate suggests a rate that trains, for rules whose rates lie far apart") {
  const Project project;
  for (const std::string rule : {"sgd", "adam", "lion", "adadelta"}) {
    CAPTURE(rule);
    const Finished found = run_trainer(
        project, {"find-rate", "--config", "run.yaml", "--set", "optimizer=" + rule, "--json"});
    const Value result = parse_json(found.out);
    CHECK(project.read(result.at("plot").text()).starts_with("<svg"));
    const Value summary = project.train(
        rule, {"optimizer=" + rule, "optimizer.learning_rate=" + result.at("suggested").text(),
               "train.folds=5"});
    CHECK(summary.at("metrics").at("validation_accuracy").number() > 0.95);
  }
}

TEST_CASE("find-rate draws in the terminal, and replaces neither an input nor a run's file") {
  const Project project;
  const Arguments command{"find-rate", "--config", "run.yaml"};
  check_mentions(run_trainer(project, command + Arguments{"--out", "a.svg"}).out,
                 {"***", "0.001", "a.svg", "--set optimizer.learning_rate="});
  project.train("out");
  for (const std::string file : {"run.yaml", "out/model.safetensors"}) {
    CHECK(run_trainer(project, command + Arguments{"--out", file}).status == 2);
  }
  check_mentions(run_trainer(project, command + Arguments{"--set", "optimizer=prodigy"}).err,
                 {"by itself"});
}

}  // namespace descent::test

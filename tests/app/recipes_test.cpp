#include <cmath>

#include "descent/formats/json.hpp"
#include "descent/formats/safetensors.hpp"
#include "support/project.hpp"

namespace descent::test {

// The project has 275 training rows, and so 9 steps in an epoch.

TEST_CASE("the port of a PyTorch script ends with PyTorch's weights") {
  const Project project;
  const Finished finished = run_trainer(
      project,
      {"--config", source_file("configs/porting/pytorch.yaml"), "--out", "out", "--set",
       "model.init_from=" + source_file("tests/reference/porting-start.safetensors").string()});
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  const TensorFile ours = load_safetensors(project / "out/model.safetensors");
  const TensorFile theirs =
      load_safetensors(source_file("tests/reference/porting-end.safetensors"));
  REQUIRE(theirs.tensors.size() == 4);
  for (const auto& [name, expected] : theirs.tensors) {
    float largest = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      largest = std::max(largest, std::abs(ours.find(name)->values()[i] - expected.values()[i]));
    }
    CHECK_MESSAGE(largest < 1e-4, name);
  }
}

TEST_CASE("train.steps is the run's length, and its schedules span it") {
  const Project project("schedule: cosine");
  project.train("epochs");
  project.train("whole", {"train.steps=36"});
  project.check_same_run("whole", "epochs");

  const Value summary = project.train("part", {"train.steps=40"});
  CHECK(summary.at("steps") == 40);
  CHECK(summary.at("epochs") == 5);
  CHECK(summary.at("cut_short") == false);
  CHECK(project.curve("part", "learning_rate").back() < 1e-4);
  CHECK(run_trainer(project, {"--config", "part/config.yaml", "--out", "again"}).status == 0);
  project.check_same_run("again", "part");

  CHECK(project.train("later", {"train.steps=40", "train.epochs=2"}).at("steps") == 18);
  check_mentions(project.attempt("both", {"train={steps: 40, epochs: 2}"}).err, {"keep one"});
}

TEST_CASE("a run in steps is made longer like one in epochs") {
  for (const std::string folds : {"train.folds=0", "train.folds=2"}) {
    const Project project("schedule: {type: cosine, warmup_steps: 20%, end_factor: 0.1}");
    project.train("out", {folds, "train.steps=22"});
    check_mentions(project.attempt("out", {folds, "train.steps=22", "--resume"}).err, {"finished"});
    CHECK(project.train("out", {folds, "train.steps=31", "--resume"}).at("steps") == 31);
    project.train("once", {folds, "train.steps=31", "train.schedule_epochs=22 steps"});
    CHECK((project.model_bytes("out") == project.model_bytes("once")));
    check_mentions(project.attempt("out", {folds, "train.steps=9", "--resume"}).err,
                   {"train.steps", "31"});
  }
}

TEST_CASE("a refit of a run in steps takes as many passes over its rows") {
  const Project project("train: {steps: 22, refit: true}");
  const Value summary = project.train("out");
  CHECK(summary.at("cut_short") == false);
  CHECK(project.summary("out/refit").at("steps") == 22 * 11 / 9);
}

TEST_CASE("max_steps is the length of a run that has no other, and cannot exceed one") {
  const Project project("train: {epochs: null, max_steps: 400}");
  CHECK(project.train("out").at("steps") == 400);
  const Finished refused = project.attempt("short", {"train.epochs=4"});
  CHECK(refused.status == 2);
  check_mentions(refused.err, {"36 steps", "train.steps"});
}

TEST_CASE("a length means the same in steps, epochs and percent") {
  const Project project;
  const auto train = [&](const std::string& out, const std::string& length) {
    project.train(out, {"schedule={type: step, step_size: " + length + "}",
                        "params=[{match: '*.bias', schedule: {type: multistep, milestones: [" +
                            length + "]}}]"});
  };
  train("bare", "18");
  for (const std::string length : {"18 steps", "2 epochs", "2epochs", "50%"}) {
    train(length, length);
    project.check_same_run(length, "bare");
  }
  for (const std::string length : {"0%", "1.5 steps", "-2 epochs", "2 weeks", "epochs", "0.5"}) {
    const Finished refused =
        project.attempt("bad", {"schedule={type: step, step_size: " + length + "}"});
    CHECK_MESSAGE(refused.status == 2, length);
    check_mentions(refused.err, {"schedule.step_size"});
  }
}

TEST_CASE("the patience of reduce_on_plateau takes any length") {
  const Project project("schedule: {type: reduce_on_plateau, threshold: 1}\ntrain: {epochs: 8}");
  project.train("bare", {"schedule.patience=2"});
  CHECK(project.curve("bare", "learning_rate").back() < 0.01);
  for (const std::string length : {"18 steps", "2 epochs", "25%"}) {
    project.train(length, {"schedule.patience=" + length});
    project.check_same_run(length, "bare");
  }
}

TEST_CASE("epochs that are written as steps are refused, with both spellings") {
  const Project project("train: {epochs: 20}");
  for (const std::string schedule :
       {"step, step_size: 7", "step, step_size: 7, factor: 0.5", "multistep, milestones: [7, 15]",
        "cosine, total_steps: 7", "exponential, decay_steps: 7, decay_rate: 0.1"}) {
    const Finished refused = project.attempt("out", {"schedule={type: " + schedule + "}"});
    CHECK(refused.status == 2);
    check_mentions(refused.err, {"`7 epochs`", "`7 steps`"});
    CHECK_FALSE(std::filesystem::exists(project / "out"));
  }
  for (const std::string schedule :
       {"step, step_size: 7 steps", "step, step_size: 7, factor: 0.9", "step, step_size: 60",
        "inverse_time, decay_steps: 1", "cosine, warmup_steps: 5", "cosine_restarts, period: 10"}) {
    CHECK_MESSAGE(
        project.attempt("out", {"schedule={type: " + schedule + "}", "--dry-run"}).status == 0,
        schedule);
  }
}

TEST_CASE("L-BFGS stops once it has converged, with the model that it would have ended with") {
  const Project project(
      "optimizer: {type: lbfgs, learning_rate: 1}\nmodel: {hidden: []}\n"
      "regularizer: {type: l2, coefficient: 0.01}\ndata: {validation: 0}\n"
      "train: {epochs: 50, batch_size: all}");
  check_mentions(project.attempt("out").out, {"converged after"});
  const Value summary = project.summary("out");
  CHECK(summary.at("converged") == true);
  CHECK(summary.at("epochs").integer() < 20);
  const Value endless = project.train("endless", {"optimizer.change_tolerance=0"});
  CHECK(endless.at("epochs") == 50);
  CHECK(summary.at("metrics").at("train_loss").number() ==
        doctest::Approx(endless.at("metrics").at("train_loss").number()).epsilon(1e-4));
}

}  // namespace descent::test

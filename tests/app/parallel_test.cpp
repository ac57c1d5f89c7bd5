#include <csignal>

#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "support/project.hpp"
#include "support/reference.hpp"

namespace descent::test {
namespace {

/// Plain descent shows a wrong scale that Adam would hide. With 103 rows, the batches of 16 end in
/// one of 7, and accumulating windows of 32 do too.
const Arguments telling_cases{"sgd", "clip_global_norm_with_accumulation"};

}  // namespace

TEST_CASE(
    "any number of workers agrees with the reference, more than the last batch has rows too") {
  for (const std::string workers : {"2", "3", "7", "11"}) {
    for (const std::string& name : telling_cases + Arguments{"lamb", "sam_adam", "lbfgs_1"}) {
      check_reference_case(name, {"train.workers=" + workers});
    }
  }
}

TEST_CASE("workers repeat their bits, and drop the same units as one worker") {
  const Project project("model: {dropout: 0.3}\noptimizer: {type: sgd}");
  project.train("one");
  project.train("three", {"train.workers=3"});
  project.train("again", {"train.workers=3", "train.threads=2"});
  project.check_same_run("again", "three");
  CHECK(project.curve("three", "train_loss").back() ==
        doctest::Approx(project.curve("one", "train_loss").back()).epsilon(1e-6));
}

TEST_CASE("threads: auto gives a thread to each million of a batch's rows times weights") {
  // About 13,000 weights.
  const Project project("model: {hidden: [130, 90]}\ntrain: {epochs: 1}");
  project.train("small", {"train.batch_size=32"});
  check_mentions(project.read("small/train.log"), {"threads: 1 x 1 x 1"});
  project.train("large", {"train.batch_size=200"});
  const std::string threads = usable_cores() > 1 ? "2" : "1";
  check_mentions(project.read("large/train.log"), {"threads: 1 x 1 x " + threads});
}

#ifdef DESCENT_MPIRUN

namespace {

/// Over shared memory, or else TCP on the loopback interface.
Arguments mpirun(int ranks, const std::string& transport = "vader") {
  return split(DESCENT_MPIRUN, ' ') +
         Arguments{"--mca", "btl", "self," + transport, "-n", std::to_string(ranks)};
}

Finished run_ranks(const Project& project, int ranks, const std::string& out,
                   const Arguments& extras) {
  return Process(mpirun(ranks) + trainer_command(Project::arguments(out, extras)), project.path())
      .wait();
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

/// Starts an endless job on two ranks, and sends a signal to rank 1 once it has saved.
Finished signal_one_rank(const Project& project, int signal) {
  const Arguments note_id{"sh", "-c", R"(echo $$ > "id$OMPI_COMM_WORLD_RANK"; exec "$@")", "sh"};
  const Arguments endless = Project::arguments(
      "out", {"train.epochs=100000000", "checkpoint={every_steps: 20, keep: 1000}"});
  Process job(mpirun(2) + note_id + trainer_command(endless), project.path());
  wait_for_file(project / Project::checkpoint("out", 20));
  kill(std::stoi(project.read("id1")), signal);
  return job.wait();
}

}  // namespace

TEST_CASE("1, 2 and 3 ranks agree with the reference, with workers too") {
  check_reference_case("adam", {}, mpirun(1));
  for (const std::string& name : telling_cases) {
    check_reference_case(name, {}, mpirun(2, "tcp"));
    check_reference_case(name, {}, mpirun(3));
  }
  check_reference_case("own_regularizer_and_frozen_layer", {"train.workers=3"}, mpirun(3));
  check_reference_case("sam_adam", {"train.workers=3"}, mpirun(3));
  check_reference_case("lbfgs_1", {}, mpirun(2));
  check_reference_case("batch_norm_16_2", {"train.workers=1"}, mpirun(2));
}

TEST_CASE("under mpirun, a command that ranks cannot share answers once") {
  const Project project("train: {refit: true}");
  CHECK(run_ranks(project, 2, "out", {}).status == 0);
  for (const Arguments& words :
       {Arguments{"predict", "out", "penguins.csv"}, Arguments{"--version"}}) {
    const Finished once = Process(mpirun(2) + trainer_command(words), project.path()).wait();
    CHECK(once.status == 0);
    CHECK(once.out == run_trainer(project, words).out);
  }
  const Arguments own_output{"sh", "-c", R"(exec "$@" --out "part$OMPI_COMM_WORLD_RANK")", "sh"};
  Process(mpirun(2) + own_output + trainer_command({"predict", "out", "penguins.csv"}),
          project.path())
      .wait();
  CHECK(project.read("part1") == project.read("part0"));
}

TEST_CASE("ranks resume to the same bits, or with another number of ranks") {
  const Project project("model: {dropout: 0.2}\ncheckpoint: {every_steps: 7, keep: 100}");
  const Finished whole = run_ranks(project, 2, "whole", {"--json"});
  CHECK(occurrences(whole.out, "completed") == 1);
  project.cut_short("whole", "same", 14);
  run_ranks(project, 2, "same", {"--resume"});
  project.check_same_run("same", "whole");
  project.cut_short("whole", "more", 14);
  check_mentions(run_ranks(project, 3, "more", {"--resume"}).err,
                 {"resuming at step 14", "3 x 1 x"});
  CHECK(project.curve("more", "train_loss").back() ==
        doctest::Approx(project.curve("whole", "train_loss").back()).epsilon(1e-4));
}

TEST_CASE("errors, divergence and early stopping end all ranks, and are told once") {
  const Project project;
  const Finished misspelt = run_ranks(project, 2, "out", {"sed=1"});
  CHECK(misspelt.status == 2);
  CHECK(occurrences(misspelt.err, "did you mean") == 1);
  const Finished diverged =
      run_ranks(project, 2, "out", {"optimizer={type: sgd, learning_rate: 1e30}"});
  CHECK(diverged.status == 3);
  CHECK(occurrences(diverged.err, "diverged at") == 1);
  check_mentions(run_ranks(project, 2, "out", {}).err, {"already holds a run"});
  CHECK(run_ranks(
            project, 2, "early",
            {"train={epochs: 1000, early_stopping: {metric: validation_accuracy, patience: 2}}"})
            .status == 0);

  const Arguments own_seed{"sh", "-c", R"(exec "$@" --set "seed=$OMPI_COMM_WORLD_RANK")", "sh"};
  const Finished differing =
      Process(mpirun(2) + own_seed + trainer_command(Project::arguments("other")), project.path())
          .wait();
  CHECK(differing.status == 2);
  check_mentions(differing.err, {"seed is 0 on rank 0 and 1 on rank 1"});
  CHECK_FALSE(std::filesystem::exists(project / "other"));
}

TEST_CASE("ranks share a sweep's trials, and they stay the same") {
  const Project project(
      "sweep: {method: tpe, trials: 14, halving: {min_epochs: 1}, parameters: {model.dropout: "
      "{uniform: [0, 0.9]}}}");
  REQUIRE(run_trainer(project, Arguments{"sweep"} + Project::arguments("alone")).status == 0);
  const Arguments shared =
      mpirun(3) + trainer_command(Arguments{"sweep"} + Project::arguments("shared"));
  CHECK(Process(shared, project.path()).wait().status == 0);
  CHECK(project.read("shared/trials.csv") == project.read("alone/trials.csv"));
}

TEST_CASE("ranks share each fold in turn, pass over finished ones, and end when one diverges") {
  const Project project("schedule: {type: cosine}\ntrain: {folds: 3}");
  project.train("alone");
  CHECK(run_ranks(project, 2, "whole", {}).status == 0);
  CHECK(project.curve("whole", "validation_loss").back() ==
        doctest::Approx(project.curve("alone", "validation_loss").back()).epsilon(1e-4));
  std::filesystem::copy(project / "whole", project / "cut",
                        std::filesystem::copy_options::recursive);
  std::filesystem::remove(project / "cut/summary.json");
  std::filesystem::remove_all(project / "cut/folds/2");
  CHECK(run_ranks(project, 2, "cut", {"--resume"}).status == 0);
  project.check_same_run("cut", "whole");
  CHECK(run_ranks(project, 2, "cut", {"--resume"}).status == 0);
  CHECK(run_ranks(project, 2, "cut", {"--resume", "train.epochs=5"}).status == 0);
  CHECK(run_ranks(project, 2, "bad", {"optimizer={type: sgd, learning_rate: 1e30}"}).status == 3);
}

TEST_CASE("a signal to one rank saves and ends the job") {
  const Project project;
  CHECK(signal_one_rank(project, SIGTERM).status == 128 + SIGTERM);
  CHECK(project.summary("out").at("status") == "interrupted");
}

TEST_CASE("killing one rank ends the job, which then resumes") {
  const Project project;
  CHECK(signal_one_rank(project, SIGKILL).status != 0);
  const std::string epochs =
      "train.epochs=" + std::to_string(project.curve("out", "epoch").size() + 2);
  check_mentions(run_ranks(project, 2, "out", {"--resume", epochs}).err, {"resuming at step"});
  run_ranks(project, 2, "whole", {epochs});
  project.check_same_run("out", "whole");
}

#else

TEST_CASE("a build without MPI refuses to be several ranks") {
  const Project project;
  const Finished finished = run_shell(project, "OMPI_COMM_WORLD_SIZE=2 trainer --config run.yaml");
  CHECK(finished.status == 2);
  check_mentions(finished.err, {"without MPI"});
}

#endif

}  // namespace descent::test

#include <chrono>
#include <csignal>
#include <thread>

#include "descent/core/random.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/optim/rule.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

namespace fs = std::filesystem;

const std::string eventful =
    "model: {dropout: 0.2}\n"
    "schedule: {type: cosine, warmup_steps: 4}\n"
    "checkpoint: {every_steps: 7, keep: 100}\n";

}  // namespace

TEST_CASE("resuming mid-epoch gives the uninterrupted run's bits, for every optimizer") {
  const Project project(eventful);
  for (const std::string& type : Rule::registry().names()) {
    CAPTURE(type);
    project.train(type, {"optimizer.type=" + type});
    project.cut_short(type, "cut" + type, 21);
    const Finished resumed = project.attempt("cut" + type, {"optimizer.type=" + type, "--resume"});
    check_mentions(resumed.err, {"resuming at step 21", "epoch 3/4"});
    CHECK_FALSE(contains(resumed.err, "epoch 2/4"));
    project.check_same_run("cut" + type, type);
  }
}

TEST_CASE("sam and batch normalization resume to the same bits, with a last batch of one row") {
  const Project project(eventful + "sam: {}\n");
  const std::int64_t rows = project.train("plain").at("rows").at("train").integer();
  for (const Arguments& own : {Arguments{"train.batch_size=" + std::to_string(rows - 1)},
                               Arguments{"train.workers=2", "averaging.decay=0.5"}}) {
    const Arguments settings = own + Arguments{"model.batch_norm=true", "train.epochs=8"};
    const std::string out = "run" + std::to_string(own.size());
    project.train(out, settings);
    project.cut_short(out, out + "cut", 7);
    project.train(out + "cut", settings + Arguments{"--resume"});
    project.check_same_run(out + "cut", out);
  }
}

TEST_CASE("patience, the best epoch, a plateau, lookahead and the average all survive a resume") {
  const Project project(
      "data: {target: bill_depth_mm}\noptimizer: {learning_rate: 0.3}\n"
      "schedule: {type: reduce_on_plateau, patience: 1, factor: 0.9}\nlookahead: {period: 4}\n"
      "averaging: {decay: 0.5}\ncheckpoint: {every_steps: 5, keep: 1000}\n"
      "train: {epochs: 100, early_stopping: {patience: 4}}");
  const Value whole = project.train("whole");
  REQUIRE(whole.at("stopped_early") == true);
  REQUIRE(project.curve("whole", "learning_rate").back() < 0.3);
  project.cut_short("whole", "cut", (whole.at("steps").integer() - 11) / 5 * 5);
  const Value resumed = project.train("cut", {"--resume"});
  CHECK(resumed.at("best_epoch") == whole.at("best_epoch"));
  project.check_same_run("cut", "whole");
}

TEST_CASE("50 kills at random moments end in the uninterrupted run's bits and curve") {
  const Project project("model: {dropout: 0.2}\ntrain: {epochs: 12}\ncheckpoint: {every_steps: 2}");
  const auto start = std::chrono::steady_clock::now();
  project.train("whole");
  const auto duration = std::chrono::steady_clock::now() - start;

  Random moments(0, "kills");
  int kills = 0;
  for (int round = 0; kills < 50; ++round) {
    const std::string out = "killed" + std::to_string(round);
    for (int status = -SIGKILL; status != 0 && kills < 50; kills += status == 0 ? 0 : 1) {
      Process process(trainer_command(Project::arguments(out, {"--resume"})), project.path());
      std::this_thread::sleep_for(duration * moments.uniform() / 2);
      process.signal(SIGKILL);
      const Finished finished = process.wait();
      status = finished.status;
      REQUIRE_MESSAGE((status == 0 || status == -SIGKILL), finished.err);
      CHECK_FALSE(contains(finished.err, "damaged"));
    }
    project.train(out, {"--resume"});
    project.check_same_run(out, "whole");
  }
}

TEST_CASE("a signal saves, and the run goes on from there; one that comes twice counts once") {
  for (const auto& [signal, next] :
       {std::pair(SIGINT, SIGINT), {SIGTERM, SIGTERM}, {SIGINT, SIGTERM}}) {
    const Project project;
    Process process(trainer_command(Project::arguments("out", {"train.epochs=100000000"})),
                    project.path());
    wait_for_file(project / "out/metrics.csv");
    const Finished second = project.attempt("out", {"--resume"});
    CHECK(second.status == 2);
    check_mentions(second.err, {"another run"});
    process.signal(signal);
    process.signal(next);
    // Two threads may take two signals in either order.
    const int status = process.wait().status;
    const auto status_for = [](int number) { return number == SIGINT ? -SIGINT : 128 + number; };
    CHECK((status == status_for(signal) || status == status_for(next)));
    const Value summary = project.summary("out");
    CHECK(summary.at("status") == "interrupted");

    const std::string epochs = "train.epochs=" + std::to_string(summary.at("epochs").integer() + 2);
    check_mentions(project.attempt("out", {"--resume", epochs}).err,
                   {"resuming at step " + summary.at("steps").text()});
    project.train("whole", {epochs});
    project.check_same_run("out", "whole");
  }
}

TEST_CASE("a damaged checkpoint is passed over with a warning") {
  const Project project(eventful);
  project.train("whole");
  project.cut_short("whole", "cut", 21);
  std::string flipped = project.read(Project::checkpoint("cut", 21));
  flipped[flipped.size() - 9] ^= 1;
  project.write(Project::checkpoint("cut", 21), flipped);
  fs::resize_file(project / Project::checkpoint("cut", 14), 100);
  const Finished resumed =
      project.attempt("cut", {"--resume", "checkpoint={every_steps: 5, keep: 1}"});
  check_mentions(resumed.err,
                 {"damaged", "21.safetensors", "14.safetensors", "resuming at step 7"});
  project.check_same_run("cut", "whole");
  CHECK(std::distance(fs::directory_iterator(project / "cut/checkpoints"), {}) == 1);
}

TEST_CASE("resume leaves a finished run alone, and refuses other settings or data") {
  const Project project;
  const Value summary = project.train("out", {"--resume"});
  const auto written = fs::last_write_time(project / "out/model.safetensors");
  CHECK(parse_json(project.attempt("out", {"--resume", "--json", "train.threads=3"}).out) ==
        summary);

  const Finished changed =
      project.attempt("out", {"--resume", "optimizer.learning_rate=0.5", "seed=3"});
  CHECK(changed.status == 2);
  check_mentions(changed.err,
                 {"optimizer.learning_rate: was 0.01, is now 0.5", "seed: was 0, is now 3"});
  std::string table = project.read("penguins.csv");
  project.write("penguins.csv", table.replace(table.find("39.1"), 4, "39.2"));
  const Finished other_data = project.attempt("out", {"--resume"});
  CHECK(other_data.status == 2);
  check_mentions(other_data.err, {"data has changed"});
  CHECK(fs::last_write_time(project / "out/model.safetensors") == written);
}

TEST_CASE("a run goes on after its project has moved, unless a file or a path changed as well") {
  const Project project(eventful + "data: {test: few.csv}");
  output_of(project, "head -4 penguins.csv | sed s/Torgersen/Dream/ > few.csv");
  project.train("first");
  project.train("whole", {"model.init_from=first"});
  project.cut_short("whole", "cut", 21);
  output_of(project, "cp -r first second; mkdir moved; mv *.* first whole cut moved");
  const auto resume = [&](const std::string& start) {
    return run_trainer(project, {"--config", "moved/run.yaml", "--out", "moved/cut", "--resume",
                                 "--set", "model.init_from=" + start});
  };
  check_mentions(resume("second").err, {"settings differ", "model.init_from"});
  const std::string table = project.read("moved/penguins.csv");
  project.write("moved/penguins.csv", std::string(table).replace(table.find("39.1"), 4, "39.2"));
  check_mentions(resume("moved/first").err, {"data has changed"});
  project.write("moved/penguins.csv", table);
  check_mentions(resume("moved/first").err, {"resuming at step 21"});
  project.check_same_run("moved/cut", "moved/whole");
}

TEST_CASE("a run resumes in a folder whose name is not UTF-8") {
  const Project project;
  output_of(project,
            "mkdir caf$'\\351'; mv *.* caf*; cd caf*; trainer --config run.yaml --out out; "
            "trainer --config run.yaml --out out --resume --set train.epochs=5; mv out ..");
  CHECK(project.summary("out").at("epochs") == 5);
}

TEST_CASE("a checkpoint stands in for first weights that are gone, and nothing else does") {
  const Project project(eventful);
  project.train("first");
  const Arguments tuning{"model.init_from=first", "--resume"};
  project.train("whole", tuning);
  project.cut_short("whole", "cut", 21);
  project.cut_short("whole", "bare", 21);
  fs::remove_all(project / "bare/checkpoints");
  fs::remove(project / "first/model.safetensors");

  project.train("cut", tuning);
  project.check_same_run("cut", "whole");
  for (const char* out : {"bare", "new"}) {
    const Finished refused = project.attempt(out, tuning);
    CHECK(refused.status == 2);
    check_mentions(refused.err, {"init_from", "/first", "model.safetensors"});
  }
  CHECK_FALSE(fs::exists(project / "new"));
  check_mentions(run_trainer(project, {"inspect", "first"}).err, {"holds no model.safetensors"});

  project.train("first", {"--overwrite", "model.hidden=[3]"});
  project.cut_short("whole", "later", 28);
  project.train("later", tuning);
  project.check_same_run("later", "whole");
  check_mentions(project.attempt("bare", tuning).err, {"no checkpoint", "has the shape"});
}

TEST_CASE("more epochs keep the schedule's first length, and the saved config says so") {
  const Project project("schedule: {type: linear, end_factor: 0.5}");
  project.train("out");
  CHECK(project.train("out", {"--resume", "train.epochs=5"}).at("epochs") == 5);
  project.train("out", {"--resume", "train.epochs=6"});
  const std::vector<double> rates = project.curve("out", "learning_rate");
  CHECK(rates.at(5) == rates.at(3));
  REQUIRE(run_trainer(project, {"--config", "out/config.yaml", "--out", "again"}).status == 0);
  project.check_same_run("again", "out");
}

TEST_CASE("a run is never written over unasked, and --overwrite removes only what a run wrote") {
  const Project project(eventful);
  project.train("out");
  project.write("out/notes.txt", "mine");
  project.write("out/checkpoints/mine.safetensors", "mine");
  const Finished refused = project.attempt("out");
  CHECK(refused.status == 2);
  check_mentions(refused.err, {"--resume", "--overwrite"});
  CHECK(project.attempt("out", {"--overwrite", "optimizer.learning_rate=-1"}).status == 2);
  CHECK(project.attempt("out", {"--overwrite", "model.init_from=out/model.safetensors"}).status ==
        2);
  CHECK(fs::exists(project / "out/model.safetensors"));

  project.train("out", {"--overwrite", "train.epochs=1"});
  CHECK_FALSE(fs::exists(project / Project::checkpoint("out", 21)));
  CHECK(project.read("out/notes.txt") + project.read("out/checkpoints/mine.safetensors") ==
        "minemine");
  project.write("other/metrics.csv", "mine");
  CHECK(project.attempt("other", {"--resume"}).status == 2);
  project.write("own/config.yaml", "# mine");
  CHECK(project.attempt("own", {"--overwrite"}).status == 2);
  CHECK(project.read("own/config.yaml") == "# mine");
}

TEST_CASE("divergence exits 3, says where and what to do, and keeps the last good checkpoint") {
  const Project project(
      "data: {target: body_mass_g}\noptimizer: {type: sgd, learning_rate: 3}\n"
      "checkpoint: {every_steps: 1, keep: 1}");
  const Finished finished = project.attempt("out");
  CHECK(finished.status == 3);
  const Value summary = project.summary("out");
  CHECK(summary.at("status") == "diverged");
  check_mentions(finished.err, {"at step " + summary.at("steps").text(), ".weight' is not finite",
                                "learning_rate"});
  CHECK(run_trainer(project, {"inspect", Project::checkpoint("out", summary.at("steps").integer())})
            .status == 0);
}

TEST_CASE("a model whose outputs are NaN is never the best") {
  const Project project(
      "optimizer: {type: sgd, learning_rate: 1e30}\ntrain: {epochs: 1, batch_size: 1000}");
  for (const char* setting :
       {"train.early_stopping.metric=validation_accuracy", "data.validation=0"}) {
    CHECK(project.attempt("out", {setting, "--overwrite"}).status == 3);
    CHECK_FALSE(fs::exists(project / "out/model.safetensors"));
  }
}

TEST_CASE("moments that overflow are divergence too") {
  const Project project("optimizer: {learning_rate: 1e10}\nmodel: {hidden: [32, 32]}");
  const Finished finished = project.attempt("out");
  CHECK(finished.status == 3);
  check_mentions(finished.err, {"/v' is not finite"});
}

TEST_CASE("a save that fails exits 1 and loses nothing") {
  const Project project(eventful + "optimizer: {amsgrad: true}");
  project.train("whole", {"model.hidden=[256]"});
  project.cut_short("whole", "cut", 14);
  const Finished full = run_shell(
      project,
      "ulimit -f 40; trainer --config run.yaml --out cut --resume --set model.hidden=[256]");
  CHECK(full.status == 1);
  check_mentions(full.err, {"21.safetensors"});
  CHECK(std::distance(fs::directory_iterator(project / "cut/checkpoints"), {}) == 2);
  project.train("cut", {"--resume", "model.hidden=[256]"});
  project.check_same_run("cut", "whole");
}

TEST_CASE("a closed log pipe does not end a run") {
  const Project project;
  run_shell(
      project,
      "trainer --config run.yaml --out out --set train.epochs=40 2>&1 >/dev/null | head -n 4");
  CHECK(project.summary("out").at("epochs") == 40);
}

TEST_CASE("fine-tuning skips a head of another shape, and says what it loaded") {
  const Project project("data: {ignore: [year]}");
  project.train("first");
  const Finished tuned = project.attempt(
      "tuned", {"data={target: year, task: regression, ignore: [species]}",
                "model={init_from: first/model.safetensors, init_skip: ['output.*']}"});
  CHECK_MESSAGE(tuned.status == 0, tuned.err);
  check_mentions(tuned.err, {"loaded 2 of the 4", "dense1.weight", "afresh: output.weight"});
}

TEST_CASE("bf16: it learns as float32 does, and neither threads nor a resume change its bits") {
  const Project project(
      "model: {hidden: [256, 256]}\ntrain: {precision: bf16, epochs: 4, batch_size: "
      "128}\noptimizer: {learning_rate: 0.001}");
  const Value whole = project.train("whole", {"train.threads=1"});
  project.train("parts", {"train.threads=2", "train.epochs=2"});
  project.train("parts", {"train.threads=2", "--resume"});
  project.check_same_run("parts", "whole");
  const Value exact = project.train("exact", {"train.precision=float32"});
  CHECK(whole.at("metrics").at("train_loss").number() ==
        doctest::Approx(exact.at("metrics").at("train_loss").number()).epsilon(0.01));
  CHECK((project.curve("whole", "train_loss") != project.curve("exact", "train_loss")) ==
        kernels::has_fast_bf16());
}

}  // namespace descent::test

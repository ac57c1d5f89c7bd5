// No command harms a file, or tells more than it should.

#include <algorithm>

#include "support/project.hpp"

namespace descent::test {

TEST_CASE("no output replaces an input, a run's file or its data, under any name") {
  const Project project("train: {folds: 2}");
  project.train("out");
  output_of(project, "cp penguins.csv new.csv; ln -s penguins.csv link.csv; ln new.csv hard.csv");
  project.write("again.yaml", "data: {train: out/out_of*.csv, target: target}");
  const std::string listing = "cat *.csv out/*.* out/folds/*/*.* | cksum";
  const std::string before = output_of(project, listing);
  for (const char* command :
       {"predict out - --out new.csv < new.csv", "predict out new.csv --out hard.csv",
        "predict out new.csv >> new.csv", "predict out new.csv --out /dev/stdout >> new.csv",
        "predict out new.csv --out link.csv",
        "predict out/model.safetensors new.csv --out out/out_of_fold.csv",
        "export out --onnx penguins.csv", "predict out/folds/1 new.csv --out out/model.safetensors",
        "export out --onnx out/folds/1/model.safetensors", "report out --out link.csv",
        "--config again.yaml --out out --overwrite"}) {
    CAPTURE(command);
    const Finished refused = run_shell(project, std::string("trainer ") + command);
    CHECK(refused.status == 2);
    check_mentions(refused.err, {"would be replaced"});
    CHECK(output_of(project, listing) == before);
  }
}

TEST_CASE("a sweep does not overwrite the model that it starts from") {
  const Project project("sweep: {parameters: {seed: [1, 2]}}");
  output_of(project, "trainer sweep --config run.yaml --out s");
  const Finished refused = run_shell(
      project,
      "trainer sweep --config run.yaml --out s --overwrite --set model.init_from=s/trials/0001");
  CHECK(refused.status == 2);
  CHECK_FALSE(project.model_bytes("s/trials/0001").empty());
}

TEST_CASE("an open descriptor is appended to, and a closed one takes no file's place") {
  const Project project;
  project.train("out");
  output_of(project,
            "echo earlier > log; trainer predict out penguins.csv --out /dev/stdout >> log; echo "
            "later >> log");
  CHECK(project.read("log") ==
        "earlier\n" + output_of(project, "trainer predict out penguins.csv") + "later\n");
  output_of(project, "sed s/Dream/Unseen/ penguins.csv | trainer predict out - --out p.csv 2>&-");
  CHECK(std::ranges::count(project.read("p.csv"), '\n') == 345);
  CHECK(run_shell(project, "trainer predict out penguins.csv >&-").status == 1);
}

TEST_CASE("a cache is its owner's alone") {
  const Project project("data: {cache: cache}");
  project.train("out");
  CHECK(output_of(project, "stat -c %a cache/*") == "600\n");
}

TEST_CASE("no page shows an absolute path") {
  const Project project(
      "sweep: {parameters: {model.init_from: [a, b/model.safetensors]}}\ndata: {cache: cache}");
  project.train("a", {"sweep=null"});
  project.train("b", {"sweep=null", "model.init_from=a"});
  output_of(project,
            "trainer sweep --config run.yaml --out s; trainer report $PWD/a $PWD/b $PWD/a");
  for (const char* page : {"b/report.html", "s/report.html", "comparison.html"}) {
    CHECK_FALSE(contains(project.read(page), project.path().string()));
  }
  check_mentions(project.read("b/report.html"), {"penguins.csv"});
}

TEST_CASE("Ctrl-C ends a shell's loop, after the run has saved") {
  const Project project("train: {epochs: 100000000}");
  project.write("loop", "for out in a b; do \"$@\" --config run.yaml --out $out; done");
  Process shell(
      Arguments{"setsid", "bash", "-c", "echo $$ > group; . ./loop", "bash"} + trainer_command({}),
      project.path());
  wait_for_file(project / "a/metrics.csv");
  output_of(project, "kill -INT -- -$(cat group)");
  CHECK(shell.wait().status == -2);
  CHECK(project.summary("a").at("status") == "interrupted");
  CHECK_FALSE(std::filesystem::exists(project / "b"));
  CHECK_FALSE(std::filesystem::exists(project / "a/.lock"));
}

TEST_CASE("a process inside a Slurm step is no rank") {
  const Project project;
  output_of(project, "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 trainer --config run.yaml --out a");
  CHECK(project.summary("a").at("status") == "completed");
}

}  // namespace descent::test

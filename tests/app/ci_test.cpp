#include "descent/core/text.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "support/project.hpp"

namespace descent::test {

TEST_CASE("every example whose data is at hand passes a smoke run, which leaves nothing behind") {
  for (const auto& example :
       std::filesystem::recursive_directory_iterator(source_file("configs"))) {
    const bool needs_fashion = example.path().stem() == "fashion-mnist";
    if (example.path().extension() != ".yaml" ||
        (needs_fashion && !std::filesystem::exists("/usr/share/datasets/fashion-mnist"))) {
      continue;
    }
    const Scratch folder;
    const Finished finished =
        run_shell(folder, "TMPDIR=$PWD trainer --smoke --config '" + example.path().string() + "'");
    CHECK_MESSAGE(finished.status == 0, finished.err);
    check_mentions(finished.out, {"passed"});
    CHECK(std::filesystem::is_empty(folder.path()));
  }
}

TEST_CASE("a smoke run reads a bounded sample, and as much more as a sorted file needs") {
  const Project project("data: {train: long.csv, target: y}\ntrain: {epochs: 100000}");
  const auto table_with = [](int first_b, const std::string& last_line) {
    std::string table = "x,y\n";
    for (int row = 0; row < 5000; ++row) {
      table += std::to_string(row % 97) + (row < first_b ? ",a\n" : ",b\n");
    }
    return table + last_line;
  };
  project.write("long.csv", table_with(500, "not a number,c\n"));
  const Finished bounded = project.attempt("out", {"--smoke", "--json"});
  REQUIRE_MESSAGE(bounded.status == 0, bounded.err);
  CHECK(parse_json(bounded.out).at("steps") == 4);
  project.write("long.csv", table_with(4000, ""));
  CHECK(project.attempt("out", {"--smoke"}).status == 0);
  CHECK_FALSE(std::filesystem::exists(project / "out"));
}

TEST_CASE("a smoke run validates expect without enforcing it, and fails on divergence") {
  const Project project;
  CHECK(project.attempt("out", {"--smoke", "expect.validation_accuracy.min=1"}).status == 0);
  CHECK(project.attempt("out", {"--smoke", "expect.validation_rmse.max=2"}).status == 2);
  CHECK(project.attempt("out", {"--smoke", "expect.test_accuracy.min=0.5"}).status == 2);
  CHECK(project.attempt("out", {"--smoke", "optimizer={type: sgd, learning_rate: 1e30}"}).status ==
        3);
}

TEST_CASE("a smoke run looks inside a sweep's ranges") {
  const Project project("sweep: {method: tpe, parameters: {train.batch_size: {uniform: [8, 64]}}}");
  const Finished finished = run_trainer(project, {"--config", "run.yaml", "--smoke"});
  CHECK(finished.status == 2);
  check_mentions(finished.err, {"train.batch_size", "whole number"});
}

TEST_CASE("a missed threshold is exit status 4, with what was expected and what came") {
  const Project project("expect: {validation_accuracy: {min: 0.9}, validation_loss: {max: 1e-9}}");
  const Finished missed = project.attempt("out", {"--json"});
  CHECK(missed.status == 4);
  const Value loss = parse_json(missed.out).at("metrics").at("validation_loss");
  check_mentions(missed.err, {"validation_loss to be at most 1e-09, got " + loss.text()});
  CHECK_FALSE(contains(missed.err, "at least"));
  CHECK(project.attempt("out", {"--resume"}).status == 4);
  CHECK(project.attempt("out", {"--resume", "expect.validation_loss.max=1"}).status == 0);
}

TEST_CASE("the manual's shell loop runs") {
  const std::string page = read_file(source_file("docs/reference/scripting.md"));
  const std::size_t start = page.find("for rate in");
  const Project project;
  const Finished finished =
      run_shell(project, "set -e\n" + page.substr(start, page.find("```", start) - start));
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  CHECK(finished.err.empty());
  const Value summary = parse_json(project.read("rate-0.01.json"));
  CHECK(summary == project.summary("runs/rate-0.01"));
  CHECK(summary.at("metrics") != parse_json(project.read("rate-0.001.json")).at("metrics"));
}

}  // namespace descent::test

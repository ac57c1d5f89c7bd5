#include <fmt/format.h>

#include <algorithm>

#include "support/tables.hpp"

// How well a limit is kept is measured by the benchmarks. These tests hold whatever the machine's
// speed.
namespace descent::test {
namespace {

std::string note_line(Random& random) {
  std::string note;
  for (int word = 0; word < 12; ++word) {
    note += fmt::format("w{} ", random.below(300));
  }
  return fmt::format("{},{:.4f},{:.4f}", note, random.uniform(), random.uniform());
}

}  // namespace

TEST_CASE("time_limit: a cheap member comes first, and an undertrained model gets a warning") {
  const Project project(
      "ensemble: {members: [{model: {hidden: [256, 256]}}, {}]}\ntrain: {folds: 2, time_limit: "
      "0.0001}");
  const Finished finished = project.attempt("out", {"--quiet"});
  check_mentions(finished.err, {"undertrained", "member 2"});
  const Value summary = project.summary("out");
  REQUIRE(summary.at("members").items().size() == 1);
  CHECK(summary.at("members").items().front().at("member") == 2);
  CHECK(project.curve("out", "train_loss").size() == 1);
  output_of(project, "trainer --config out/config.yaml --out again");
  CHECK((project.model_bytes("again") == project.model_bytes("out")));

  CHECK_FALSE(
      contains(project.attempt("out", {"--resume", "train.time_limit=1e6"}).err, "undertrained"));
  project.train("whole", {"train.time_limit=null"});
  project.check_same_run("out", "whole");
}

TEST_CASE("time_limit: the samples that it asks for are saved, and kept on resuming") {
  const Project project(
      "data: {train: rows.csv, target: y, columns: {note: text}}\ntrain: {folds: 2, epochs: 1}");
  project.write("rows.csv", table_of("note,x,y", 4000, 0, note_line));
  CHECK(project.train("out", {"train.time_limit=0.0001"}).at("rows").at("validation") == 400);
  check_mentions(project.read("out/config.yaml"),
                 {"max_text_bytes: 100000", "max_validation_rows: 400"});
  output_of(project, "trainer --config out/config.yaml --out again");
  CHECK((project.model_bytes("again") == project.model_bytes("out")));
  project.train("out", {"--resume"});
  project.train("whole", {"data.max_text_bytes=100000", "data.max_validation_rows=400"});
  project.check_same_run("out", "whole");
  CHECK(project.train("ample", {"train.time_limit=1e6"}).at("rows").at("validation") == 4000);
}

TEST_CASE("time_limit: the saved config repeats a refit that was cut short") {
  const Project project("train: {refit: true, epochs: 1000000, time_limit: 0.5}");
  CHECK(project.train("out").at("cut_short") == true);
  output_of(project, "trainer --config out/config.yaml --out again");
  CHECK((project.model_bytes("again") == project.model_bytes("out")));
}

}  // namespace descent::test

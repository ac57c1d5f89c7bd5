#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/predictor.hpp"
#include "support/project.hpp"

// Tables as people have them, through the command.
namespace descent::test {
namespace {

const std::string on_a_table = "data: {train: rows.csv, target: y}\ntrain: {epochs: 40}\n";

std::string random_table(const std::string& header, int rows,
                         const std::function<std::string(int, double, double)>& line) {
  Random random(0, "table");
  std::string csv = header + '\n';
  for (int row = 0; row < rows; ++row) {
    const double a = std::round(1000 * random.uniform()) / 1000;
    csv += line(row, a, std::round(1000 * random.uniform()) / 1000) + '\n';
  }
  return csv;
}

/// The target is a + b, but -2, 3 and 5 plus b for the odd cells of `a`.
std::string table_with_odd_cells() {
  return random_table("a,b,y", 800, [](int row, double a, double b) {
    switch (row % 10) {
      case 0:
        return fmt::format("<LOD,{},{}", b, b - 2);
      case 1:
        return fmt::format("{} - {},{},{}", row % 7, 10 + row % 13, b, b + 3);
      case 2:
        return fmt::format("-999,{},{}", b, b + 5);
      default:
        return fmt::format("{},{},{}", row == 5 ? "ask Ann Lee" : format_number(a), b, a + b);
    }
  });
}

Finished predict_on(const Project& project, const std::string& csv, const Arguments& more = {}) {
  project.write("new.csv", csv);
  return run_trainer(project, Arguments{"predict", "out", "new.csv", "--out", "said.csv"} + more);
}

}  // namespace

TEST_CASE("a new form is a missing cell in a column of many forms, and an error among few") {
  const Project project("data: {train: rows.csv, target: y}");
  project.write("new.csv", "height,x\n1550 meter,0.5\n,0.5\n");
  for (const int forms : {2, 12}) {
    std::string table = "height,x,y\n";
    for (int row = 0; row < 300; ++row) {
      const std::string odd = fmt::format("about {}{}", row, std::string(1 + row % forms, 'q'));
      table += fmt::format("{},0.{},{}.5\n", row < 36 ? odd : fmt::format("{}.5 m", row), row % 7,
                           row % 11);
    }
    project.write("rows.csv", table);
    project.train("out", {"--overwrite"});
    const Finished finished = run_trainer(
        project, {"predict", "out", "new.csv", "--out", "answers.csv", "--allow-drift"});
    CHECK(finished.status == (forms == 2 ? 2 : 0));
    check_mentions(finished.err, {"1550 meter"});
    project.write("longer.csv", "height,x\nabout 5qq?,0.5\n");
    CHECK(run_trainer(project, {"predict", "out", "longer.csv"}).status == 0);
  }
  const std::vector<double> answers = project.numbers("answers.csv", "prediction");
  CHECK(answers.at(0) == answers.at(1));
}

TEST_CASE("odd cells: each form tells the model something, and a new one is refused") {
  const Project project(on_a_table);
  project.write("rows.csv", table_with_odd_cells());
  project.train("out", {"data.cache=cache"});
  check_mentions(project.read("out/train.log"),
                 {"161 of its 800 cells", "80 like '#-#'", "rows.csv:2", "-999 recurs"});
  REQUIRE(predict_on(project, "a,b\n<lod,0.5\n40 - 55.5,0.5\n-999.0,0.5\n0.5,0.5\n").status == 0);
  const std::vector<double> said = project.numbers("said.csv", "prediction");
  for (std::size_t row = 0; const double expected : {-1.5, 3.5, 5.5, 1.0}) {
    CHECK(std::abs(said.at(row++) - expected) < 0.2);
  }

  const Finished unseen = predict_on(project, "a,b\n0.5,0.5\nheavy,0.5\n");
  CHECK(unseen.status == 2);
  check_mentions(unseen.err, {"new.csv:3", "'heavy' is not a number"});
  REQUIRE(predict_on(project, "a,b\n<LOD,0.5\nheavy,0.5\n",
                     {"--set", "data.columns.a={type: numeric, invalid: missing}"})
              .status == 0);
  CHECK(project.numbers("said.csv", "prediction").front() == said.front());
  check_mentions(predict_on(project, "a,b\n1,high\n1,0.5\n",
                            {"--set", "data.columns.b={type: numeric, invalid: missing}"})
                     .err,
                 {"1 of 2 cells cannot be read", "'high'"});

  CHECK(predict_on(project, project.read("rows.csv")).status == 0);
  CHECK_FALSE(contains(lowercase(project.model_bytes("out")), "ann lee"));
  project.train("cached", {"data.cache=cache"});
  project.check_same_run("cached", "out");
  project.train("further", {"model.init_from=out", "train.epochs=1"});
}

TEST_CASE("init: no cell stops it, and its config runs") {
  const Project project;
  project.write("rows.csv", random_table("a,b,day,share,y", 200, [](int row, double a, double b) {
                  return fmt::format(
                      "{},{},0{}/0{}/2024,{}{},{}", row == 3 ? "heavy" : format_number(a),
                      row == 9 ? "inf" : format_number(b), 1 + row % 9, 1 + row % 7, row % 80,
                      row == 77 ? "" : "%", row == 50 ? "tbd" : format_number(a + b));
                }));
  for (const char* command :
       {"trainer init rows.csv --target y", "cat rows.csv | trainer init - --target y"}) {
    const std::string config = output_of(project, command);
    check_mentions(config, {"'heavy'", "'inf'", "data.date_order", "percent sign", "'tbd'"});
    CHECK_FALSE(contains(config, "/proc/"));
    project.write("init.yaml", config);
    output_of(project, "trainer --config init.yaml --smoke < rows.csv");
  }
}

TEST_CASE("a leaking input is named by init, the log and the report") {
  const Project project(on_a_table);
  project.write("rows.csv", random_table("a,final,y", 300, [](int, double a, double b) {
                  return fmt::format("{},{},{}", a, 2 * b, b);
                }));
  CHECK(project.train("out", {"train.epochs=1"}).at("leaking_inputs") == Value::list({"final"}));
  for (const std::string& text : {project.read("out/train.log"), project.read("out/report.html"),
                                  output_of(project, "trainer init rows.csv --target y")}) {
    check_mentions(text, {"alone gives the target away"});
  }
}

TEST_CASE("one wild target is named, however long the table is") {
  const Project project(on_a_table);
  project.write("rows.csv", random_table("a,b,y", 30'000, [](int row, double a, double b) {
                  return fmt::format("{},{},{}", a, b, row == 7 ? 1234567 : a + b);
                }));
  check_mentions(project.attempt("out", {"--dry-run"}).err, {"'y': 1234567 lies far outside"});
}

TEST_CASE("a row with some of its targets trains on those, and is scored on those") {
  const Project project("data: {train: rows.csv, target: [y, z]}\ntrain: {epochs: 40}\n");
  project.write("rows.csv", random_table("a,b,y,z", 600, [](int row, double a, double b) {
                  return fmt::format("{},{},{},{}", a, b, row % 3 == 0 ? "" : format_number(a + 1),
                                     row % 3 == 1 ? "-" : format_number(9 * b + 1));
                }));
  for (const char* setting :
       {"loss=huber", "loss=poisson", "data.target_transform=log", "preset=tabular"}) {
    const Value summary = project.train("out", {setting, "--overwrite"});
    CHECK(summary.at("metrics").at("validation_r2").number() > 0.95);
  }
  REQUIRE(predict_on(project, project.read("rows.csv"), {"--interval", "0.9"}).status == 0);
  CHECK(project.numbers("said.csv", "upper_z").front() -
            project.numbers("said.csv", "lower_z").front() <
        2);
  double rmse = 0;
  for (const std::string target : {"y", "z"}) {
    const std::vector<std::string> truths = project.cells("rows.csv", target);
    const std::vector<double> said = project.numbers("said.csv", "prediction_" + target);
    double squares = 0;
    for (std::size_t row = 0; row < truths.size(); ++row) {
      squares += truths[row].empty() || truths[row] == "-"
                     ? 0
                     : std::pow(said[row] - std::stod(truths[row]), 2);
    }
    rmse += std::sqrt(squares / 400) / 2;
  }
  const Value scores = parse_json(output_of(project, "trainer evaluate out rows.csv --json"));
  CHECK(scores.at("rows") == 600);
  CHECK(scores.at("rmse").number() == doctest::Approx(rmse).epsilon(1e-4));
}

TEST_CASE("a missing label is neither true nor false") {
  const Project project(
      "data: {train: rows.csv, target: [y, z]}\ntrain: {epochs: 40}\ncalibration: "
      "temperature\ndecision: {maximize: f1}\n");
  project.write(
      "rows.csv", random_table("a,b,y,z", 900, [](int row, double a, double b) {
        return fmt::format("{},{},{:d},{}", a, b, a > 0.5, row % 4 > 0 ? "" : b > 0.5 ? "1" : "0");
      }));
  const Value summary = project.train("out");
  CHECK(summary.at("metrics").at("validation_accuracy").number() > 0.9);
  CHECK(summary.at("baseline").at("validation_log_loss").number() ==
        doctest::Approx(std::log(2)).epsilon(0.05));
  REQUIRE(predict_on(project, "a,b\n0.5,0.9\n0.5,0.1\n").status == 0);
  CHECK(project.numbers("said.csv", "probability_z").front() > 0.9);
  CHECK(project.numbers("said.csv", "probability_z").back() < 0.1);
}

TEST_CASE("new rows: a far value, a lost zone and a changed code list are named") {
  const Project project(on_a_table);
  project.write("rows.csv", random_table("a,side,at,y", 200, [](int row, double a, double b) {
                  return fmt::format("{},{},2024-03-{:02} 1{}:00-08:00,{}", a,
                                     row % 2 == 0 ? "north" : "south", 1 + row % 28, row % 9, b);
                }));
  project.train("out", {"train.epochs=1"});
  CHECK(predict_on(project, "a,side,at\n0.5,north,2024-03-05 10:00Z\n", {"--quiet"}).err.empty());
  check_mentions(predict_on(project, "a,side,at\n900,north,2024-03-05 10:00\n").err,
                 {"'a': 1 of its 1 cells", "'at': 1 of 1 times name no zone"});
  const std::string recoded =
      "a,side,at\n" + join(std::vector<std::string>(30, "0.5,N,2024-03-05 10:00Z"), "\n");
  CHECK(predict_on(project, recoded).status == 2);
  CHECK(predict_on(project, recoded, {"--allow-drift"}).status == 0);

  Predictor predictor(load_model(project / "out"));
  predictor.predict({{"a", "900"}, {"side", "north"}, {"at", ""}});
  check_mentions(join(predictor.warnings()), {"'a'", "training range"});
  predictor.predict({{"a", "0.9"}, {"side", "north"}, {"at", ""}});
  CHECK(predictor.warnings().empty());
}

TEST_CASE("an output is what its extension says, and a killed command leaves no file") {
  const Project project;
  project.train("out");
  const std::string rows = source_file("datasets/penguins.csv");
  for (const Arguments& command : {Arguments{"predict", "out", rows, "--out", "x.xlsx"},
                                   {"explain", "out", rows, "--out", "x.csv.gz"},
                                   {"export", "out", "--onnx", "x.pt"},
                                   {"report", "out", "--out", "x.pdf"}}) {
    check_mentions(run_trainer(project, command).err, {"does not write"});
  }
  // The pipe is full only once the command reads it, by when it has opened its output.
  CHECK(output_of(project,
                  "mkdir to; mkfifo pipe; trainer predict out pipe --out to/x.csv & exec 3> pipe; "
                  "for i in {1..40}; do cat " +
                      rows + " >&3; done; kill -KILL $!; wait; ls -A to")
            .empty());
}

TEST_CASE("parts: natural order, no unfinished attempts, and no table with a log") {
  const Project project(on_a_table);
  project.write("rows.csv", table_with_odd_cells());
  project.train("out", {"train.epochs=1"});
  output_of(project,
            "mkdir -p p/day p/_temporary; for n in 2 10 1; do printf 'n,a,b\\n%s,0.5,0.5\\n' $n | "
            "tee p/_temporary/part.$n.csv > p/day/part.$n.csv; done; "
            "trainer predict out 'p/*/*.csv' --keep n --out said.csv");
  CHECK(project.numbers("said.csv", "n") == std::vector{1.0, 2.0, 10.0});
  for (const auto& [mark, name] : {std::pair("_delta_log/0.json", "Delta"),
                                   {".hoodie/x", "Hudi"},
                                   {"metadata/v1.metadata.json", "Iceberg"}}) {
    output_of(
        project,
        fmt::format(
            "rm -rf t; mkdir -p t/data/k=1 $(dirname t/{0}); touch t/{0} t/data/k=1/a.parquet",
            mark));
    for (const char* path : {"t", "t/data", "t/data/*/*.parquet", "t/data/k=1/a.parquet"}) {
      check_mentions(run_trainer(project, {"predict", "out", path}).err, {name});
    }
  }
}

}  // namespace descent::test

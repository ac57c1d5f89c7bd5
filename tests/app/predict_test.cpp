#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

Value evaluation_of(const Project& project, const std::string& file) {
  return parse_json(output_of(project, "trainer evaluate out " + file + " --json"));
}

}  // namespace

TEST_CASE("predict, evaluate and training's own test scores agree") {
  const Project project("data: {test: copy.csv}");
  project.write("copy.csv", project.read("penguins.csv"));
  const Value trained = project.train("out").at("metrics");
  const Value evaluated = evaluation_of(project, "penguins.csv");
  for (const std::string& name : metric_names(Task::classification)) {
    CHECK(evaluated.at(name) == trained.at("test_" + name));
  }
  CHECK(evaluated.at("rows") == 344);
  CHECK(evaluated.at("confusion_matrix").items().size() == 3);

  output_of(project, "trainer predict out/model.safetensors penguins.csv --out p.csv");
  CHECK(project.read("p.csv").starts_with(
      "prediction,probability_Adelie,probability_Chinstrap,probability_Gentoo\n"));
  const auto predicted = project.cells("p.csv", "prediction");
  const auto truth = project.cells("penguins.csv", "species");
  REQUIRE(predicted.size() == truth.size());
  const double correct = std::inner_product(truth.begin(), truth.end(), predicted.begin(), 0.0,
                                            std::plus(), std::equal_to());
  CHECK(evaluated.at("accuracy") == correct / 344);
}

TEST_CASE("columns are matched by name, in a file or a pipe, and the target is not needed") {
  const Project project;
  project.train("out");
  const std::string expected = output_of(project, "trainer predict out penguins.csv");
  const std::string reordered =
      R"(awk -F, -v OFS=';' '{print $8,"x"NR,$3,$2,$4,$5,$6,$7}' penguins.csv)";
  CHECK((output_of(project, reordered + " | gzip | trainer predict out -") == expected));

  const Finished lacking =
      run_shell(project, "cut -d, -f1-5,7- penguins.csv | trainer predict out - --out p.csv");
  CHECK(lacking.status == 2);
  check_mentions(lacking.err, {"body_mass_g"});
  CHECK_FALSE(std::filesystem::exists(project / "p.csv"));
  CHECK(
      run_trainer(project, {"predict", "out", "penguins.csv", "--out", "./penguins.csv"}).status ==
      2);

  const Finished unseen =
      run_shell(project, "sed s/Dream/Atlantis/ penguins.csv | trainer predict out -");
  CHECK(std::ranges::count(unseen.out, '\n') == 345);
  check_mentions(unseen.err, {"island", "124"});
}

TEST_CASE("several files or a glob are one table, and a held-out file among them is refused") {
  const Project project;
  project.train("out");
  output_of(project,
            "head -100 penguins.csv > part1.csv; sed 2,100d penguins.csv | tr , ';' > part2.csv");
  CHECK((output_of(project, "trainer predict out 'part*.csv'") ==
         output_of(project, "trainer predict out penguins.csv")));
  CHECK((evaluation_of(project, "part1.csv part2.csv") == evaluation_of(project, "penguins.csv")));
  const Finished both =
      run_shell(project, "trainer init 'part*.csv' --target species --set data.test=part2.csv");
  CHECK(both.status == 2);
  check_mentions(both.err, {"data.test", "part2.csv is also in data.train"});
  check_mentions(output_of(project,
                           "cp part2.csv copy.csv; trainer init 'part*.csv' --target species --set "
                           "data.test=copy.csv 2>&1"),
                 {"data.test", "are training rows too"});
  check_mentions(output_of(project, "cat penguins.csv | trainer init - --target species"),
                 {"344 rows", "/dev/stdin"});
}

TEST_CASE("labels come back as written, IDs are carried, and formulas stay text") {
  const Project project("data: {train: signs.csv, target: y, ignore: [id]}\ntrain: {epochs: 60}");
  std::string table = "id,x,y\n";
  for (int row = 0; row < 40; ++row) {
    table += row % 2 == 0 ? "=1+1,-2." + std::to_string(row) + ",-1\n"
                          : "007,2." + std::to_string(row) + ",@SUM(A1)\n";
  }
  project.write("signs.csv", table);
  project.train("out");
  const auto safe = split(output_of(project, "trainer predict out signs.csv --keep id"), '\n');
  CHECK(safe.at(0) == "id,prediction,probability_-1,probability_@SUM(A1)");
  CHECK(safe.at(1).starts_with("'=1+1,-1,0."));
  CHECK(safe.at(2).starts_with("007,'@SUM(A1),"));
  check_mentions(output_of(project, "trainer predict out signs.csv --keep id --raw"),
                 {"\n=1+1,-1,"});
  check_mentions(
      run_shell(project,
                "sed 1s/id/prediction/ signs.csv | trainer predict out - --keep prediction")
          .err,
      {"column 'prediction'", "of its own"});
}

TEST_CASE("several numeric targets are predicted in their own units") {
  const Project project(
      "data: {target: [body_mass_g, flipper_length_mm]}\nloss: huber\ntrain: {epochs: 20}");
  project.train("out");
  output_of(project, "trainer predict out penguins.csv > p.csv");
  CHECK(std::abs(std::stod(project.cells("p.csv", "prediction_body_mass_g").front()) - 3750) < 500);
  CHECK(std::abs(std::stod(project.cells("p.csv", "prediction_flipper_length_mm").front()) - 181) <
        15);
  CHECK(evaluation_of(project, "penguins.csv").at("r2").number() > 0.8);
}

TEST_CASE("a multi-label model predicts each label") {
  const Project project(
      "data: {train: tags.csv, target: [high, even], task: multilabel}\ntrain: {epochs: 40}");
  std::string table = "a,b,high,even\n";
  for (int row = 0; row < 200; ++row) {
    table += std::to_string(row % 5) + (row % 2 == 0 ? ",even," : ",odd,") +
             (row % 5 > 2 ? "1," : "0,") + (row % 2 == 0 ? "1\n" : "0\n");
  }
  project.write("tags.csv", table);
  CHECK(project.train("out").at("metrics").at("validation_accuracy") == 1);
  output_of(project, "trainer predict out tags.csv > p.csv");
  const auto labels = project.cells("p.csv", "prediction");
  CHECK(Arguments(labels.begin(), labels.begin() + 5) ==
        Arguments{"even", "", "even", "high", "high|even"});
}

TEST_CASE("class weights move predictions towards the heavy class") {
  const Project project("data: {target: sex}");
  const auto predicted_females = [&](const std::string& out, const Arguments& extras) {
    project.train(out, extras);
    output_of(project, "trainer predict " + out + " penguins.csv > p.csv");
    return std::ranges::count(project.cells("p.csv", "prediction"), "female");
  };
  CHECK(predicted_females("heavy", {"data.class_weights={female: 20}"}) >
        predicted_females("even", {}) + 50);
}

TEST_CASE("the library predicts a row as the command does") {
  const Project project;
  project.train("out");
  output_of(project, "trainer predict out penguins.csv > p.csv");
  const Prediction prediction =
      predict_row(load_model(project / "out"), {{"island", "Torgersen"},
                                                {"bill_length_mm", "39.1"},
                                                {"bill_depth_mm", "18.7"},
                                                {"flipper_length_mm", "181"},
                                                {"body_mass_g", "3750"},
                                                {"sex", "male"},
                                                {"year", "2007"}});
  CHECK(prediction.label == "Adelie");
  CHECK(static_cast<float>(prediction.values.at("Gentoo")) ==
        std::stof(project.cells("p.csv", "probability_Gentoo").front()));
}

TEST_CASE("init writes a commented config that runs from anywhere") {
  const Project project;
  output_of(project,
            "mkdir far; trainer init penguins.csv --target ' SPECIES' --set train.epochs=2 > "
            "far/own.yaml; trainer --config far/own.yaml --out out");
  check_mentions(project.read("far/own.yaml"),
                 {"#   island", "categorical", "task: classification"});
  CHECK(project.summary("out").at("status") == "completed");
  const Finished wrong = run_trainer(project, {"init", "penguins.csv", "--target", "speces"});
  CHECK(wrong.status == 2);
  CHECK(wrong.out.empty());
  check_mentions(wrong.err, {"'species'"});
}

TEST_CASE(
    "a setting that does not fit the table is reported with its line, and with other faults") {
  const Project project;
  const auto error_for = [&](const std::string& rest) {
    project.write("own.yaml", "data:\n  train: penguins.csv\n" + rest);
    const Finished finished = run_trainer(project, {"--config", "own.yaml", "--dry-run"});
    CHECK(finished.status == 2);
    return finished.err;
  };
  check_mentions(error_for("  target: species\n  validation: 0.0001\n"),
                 {"own.yaml:4", "data.validation"});
  check_mentions(error_for("  target: species\n  group: sex\n"), {"own.yaml:4", "data.group"});
  check_mentions(error_for("  target: species\n  class_weights: {Gento: 2}\n"),
                 {"own.yaml:4", "'Gentoo'"});
  check_mentions(error_for("  target: speces\ntrain: {epocs: 2}\n"), {"'species'", "'epochs'"});
}

TEST_CASE("inspect describes models and checkpoints; damaged and wrong files are refused") {
  const Project project;
  project.train("out");
  check_mentions(output_of(project, "trainer inspect out"),
                 {"descent.model", "Chinstrap", "island: categorical", "[3, 16]"});
  const Value facts = parse_json(output_of(project, "trainer inspect --json out/checkpoints/*"));
  CHECK(facts.at("step") == 36);
  CHECK(facts.at("tensors").find("slots/output.bias/m") != nullptr);

  project.write("cut", project.model_bytes("out").substr(0, 2000));
  for (const std::string& model :
       Arguments{"cut", "penguins.csv", ".", Project::checkpoint("out", 36)}) {
    CHECK(run_trainer(project, {"predict", model, "penguins.csv"}).status == 2);
  }
  check_mentions(run_trainer(project, {"predcit"}).err, {"'predict'"});
}

}  // namespace descent::test

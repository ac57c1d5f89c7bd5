#include "support/project.hpp"

namespace descent::test {
namespace {

/// Another instruction set rounds differently, so the bits may differ.
void check_same_numbers(const Arguments& now, const Arguments& then) {
  REQUIRE(now.size() > 80);
  REQUIRE(now.size() == then.size());
  for (std::size_t row = 0; row < now.size(); ++row) {
    CHECK(std::stod(now[row]) == doctest::Approx(std::stod(then[row])).epsilon(1e-4));
  }
}

void check_run_predicts(const Project& project, const std::string& expected) {
  output_of(project, "trainer predict run rows.csv --out now.csv");
  CHECK(project.cells("now.csv", "prediction") == project.cells(expected, "prediction"));
  check_same_numbers(project.cells("now.csv", "probability_Adelie"),
                     project.cells(expected, "probability_Adelie"));
}

}  // namespace

TEST_CASE("a run folder of each released format predicts, reports and resumes") {
  for (const std::string version : {"v1"}) {
    CAPTURE(version);
    const Project project;
    std::filesystem::copy(source_file("tests/released/" + version), project.path(),
                          std::filesystem::copy_options::recursive);
    check_run_predicts(project, "predictions.csv");
    output_of(project,
              "trainer report run --out page.html && trainer inspect "
              "run/folds/1/checkpoints/*.safetensors");
    output_of(project,
              "cp run/config.yaml saved.yaml && cat rows.csv | trainer --config saved.yaml --out "
              "run --resume --set train.epochs=4");
    check_mentions(project.read("run/folds/1/train.log"), {"resuming at step 6"});
    check_run_predicts(project, "predictions_after_4_epochs.csv");
  }
}

TEST_CASE("a run of version 1 goes on reading its cells as that version did") {
  for (const bool was_killed : {false, true}) {
    const Project project;
    std::filesystem::copy(source_file("tests/released/v1-spellings"), project.path(),
                          std::filesystem::copy_options::recursive |
                              std::filesystem::copy_options::overwrite_existing);
    const auto check_predicts = [&](const std::string& expected) {
      output_of(project, "trainer predict run rows.csv --out now.csv");
      check_same_numbers(project.cells("now.csv", "prediction"),
                         project.cells(expected, "prediction"));
    };
    check_predicts("predictions.csv");
    output_of(project, "cat rows.csv | trainer report run --importance --out page.html");
    output_of(project, was_killed ? "rm run/model.safetensors run/summary.json" : "true");
    for (const std::string epochs : {"3", "4"}) {
      output_of(project,
                "cat rows.csv | trainer --config run.yaml --out run --resume --set train.epochs=" +
                    epochs);
    }
    check_mentions(project.read("run/train.log"), {"resuming at step 6", "resuming at step 9"});
    check_predicts("predictions_after_4_epochs.csv");
  }
}

}  // namespace descent::test

#include "support/project.hpp"

namespace descent::test {
namespace {

/// Another instruction set rounds differently, so the bits may differ.
void check_run_predicts(const Project& project, const std::string& expected) {
  output_of(project, "trainer predict run rows.csv --out now.csv");
  CHECK(project.cells("now.csv", "prediction") == project.cells(expected, "prediction"));
  const auto now = project.cells("now.csv", "probability_Adelie");
  const auto then = project.cells(expected, "probability_Adelie");
  REQUIRE(now.size() == 86);
  for (std::size_t row = 0; row < now.size(); ++row) {
    CHECK(std::stod(now[row]) == doctest::Approx(std::stod(then.at(row))).epsilon(1e-4));
  }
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

}  // namespace descent::test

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

void copy_released(const std::string& folder, const Project& project) {
  std::filesystem::copy(
      source_file("tests/released/" + folder), project.path(),
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
}

void check_run_predicts(const Project& project, const std::string& expected) {
  output_of(project, "trainer predict run rows.csv --out now.csv");
  CHECK(project.cells("now.csv", "prediction") == project.cells(expected, "prediction"));
  check_same_numbers(project.cells("now.csv", "probability_Adelie"),
                     project.cells(expected, "probability_Adelie"));
}

}  // namespace

TEST_CASE("a run folder of each released format predicts, reports and resumes") {
  for (const std::string version : {"v1", "v2"}) {
    CAPTURE(version);
    const Project project;
    copy_released(version, project);
    check_run_predicts(project, "predictions.csv");
    output_of(project,
              "trainer report run --out page.html && trainer inspect "
              "run/folds/1/checkpoints/*.safetensors");
    output_of(project,
              "cp run/config.yaml saved.yaml && cat rows.csv | trainer --config saved.yaml --out "
              "run --resume --set train.epochs=4");
    check_mentions(project.read("run/folds/1/train.log"), {"resuming at step 6"});
    if (version != "v1") {
      check_mentions(project.read("run/members/2/folds/2/train.log"), {"resuming at step 6"});
    }
    check_run_predicts(project, "predictions_after_4_epochs.csv");
  }
}

TEST_CASE("a sweep of version 2 reports, and resumes without rerunning a trial") {
  const Project project;
  copy_released("v2", project);
  output_of(project, "trainer report sweep --out page.html");
  check_mentions(project.read("page.html"), {"optimizer.learning_rate"});
  const std::string first_log = project.read("sweep/trials/0001/train.log");
  output_of(project,
            "cat rows.csv | trainer sweep --config sweep.yaml --out sweep --resume --set "
            "sweep.trials=3");
  CHECK(project.read("sweep/trials/0001/train.log") == first_log);
  for (const char* heading : {"trial", "status", "optimizer.learning_rate", "epochs"}) {
    CHECK(project.cells("sweep/trials.csv", heading) ==
          project.cells("trials_after_3.csv", heading));
  }
  CHECK(project.numbers("sweep/trials.csv", "validation_loss").at(2) ==
        doctest::Approx(project.numbers("trials_after_3.csv", "validation_loss").at(2))
            .epsilon(1e-4));
}

TEST_CASE("a run of version 1 goes on reading its cells as that version did") {
  for (const bool was_killed : {false, true}) {
    const Project project;
    copy_released("v1-spellings", project);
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

TEST_CASE(
    "the keys of earlier formats are no options, but a config that was saved with them runs") {
  const Project project;
  for (const std::string key : {"data.inference=basic", "sweep.with_replacement=true"}) {
    const Finished finished = project.attempt("out", {key});
    CHECK(finished.status == 2);
    check_mentions(finished.err, {key.substr(0, key.find('='))});
  }
  copy_released("v2", project);
  output_of(project, "cat rows.csv | trainer --config sweep/best.yaml --out best");
  CHECK_FALSE(contains(project.read("best/config.yaml"), "began_with_format"));
}

TEST_CASE("a run of version 2 with groups and weights resumes on the rows that it began with") {
  const Project project;
  copy_released("v2-groups", project);
  for (const std::string epochs : {"3", "4"}) {
    output_of(
        project,
        "cat rows.csv | trainer --config run.yaml --out run --resume --set train.epochs=" + epochs);
  }
  CHECK(project.cells("run/out_of_fold.csv", "fold") ==
        project.cells("out_of_fold_after_4_epochs.csv", "fold"));
  check_same_numbers(project.cells("run/out_of_fold.csv", "prediction"),
                     project.cells("out_of_fold_after_4_epochs.csv", "prediction"));
}

}  // namespace descent::test

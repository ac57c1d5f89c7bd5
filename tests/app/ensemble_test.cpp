#include <fmt/format.h>

#include <array>

#include "descent/model/model_file.hpp"
#include "support/tables.hpp"

namespace descent::test {
namespace {

const std::string three_members =
    "train: {folds: 3}\n"
    "ensemble: {members: [{}, {optimizer: {learning_rate: 0}}, {model: {hidden: [8, 8]}, data: "
    "{normalize: robust}}]}\n";

/// The title has a typing error and a number, so that hardly two are alike.
std::string job_line(Random& random) {
  const std::size_t job = random.below(3);
  std::string title =
      std::array{"senior software engineer", "registered night nurse", "primary school teacher"}.at(
          job);
  title[random.below(title.size())] = static_cast<char>('a' + random.below(26));
  return fmt::format("{} {},{:x},{:.3f},{}.5", title, random.below(99), random.bits(),
                     random.uniform(), job);
}

}  // namespace

TEST_CASE("ensemble: a useless member gets no weight, and is not saved") {
  const Project project(three_members);
  const Value members = project.train("out").at("members");
  CHECK(members.items().at(1).at("weight") == 0);
  const auto used = std::ranges::count_if(
      members.items(), [](const Value& member) { return member.at("weight").number() > 0; });
  CHECK(std::ssize(load_model(project / "out").networks) == 3 * used);
  check_mentions(project.read("out/report.html"), {"learning_rate=0"});
  check_mentions(project.attempt("bad", {"ensemble.members.1={data: {test: 0.1}}"}).err,
                 {"ensemble.members.1.data.test", "share"});
  CHECK(project.attempt("bad", {"ensemble.members.1={loss: poisson}"}).status == 2);
}

TEST_CASE("ensemble: it resumes, reruns and takes any threads to the same bits") {
  const Project project(three_members);
  project.train("whole");
  project.train("parts", {"train.epochs=2", "train.threads=1"});
  project.train("parts", {"--resume"});
  CHECK((project.model_bytes("parts") == project.model_bytes("whole")));
  output_of(project,
            "trainer --config whole/config.yaml --out again && trainer --config run.yaml --smoke");
  CHECK((project.model_bytes("again") == project.model_bytes("whole")));
}

TEST_CASE("ensemble: the score is that of out_of_fold.csv, and selection on noise flatters none") {
  const Project project(
      "data: {train: noise.csv, target: y}\ntrain: {folds: 4, epochs: 1}\noptimizer: "
      "{learning_rate: 0}\n");
  double reported = 0;
  double trivial = 0;
  // On one table, luck may beat the baseline.
  for (int seed = 0; seed < 8; ++seed) {
    project.write("noise.csv", table_of("a,b,y", 40, seed, [](Random& random) {
                    return fmt::format("{:.3f},{:.3f},{:.3f}", random.normal(), random.normal(),
                                       random.normal());
                  }));
    const Value summary = project.train(
        "out", {"ensemble.members=[{},{},{},{},{},{},{},{},{},{},{},{}]", "--overwrite"});
    const std::vector<double> truths = project.numbers("out/out_of_fold.csv", "target");
    std::vector<double> squares = project.numbers("out/out_of_fold.csv", "prediction");
    std::ranges::transform(squares, truths, squares.begin(),
                           [](double a, double b) { return (a - b) * (a - b); });
    const double rmse = summary.at("metrics").at("validation_rmse").number();
    CHECK(rmse == doctest::Approx(std::sqrt(mean_of(squares))).epsilon(1e-5));
    reported += rmse;
    trivial += summary.at("baseline").at("validation_rmse").number();
  }
  CHECK(reported >= trivial);
}

TEST_CASE("ensemble: a lone member resumes, also for more epochs of its own") {
  const Project project("ensemble: {members: [{train: {epochs: 3}}, {}]}");
  project.train("lone", {"ensemble.members=[{}]", "train.epochs=2"});
  CHECK(project.train("lone", {"ensemble.members=[{}]", "--resume"}).at("epochs").integer() > 2);
  project.train("own");
  const Value more = project.train("own", {"ensemble.members.0.train.epochs=4", "--resume"});
  CHECK(more.at("members").items().front().at("epochs") == 4);
}

TEST_CASE("ensemble: members are trained whole or not at all, and share their folds") {
  const Project project(three_members);
  CHECK(
      project.train("out", {"train.max_steps=[5,5,5,5,0,0,0,5,5]"}).at("members").items().size() ==
      2);
  CHECK(project.attempt("bad", {"ensemble.members.1={train: null}"}).status == 2);
}

TEST_CASE("refit: it takes the part of an epoch that was validated") {
  const Project project;
  project.train("out", {"train.max_steps=3", "train.batch_size=4", "train.refit=true"});
  CHECK(project.summary("out/refit").at("steps") == 3);
}

TEST_CASE("time_limit: the saved config repeats what was done") {
  const Project project(three_members);
  const Value summary = project.train("out", {"train.epochs=1000000", "train.time_limit=0.5"});
  CHECK(summary.at("cut_short") == true);
  check_mentions(project.read("out/report.html"), {"cut short"});
  output_of(project, "trainer --config out/config.yaml --out again");
  CHECK((project.model_bytes("again") == project.model_bytes("out")));
}

TEST_CASE("text: the preset finds it and learns from new spellings, and stores no rare one") {
  const Project project;
  project.write(
      "run.yaml",
      "preset: tabular\ndata: {train: jobs.csv, target: y}\ntrain: {folds: 2, epochs: 10}");
  project.write("jobs.csv",
                table_of("title,key,x,y", 400, 0, job_line) + "zanzibar quokka,1f,0.5,1.5\n");
  project.write("new.csv", table_of("title,key,x,y", 200, 1, job_line));
  const Value columns = project.train("out").at("columns");
  CHECK(columns.at("title") == "text");
  CHECK(columns.at("key") == "ignored");
  CHECK(evaluation(project, "out new.csv").at("r2").number() > 0.9);
  CHECK_FALSE(contains(project.model_bytes("out"), "kka"));
  output_of(project, "trainer explain out new.csv --out why.csv");
  CHECK(std::ranges::max(project.numbers("why.csv", "contribution_title")) > 0.5);
}

}  // namespace descent::test

#include <fmt/format.h>

#include <map>

#include "support/tables.hpp"

namespace descent::test {
namespace {

/// A network that learns its noise by heart.
class NoiseProject : public Project {
 public:
  NoiseProject()
      : Project(
            "data: {train: rows.csv, target: y, id: id}\nmodel: {hidden: [64, 64]}\ntrain: "
            "{epochs: 40}\n") {
    write_rows(300);
  }

  /// The first rows are the same whatever their number.
  void write_rows(int count) const {
    write("rows.csv", table_of("id,t,a,b,c,d,y", count, 0, [row = 0](Random& random) mutable {
            ++row;
            return fmt::format("r{},{}.5,{:.4f},{:.4f},{:.4f},{:.4f},{:.4f}", row, row,
                               random.normal(), random.normal(), random.normal(), random.normal(),
                               random.normal());
          }));
  }

  std::map<std::string, std::string> folds_of(const std::string& out) const {
    std::map<std::string, std::string> folds;
    const std::vector<std::string> ids = cells(out + "/out_of_fold.csv", "id");
    for (const std::string& fold : cells(out + "/out_of_fold.csv", "fold")) {
      folds.emplace(ids[folds.size()], fold);
    }
    return folds;
  }

  void check_refused(const Arguments& settings) const {
    const Finished finished = attempt("refused", settings);
    CHECK(finished.status == 2);
    check_mentions(finished.err,
                   {"model.init_from", "that model trained on about", "Hold out rows"});
  }
};

}  // namespace

TEST_CASE("init_from: held-out rows that the model trained on are refused") {
  const NoiseProject project;
  project.train("all", {"data.validation=0"});
  project.check_refused({"model.init_from=all"});
  project.check_refused({"model.init_from=all", "data.validation=0", "data.test=0.2"});
  project.train("unscored", {"model.init_from=all", "data.validation=0", "train.epochs=1"});
  project.train("plain");
  project.check_refused({"model.init_from=plain", "data.split_seed=1"});
  project.check_refused({"model.init_from=plain", "train.folds=3"});
  project.train("refitted", {"train.refit=true", "train.epochs=1"});
  project.check_refused({"model.init_from=refitted"});
}

TEST_CASE("init_from: groups that would all have to leave the validation rows are refused") {
  const NoiseProject project;
  output_of(project,
            "awk -F, '{print $0 \",\" (NR == 1 ? \"g\" : NR % 30)}' rows.csv > all.csv; head -61 "
            "all.csv > few.csv");
  project.train("first",
                {"data.train=few.csv", "data.group=g", "data.validation=0", "train.epochs=1"});
  project.check_refused({"model.init_from=first", "data.train=all.csv", "data.group=g"});
}

TEST_CASE("init_from: a backtest goes on with later rows, and a fold's config runs alone") {
  const NoiseProject project;
  const Arguments backtest{"data.time=t", "train={folds: 3, refit: false, epochs: 1}"};
  project.write_rows(240);
  project.train("first", backtest);
  project.write_rows(300);
  project.train("later", {backtest[0], backtest[1], "model.init_from=first"});

  project.train("members",
                {"train={folds: 3, epochs: 1}", "ensemble={members: [{}, {}], selection: mean}"});
  project.train("again", {"train={folds: 3, max_steps: 3}", "model.init_from=members"});
  const Finished alone =
      run_trainer(project, {"--config", "again/folds/2/config.yaml", "--out", "alone"});
  REQUIRE_MESSAGE(alone.status == 0, alone.err);
  CHECK(project.summary("alone").at("metrics") == project.summary("again/folds/2").at("metrics"));
}

TEST_CASE("init_from: a model remembers the rows of the model that it started from") {
  const NoiseProject project;
  project.train("first", {"data.validation=0", "train.epochs=1"});
  output_of(project, "sed 's/[.]5,/.25,/' rows.csv > other.csv");
  project.train("second", {"model.init_from=first", "data.train=other.csv", "train.epochs=1"});
  project.check_refused({"model.init_from=second"});
}

TEST_CASE("init_from: with more rows, each network is still judged on rows that it never saw") {
  const NoiseProject project;
  const std::string members = "ensemble={members: [{}, {}], selection: mean}";
  project.train("first", {"train.folds=3", members});
  project.write_rows(400);
  const Value summary =
      project.train("second", {"train.folds=3", "model.init_from=first", "train.epochs=1"});
  CHECK(summary.at("metrics").at("validation_r2").number() < 0);
  CHECK(summary.at("members").items().size() == 2);
  const auto now = project.folds_of("second");
  CHECK(now.size() == 400);
  for (const auto& [id, fold] : project.folds_of("first")) {
    CHECK(now.at(id) == fold);
  }
}

TEST_CASE(
    "init_from: later rows may be held out by time, and rows that recur by nature are no fault") {
  const NoiseProject project;
  project.train("first", {"data.time=t", "train.refit=true", "train.epochs=1"});
  project.check_refused({"model.init_from=first", "data.time=t"});
  project.write_rows(400);
  project.train("second", {"model.init_from=first", "data.time=t", "train.epochs=1"});

  const auto coarse = [](Random& random) {
    return fmt::format("r,k{},k{},k{},c{}", random.below(6), random.below(6), random.below(6),
                       random.below(2));
  };
  project.write("rows.csv", table_of("id,a,b,c,y", 400, 0, coarse));
  project.train("coarse", {"data.validation=0", "train.epochs=1"});
  project.write("rows.csv", table_of("id,a,b,c,y", 400, 1, coarse));
  project.train("again", {"model.init_from=coarse", "train.epochs=1"});
}

}  // namespace descent::test

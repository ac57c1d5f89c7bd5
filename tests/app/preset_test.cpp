#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "descent/formats/json.hpp"
#include "support/tables.hpp"

namespace descent::test {
namespace {

/// Only the file and the target are set, and the epochs cut short.
class PresetProject : public Project {
 public:
  PresetProject() {
    write("run.yaml",
          "preset: tabular\ndata: {train: penguins.csv, target: species}\ntrain: {epochs: 3}\n");
  }

  Value resolved(const Arguments& settings = {}) const {
    const Finished finished = attempt("unused", settings + Arguments{"--dry-run", "--json"});
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return parse_json(finished.out).at("config");
  }
};

std::string table_of_rows(int rows) {
  std::string table = "x,y\n";
  for (int row = 0; row < rows; ++row) {
    table += fmt::format("{}.5,{}.25\n", row * 7 % 101, row % 13);
  }
  return table;
}

}  // namespace

TEST_CASE("preset: the saved config spells it out, and runs to the same model") {
  const PresetProject project;
  project.train("first");
  const std::string saved = project.read("first/config.yaml");
  CHECK(saved.find("preset") == std::string::npos);
  check_mentions(saved, {"piecewise_linear", "quantile", "averaging"});
  CHECK(run_trainer(project, {"--config", "first/config.yaml", "--out", "again"}).status == 0);
  CHECK((project.model_bytes("again") == project.model_bytes("first")));
}

TEST_CASE("preset: it learns a table of a few hundred rows") {
  const PresetProject project;
  const Value summary = project.train("out", {"train.epochs=40", "train.folds=2"});
  CHECK(summary.at("metrics").at("validation_accuracy").number() > 0.97);
}

TEST_CASE("preset: it adapts to the table, and the user's keys stay as they are") {
  const PresetProject project;
  project.write("many.csv", table_of_rows(40'000));
  const Arguments many{"data.train=many.csv", "data.target=y"};
  CHECK(project.resolved().at("train").at("batch_size").integer() <
        project.resolved(many).at("train").at("batch_size").integer());
  const Value own = project.resolved(
      many + Arguments{"train.batch_size=7", "optimizer.type=sgd", "averaging=null",
                       "model.number_embedding.bins=5", "params.0.lr_mult=3"});
  CHECK(own.at("train").at("batch_size") == 7);
  CHECK(own.at("train").at("epochs") == 3);
  CHECK(own.at("optimizer").at("type") == "sgd");
  CHECK(own.at("averaging").is_null());
  CHECK(own.at("model").at("number_embedding").at("bins") == 5);
  CHECK(project.resolved({"loss.label_smoothing=0.3"}).at("loss").at("label_smoothing") == 0.3);
  CHECK(project.attempt("no_classes", many + Arguments{"loss.label_smoothing=0.3"}).status == 2);
  CHECK(own.at("params").items().at(0).at("lr_mult") == 3);
}

TEST_CASE("preset: its entry in a list that the user edits still adapts to the table") {
  const PresetProject project;
  const auto penalty = [&](const Arguments& settings) {
    return project.resolved(settings).at("params").items().at(0).at("regularizer");
  };
  CHECK(penalty({}).at("coefficient") == 0.00065);
  CHECK(penalty({"params.0.lr_mult=3"}) == penalty({}));
  CHECK(penalty({"params.1={match: '*.bias', lr_mult: 2}"}) == penalty({}));
  CHECK(penalty({"params.0.regularizer.coefficient=0.5"}).at("coefficient") == 0.5);
}

TEST_CASE("preset: it gives way to the user's split") {
  const PresetProject project;
  CHECK(project.resolved().at("train").at("folds").integer() > 1);
  for (const char* setting : {"data.validation=0.3", "data.time=year", "train.folds=none"}) {
    CAPTURE(setting);
    const Value train = project.resolved({setting}).at("train");
    CHECK(train.at("folds").is_null());
    CHECK(train.at("early_stopping").is_map());
  }
  CHECK(project.resolved({"data.validation=0"}).at("train").at("early_stopping").is_null());
  CHECK(project.attempt("both", {"data.validation=0.3", "train.folds=3"}).status == 2);
}

TEST_CASE("preset: its params entries go when they match nothing, and the user's do not") {
  const PresetProject project;
  CHECK(project.resolved({"model.number_embedding=none"}).at("params").items().empty());
  project.write("words.csv", "a,y\nx,p\nz,q\nx,p\nz,q\nx,q\nz,p\n");
  project.train("words", {"data.train=words.csv", "data.target=y"});
  CHECK(project.attempt("own", {"model.number_embedding=none", "params.0.lr_mult=2"}).status == 2);
  const Finished misspelt = project.attempt("misspelt", {"preset=tabluar"});
  CHECK(misspelt.status == 2);
  check_mentions(misspelt.err, {"'tabular'"});
}

TEST_CASE("every kind of layer resumes mid-epoch to the same bits, with any thread count") {
  for (const std::string embedding : {"piecewise_linear", "periodic"}) {
    CAPTURE(embedding);
    const Project project(
        "data: {normalize: quantile, test: copy.csv}\naveraging: {decay: 0.9}\n"
        "checkpoint: {every_steps: 4, keep: 99}\n"
        "train: {batch_size: 100, threads: 1}\n"
        "model: {hidden: [200, 200], dropout: 0.1, number_embedding: " +
        embedding +
        ", category_embedding: {min_categories: 3}, input_scale: true, layer_norm: true, "
        "residual: true, learned_slope: true, heads: 2}\n");
    project.write("copy.csv", project.read("penguins.csv"));
    const Value metrics = project.train("whole").at("metrics");
    project.cut_short("whole", "resumed", 4);
    project.train("resumed", {"--resume", "train.threads=3"});
    project.check_same_run("resumed", "whole");
    const Finished scored = run_trainer(project, {"evaluate", "resumed", "penguins.csv", "--json"});
    CHECK(parse_json(scored.out).at("loss") == metrics.at("test_loss"));
  }
}

TEST_CASE("preset: its folds come down to the number of groups, and the user's do not") {
  const PresetProject project;
  CHECK(project.resolved({"data.group=island"}).at("train").at("folds") == 3);
  CHECK(project.resolved({"data.group=island", "data.test=0.3"}).at("train").at("folds") == 2);
  CHECK(project.attempt("own", {"data.group=island", "train.folds=4"}).status == 2);
}

TEST_CASE("preset: a sweep over the columns must not change the folds") {
  const PresetProject project;
  std::string table = "y";
  std::string all_but_one;
  for (int column = 0; column < 4000; ++column) {
    table += fmt::format(",x{}", column);
    all_but_one += column > 0 ? fmt::format("x{},", column) : "";
  }
  for (int row = 0; row < 40; ++row) {
    table += fmt::format("\n{}", row % 2);
    for (int column = 0; column < 4000; ++column) {
      table += fmt::format(",{}", (row + column) % 7);
    }
  }
  project.write("wide.csv", table);
  project.write("sweep.yaml",
                "extends: run.yaml\ndata: {train: wide.csv, target: y}\nsweep: {parameters: "
                "{data.ignore: [[], [" +
                    all_but_one + "]]}}");
  const Finished refused = run_trainer(project, {"sweep", "--config", "sweep.yaml"});
  CHECK(refused.status == 2);
  check_mentions(refused.err, {"train.folds", "follows the columns"});
}

TEST_CASE("preset: init keeps a reset as a reset") {
  const PresetProject project;
  const Finished made = run_trainer(
      project, {"init", "penguins.csv", "--target", "species", "--set", "data.validation=null"});
  project.write("run.yaml", made.out);
  CHECK(project.resolved().at("train").at("folds").integer() > 1);
}

TEST_CASE("a layer without effect gets a warning, unless the preset set it") {
  const PresetProject project;
  const std::string said =
      project.attempt("unused", {"model.hidden=[]", "model.layer_norm=true", "--dry-run"}).err;
  check_mentions(said, {"model.layer_norm has no effect"});
  CHECK(said.find("dropout") == std::string::npos);
  check_mentions(project
                     .attempt("unused", {"data.ignore=[island, sex]",
                                         "model.category_embedding.width=2", "--dry-run"})
                     .err,
                 {"without categorical inputs"});
}

TEST_CASE("an embedding beyond the memory is refused at its own key") {
  const Project project;
  const Finished refused = project.attempt(
      "huge", {"train.workers=1000",
               "model.number_embedding={type: piecewise_linear, bins: 100000, width: 10000}"});
  CHECK(refused.status == 2);
  check_mentions(refused.err, {" model.number_embedding: training", "'number_embedding.weight'"});
}

TEST_CASE("quantile scaling tames outliers that overflow otherwise, and the message says so") {
  const Project project("data: {train: wild.csv, target: y, validation: 0}");
  std::string table = "x,y\n9e37,1\n-9e37,2\n";
  for (int row = 0; row < 30; ++row) {
    table += fmt::format("{},{}.5\n", 0.01 * (row - 15), row % 7);
  }
  project.write("wild.csv", table);
  check_mentions(project.attempt("robust", {"data.normalize=robust"}).err,
                 {"at step 0", "data.normalize: quantile"});
  project.train("quantile", {"data.normalize=quantile", "model.number_embedding=piecewise_linear"});
}

TEST_CASE("init_from says why fresh encoders do not fit one fold's model") {
  const PresetProject project;
  project.train("first");
  REQUIRE(run_shell(project, "grep -v -e NA -e ,, penguins.csv | sed s/,200/,201/ > whole.csv")
              .status == 0);
  const Finished refused = project.attempt(
      "all",
      {"model.init_from=first/folds/1", "model.fresh_encoders=true", "data.train=whole.csv"});
  CHECK(refused.status == 2);
  check_mentions(refused.err, {"that model takes 9 numbers", "this one takes 5"});
  project.train("kept", {"model.init_from=first/folds/1", "data.train=whole.csv"});
}

TEST_CASE("validation rows that cannot judge are refused before training") {
  const Project project("data: {train: rows.csv, target: y, split: time}\ntrain: {epochs: 2}");
  std::string table = "x,w,y\n";
  for (int row = 0; row < 100; ++row) {
    table +=
        fmt::format("{}.5,{},{}\n", row * 7 % 31, row < 80 ? 1 : 0, row < 3 ? "rare" : "usual");
  }
  project.write("rows.csv", table);
  const auto check_refused = [&](const Arguments& settings, const std::string& cause) {
    const Finished refused = project.attempt("refused", settings);
    CHECK(refused.status == 2);
    check_mentions(refused.err, {cause});
    CHECK_FALSE(std::filesystem::exists(project / "refused"));
  };
  const std::string by_curve = "train.early_stopping.metric=validation_roc_auc";
  check_refused({"data.class_weights={usual: 0}"},
                "data.class_weights: the validation rows all weigh 0");
  check_refused({by_curve}, "validation_roc_auc is undefined");
  check_refused({by_curve, "data.split=auto", "train.folds=4"}, "set fewer train.folds");
  project.train("fewer", {by_curve, "data.split=auto", "train.folds=3"});
  project.train("by_loss");
}

TEST_CASE("init_from takes a run folder, and notices another scaling") {
  const Project project;
  project.train("first");
  const Finished second = project.attempt(
      "second", {"model.init_from=first", "data.normalize=quantile", "model.fresh_encoders=true"});
  CHECK(second.status == 0);
  check_mentions(second.err, {"init_from: loaded", "only one of the two models"});
  CHECK(project.attempt("first", {"model.init_from=first", "--overwrite"}).status == 2);
  CHECK_FALSE(project.model_bytes("first").empty());
}

TEST_CASE("preset: a time limit goes on down the portfolio, also when a run is resumed") {
  const PresetProject project;
  const auto members_of = [&](const Arguments& settings) {
    return project.resolved(settings).at("ensemble").at("members").items();
  };
  const std::vector<Value> head = members_of({});
  const std::vector<Value> all = members_of({"train.time_limit=1000"});
  REQUIRE(all.size() > head.size());
  CHECK(std::equal(head.begin(), head.end(), all.begin()));
  CHECK(members_of({"train.time_limit=0.001"}).size() <= head.size());

  project.train("out", {"train.folds=2"});
  const Arguments longer{"train.folds=2", "train.time_limit=1000"};
  CHECK(project.train("out", longer + Arguments{"--resume"}).at("members").items().size() ==
        all.size());
  project.train("at_once", longer);
  CHECK((project.model_bytes("out") == project.model_bytes("at_once")));
  CHECK(project.train("out", {"train.folds=2", "--resume"}).at("members").items().size() ==
        all.size());
}

TEST_CASE("preset: it finds a small gap between two of many amounts") {
  const PresetProject project;
  project.write("gaps.csv", table_of("a,b,c,d,e,f,g,h,y", 1000, 0, [](Random& random) {
                  std::vector<double> amounts(8);
                  std::ranges::generate(amounts, [&] { return std::exp(1.5 * random.normal()); });
                  const double gap = 0.06 * random.uniform() - 0.03;
                  amounts[6] = amounts[1] * (1 + gap);
                  return fmt::format("{:.6g},{}", fmt::join(amounts, ","), gap > 0 ? "up" : "down");
                }));
  const Value summary = project.train(
      "out", {"data.train=gaps.csv", "data.target=y", "train.folds=2", "train.epochs=10"});
  CHECK(summary.at("metrics").at("validation_roc_auc").number() > 0.95);
}

TEST_CASE("preset: the user's steps are every member's length") {
  const Project project;
  project.write("run.yaml",
                "preset: tabular\ndata: {train: penguins.csv, target: species}\ntrain: {steps: 30, "
                "folds: 2}");
  const Value summary = project.train("out");
  for (const Value& member : summary.at("members").items()) {
    CHECK(member.at("steps") == 30);
  }
}

TEST_CASE(
    "preset: under a split by time, the refit learns a category that only the newest rows have") {
  const Project project;
  project.write(
      "run.yaml",
      "preset: tabular\ndata: {train: rows.csv, target: y, time: t}\ntrain: {epochs: 20}");
  int row = 0;
  const auto line = [&](Random& random) {
    const std::uint64_t kind = random.below(++row < 2550 ? 3 : 4);
    const double x = random.uniform();
    return fmt::format("{},k{},{:.4f},{:.4f}", row, kind, x, 5 * x + (kind == 3 ? 20 : 0));
  };
  project.write("rows.csv", table_of("t,kind,x,y", 3000, 0, line));
  project.write("new.csv", table_of("t,kind,x,y", 200, 1, line));
  project.train("out");
  CHECK(evaluation(project, "out new.csv").at("rmse").number() < 3);
}

TEST_CASE("an edit of one of the preset's members keeps the others") {
  const PresetProject project;
  const auto members_with = [&](const Arguments& settings) {
    const Finished finished = project.attempt("out", settings + Arguments{"--dry-run", "--json"});
    return parse_json(finished.out).at("config").at("ensemble").at("members").items();
  };
  const std::vector<Value> plain = members_with({});
  const std::vector<Value> edited = members_with({"ensemble.members.3.model.dropout=0.25"});
  REQUIRE(plain.size() == 4);
  REQUIRE(edited.size() == 4);
  CHECK(std::equal(plain.begin(), plain.end() - 1, edited.begin()));
  CHECK(edited[3].at("model").at("dropout") == 0.25);
  CHECK(edited[3].at("optimizer") == plain[3].at("optimizer"));
  check_mentions(project.attempt("out", {"ensemble.members.9.seed=1"}).err, {"has no item 9"});
}

}  // namespace descent::test

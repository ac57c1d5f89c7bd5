// Scores are honest and models sound under the default settings.

#include <fmt/format.h>

#include <cmath>
#include <csignal>
#include <functional>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/model_file.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

std::string csv_of(const std::string& header, int rows,
                   const std::function<std::string(int, Random&)>& line) {
  Random random(0, header);
  std::string text = header + '\n';
  for (int row = 0; row < rows; ++row) {
    text += line(row, random) + '\n';
  }
  return text;
}

std::vector<double> predictions_for(const Project& project, const std::string& model,
                                    const std::string& rows,
                                    const std::string& heading = "prediction") {
  project.write("probe.csv", rows);
  output_of(project, "trainer predict " + model + " probe.csv --allow-drift > answers.csv");
  return project.numbers("answers.csv", heading);
}

void check_close(const std::vector<double>& got, const std::vector<double>& expected,
                 double tolerance) {
  REQUIRE(got.size() == expected.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    CAPTURE(i);
    CHECK(std::abs(got[i] - expected[i]) <= tolerance);
  }
}

const std::string on_rows = "data: {train: rows.csv, target: y}\n";

}  // namespace

TEST_CASE("refit: the model is that of a run on all rows for the best epochs, also after a kill") {
  for (const std::string rows : {"data.validation=0.3", "train.folds=3"}) {
    const Project project(
        "schedule: cosine\ndata: {test: 0.1}\ncheckpoint: {every_steps: 3, keep: 99}");
    const Value plain = project.train("plain", {rows});
    const Value summary = project.train("out", {rows, "train.refit=true"});
    CHECK(summary.at("refitted") == true);
    CHECK(summary.at("metrics").at("validation_loss") == plain.at("metrics").at("validation_loss"));
    const Value by_hand =
        project.train("by_hand", {"data.validation=0", "train.schedule_epochs=4",
                                  "train.epochs=" + summary.at("best_epoch").text()});
    CHECK((project.model_bytes("out") == project.model_bytes("by_hand")));
    CHECK(summary.at("metrics").at("test_loss") == by_hand.at("metrics").at("test_loss"));

    output_of(project,
              "rm out/summary.json out/model.safetensors; ls out/refit/checkpoints/* | tail -n +3 "
              "| xargs rm");
    project.train("out", {rows, "train.refit=true", "--resume"});
    CHECK((project.model_bytes("out") == project.model_bytes("by_hand")));
    check_mentions(project.read("out/refit/train.log"), {"resuming at step 6"});
    project.train("out", {rows, "train.refit=true", "--resume", "train.epochs=9"});
    project.train("longer",
                  {rows, "train.refit=true", "train.epochs=9", "train.schedule_epochs=4"});
    CHECK(project.curve("longer/refit", "learning_rate").front() ==
          project.curve("by_hand", "learning_rate").front());
    output_of(project,
              "trainer --config out/config.yaml --out again; trainer report out --importance");
    CHECK((project.model_bytes("again") == project.model_bytes("out")));
    project.train("out", {"--overwrite"});
    CHECK_FALSE(std::filesystem::exists(project / "out/refit"));
  }
  check_mentions(Project().attempt("out", {"train.refit=true", "data.validation=0"}).err,
                 {"train.refit"});
}

TEST_CASE("preset: it refits wherever it has no folds, and finds its epochs under validation: 0") {
  const Project project;
  project.write("run.yaml", "preset: tabular\ndata: {train: penguins.csv, target: species}");
  const auto resolved = [&](const Arguments& settings) {
    return parse_json(project.attempt("unused", settings + Arguments{"--dry-run", "--json"}).out)
        .at("config");
  };
  CHECK(resolved({}).at("train").at("refit") == false);
  for (const char* setting :
       {"data.time=year", "data.validation=0.1", "train.folds=0", "data.validation=0"}) {
    CAPTURE(setting);
    const Value config = resolved({setting});
    CHECK(config.at("train").at("refit") == true);
    CHECK(config.at("train").at("early_stopping").is_map());
    CHECK(config.at("data").at("validation").number() > 0);
  }
  for (const char* own_length : {"train.epochs=7", "train.refit=false"}) {
    CHECK(resolved({"data.validation=0", own_length}).at("data").at("validation") == 0);
  }
}

TEST_CASE("preset: it follows a trend to its edge and past it, for a bounded distance") {
  const Project project;
  project.write("run.yaml", "preset: tabular\ntrain: {folds: 2, epochs: 40}\n" + on_rows);
  project.write("rows.csv", csv_of("a,day,y", 2000, [](int row, Random& random) {
                  const double a = 100 * random.uniform();
                  return fmt::format("{:.3f},{}-06-15,{:.3f}", a, 2000 + row % 11,
                                     2 * a + 10 * (row % 11) + random.uniform());
                }));
  project.train("out");
  check_close(predictions_for(project, "out",
                              "a,day\n99.9,2005-06-15\n120,2005-06-15\n-30,2005-06-15\n50,2014-06-"
                              "15\n1e12,2005-06-15\n"),
              {250, 290, 0, 240, 450}, 12);  // No target was negative, so no prediction is.
}

TEST_CASE("extrapolate: a curve goes on as it ends, and noise has no trend") {
  const Project project(on_rows + "model: {extrapolate: true}");
  project.write("rows.csv", csv_of("a,noise,y", 2000, [](int, Random& random) {
                  const double a = 6 * random.uniform();
                  return fmt::format("{:.3f},{:.3f},{:.3f}", a, random.uniform(),
                                     (a - 1) * (a - 1) + random.uniform());
                }));
  project.train("out");
  const std::vector<double> y =
      predictions_for(project, "out", "a,noise\n6,1\n7,1\n6,9\n0,1\n-1,1\n");
  // The slopes in the middle of the outer quarters.
  check_close({y[1] - y[0], y[4] - y[3]}, {8.5, 0.5}, 0.7);
  CHECK(y[2] == y[0]);
}

TEST_CASE("an oversampled class of categorical rows stays on one side of a split") {
  const Project project(on_rows + "train: {folds: 3}");
  project.write("rows.csv", csv_of("a,b,c,d,e,f,y", 1000, [](int row, Random& random) {
                  const std::size_t cells = row % 2 == 0
                                                ? random.below(4096)
                                                : static_cast<std::size_t>(row % 80) * 1237 % 4096;
                  std::string line;
                  for (std::size_t shift = 0; shift < 12; shift += 2) {
                    line += fmt::format("k{},", (cells >> shift) & 3U);
                  }
                  return line + (row % 2 == 0 ? "usual" : "rare");
                }));
  project.train("out");
  const Arguments folds = project.cells("out/out_of_fold.csv", "fold");
  for (std::size_t row = 81; row < folds.size(); row += 2) {
    CHECK(folds[row] == folds[row - 80]);
  }
}

TEST_CASE("copies of a row stay on one side of a split") {
  const Project project(on_rows + "model: {hidden: [128]}\ntrain: {epochs: 60}");
  const std::string table = csv_of("a,b,c,d,e,f,y", 200, [](int, Random& random) {
    std::string line;
    for (int column = 0; column < 6; ++column) {
      line += fmt::format("{:.4f},", random.uniform());
    }
    return line + (random.uniform() < 0.5 ? "p" : "q");
  });
  const std::string rows = table.substr(table.find('\n') + 1);
  project.write("rows.csv", table + rows + rows + rows);
  const auto accuracy = [&](const Arguments& settings) {
    return project.train("out", settings + Arguments{"--overwrite"})
        .at("metrics")
        .at("validation_accuracy")
        .number();
  };
  CHECK(accuracy({"data.group_duplicates=false"}) > 0.75);
  CHECK(accuracy({}) < 0.7);
  project.write("many.csv", table + join(std::vector(24, rows), ""));
  CHECK(accuracy({"data.train=many.csv", "train.epochs=5"}) < 0.7);
  CHECK(accuracy({"train.folds=3", "data.test=0.1"}) < 0.62);
  const Arguments folds = project.cells("out/out_of_fold.csv", "fold");
  REQUIRE(folds.size() == 720);
  CHECK(std::equal(folds.begin() + 180, folds.end(), folds.begin()));
}

TEST_CASE("rows that repeat by nature are split as any others") {
  const Project project(on_rows);
  const std::vector<std::function<std::string(int, Random&)>> tables{
      [](int row, Random&) {
        return fmt::format("k{},m{},{},{}", row % 7, row % 11, row % 2, row % 7 < 3 ? "p" : "q");
      },
      [](int row, Random& random) {
        return fmt::format("{0}.25,{0}.5,{0}.75,{1}", row % 90, random.uniform() < 0.5 ? "p" : "q");
      },
      [](int row, Random&) {
        return fmt::format("{0}.25,{0}.5,{0}.75,{1}", row % 15, row % 15 < 6 ? "p" : "q");
      }};
  for (const auto& line : tables) {
    project.write("rows.csv", csv_of("a,b,c,y", 600, line));
    project.train("grouped", {"--overwrite"});
    project.train("parted", {"--overwrite", "data.group_duplicates=false"});
    CHECK((project.model_bytes("grouped") == project.model_bytes("parted")));
  }
}

TEST_CASE("a few repeats with other classes show that rows repeat by nature, unless resampled") {
  const Project project(on_rows);
  // Three skewed cells decide a row. Each stands in three columns, so that chance does not explain
  // the repeats.
  Random random(0, "repeats");
  const auto line = [&](double skew) {
    const auto cell = [&] { return static_cast<int>(std::pow(random.uniform(), skew) * 300); };
    const int a = cell();
    return fmt::format("{0},{0},{0},{1},{1},{1},{2},{2},{2},{3}\n", a, cell(), cell(),
                       (a % 3 == 1) != (random.uniform() < 0.02) ? "p" : "q");
  };
  std::string natural;
  std::string rare_class;
  std::string exported;
  std::string overlap;
  for (int row = 0; row < 2000; ++row) {
    const std::string own = line(9);
    natural += own;
    rare_class += own.ends_with("p\n") ? own + own + own : "";
    const std::string unique = line(1);
    exported += unique;
    overlap += row < 600
                   ? unique.substr(0, unique.size() - 2) +
                         (row % 3 == 0 && row < 150 ? "p\n" : unique.substr(unique.size() - 2))
                   : "";
  }
  const auto groups_copies = [&](const std::string& rows) {
    project.write("rows.csv", "a,b,c,d,e,f,g,h,i,y\n" + rows);
    project.train("grouped", {"--overwrite"});
    project.train("parted", {"--overwrite", "data.group_duplicates=false"});
    return project.model_bytes("grouped") != project.model_bytes("parted");
  };
  CHECK_FALSE(groups_copies(natural));
  CHECK(groups_copies(natural + natural));
  CHECK(groups_copies(natural + rare_class));
  CHECK(groups_copies(exported + overlap));
}

TEST_CASE("init_from: at a rate of zero no answer changes, whatever the new rows are like") {
  const std::string probe =
      "k,m,b,day\nParis,u,0.1,03/04/2020\nRome,v,0.5,\nOslo,w,,05/04/2020\nNew,x,0.9,06/04/2020\n";
  const auto old_line = [](int row, Random& random) {
    return fmt::format("{},{},{:.3f},{}/04/2020,{:.3f}",
                       std::array{"Paris", "Rome", "Oslo"}[row % 3], "uvwz"[row % 4],
                       random.uniform(), 10 + row % 15, row % 3 + random.uniform());
  };
  const auto new_line = [](int row, Random& random) {
    return fmt::format("{:.3f},0{}/05/2020,{},{},{},{}", 50 + random.uniform(), 1 + row % 9,
                       row % 9 == 0 ? "" : "0.7", std::array{"ROME", "New", ""}[row % 3],
                       "ax"[row % 2], row % 5);
  };
  for (const auto& [first, second] : std::vector<std::pair<Arguments, Arguments>>{
           {{}, {}},
           {{"model.hidden=[]"}, {"model.hidden=[]"}},
           {{"train.folds=3"}, {"train.folds=3"}},
           {{"train.folds=3"}, {"train.refit=true"}},
           {{"preset=tabular", "train.folds=2"}, {"preset=tabular"}}}) {
    const Project project(on_rows);
    project.write("rows.csv", csv_of("k,m,b,day,y", 300, old_line));
    project.write("new.csv", csv_of("y,day,b,k,m,extra", 90, new_line));
    project.train("first", first);
    // A longer run would else have a longer schedule than one that is resumed.
    const Arguments tuning = second + Arguments{"data.train=new.csv", "model.init_from=first",
                                                "train.schedule_epochs=6"};
    project.train("second", tuning + Arguments{"optimizer.learning_rate=0"});
    check_close(predictions_for(project, "second", probe), predictions_for(project, "first", probe),
                1e-5);
    CHECK(load_model(project / "second").encoder().categories().front().categories ==
          Arguments{"New", "Oslo", "Paris", "Rome"});

    project.train("whole", tuning + Arguments{"train.epochs=6"});
    project.train("parts", tuning);
    std::filesystem::remove_all(project / "first");
    project.train("parts", tuning + Arguments{"train.epochs=6", "--resume"});
    CHECK((project.model_bytes("parts") == project.model_bytes("whole")));
  }
}

TEST_CASE("init_from: classes that the new rows lack stay, and new ones start unlikely") {
  const Project project;
  project.train("first");
  output_of(project, "grep -v Adelie penguins.csv | sed s/Gentoo/Emperor/ > new.csv");
  project.train("second",
                {"data.train=new.csv", "model.init_from=first", "optimizer.learning_rate=0"});
  const std::string rows = project.read("penguins.csv");
  for (const char* heading : {"probability_Adelie", "probability_Gentoo"}) {
    check_close(predictions_for(project, "second", rows, heading),
                predictions_for(project, "first", rows, heading), 0.01);
  }
  project.train("head",
                {"data.train=new.csv", "model.init_from=first", "model.init_skip=['output.*']"});
  CHECK(load_model(project / "head").encoder().classes() == Arguments{"Chinstrap", "Emperor"});
  check_mentions(project.attempt("other", {"model.init_from=first", "data.ignore=[sex]"}).err,
                 {"'sex'", "model.fresh_encoders"});
}

TEST_CASE("init_from: a warning tells of rows that a clamping model cannot tell apart") {
  const Project project("model: {extrapolate: true}");
  project.train("first");
  output_of(project, "sed s/,200/,203/ penguins.csv > later.csv");
  check_mentions(project.attempt("second", {"model.init_from=first", "data.train=later.csv"}).err,
                 {"beyond the range", "model.fresh_encoders"});
}

TEST_CASE("an extension that diverges or is interrupted leaves the finished run's model") {
  const Project wild(
      "data: {validation: 0, target: body_mass_g}\nmodel: {hidden: []}\noptimizer: {type: sgd, "
      "learning_rate: 0.6}\ntrain: {epochs: 1}");
  wild.train("out");
  const std::string finished = wild.model_bytes("out");
  CHECK(wild.attempt("out", {"--resume", "train.epochs=900"}).status == 3);
  CHECK((wild.model_bytes("out") == finished));

  const Project project("train: {refit: true}\ncheckpoint: {every_steps: 100, keep: 999}");
  project.train("out");
  Process longer(trainer_command(Project::arguments("out", {"--resume", "train.epochs=100000000"})),
                 project.path());
  wait_for_file(project / Project::checkpoint("out", 100));
  longer.signal(SIGTERM);
  longer.wait();
  CHECK((project.model_bytes("out") == project.model_bytes("out/refit")));
}

TEST_CASE("metrics heed data.weight, but not the classes' weights") {
  const Project project(
      "data: {train: rows.csv, target: y, weight: w, class_weights: {hi: 3}}\ntrain: {epochs: 20}");
  project.write("rows.csv", csv_of("a,w,y", 200, [](int row, Random&) {
                  return fmt::format("{}.5,{},{}", row % 10, 1 + row % 2,
                                     row % 10 < 5 ? "lo" : "hi");
                }));
  project.train("out");
  project.write("new.csv", "a,w,y\n9.5,9,hi\n0.5,1,hi\n0.5,10,lo\n");
  CHECK(parse_json(output_of(project, "trainer evaluate out new.csv --json")).at("accuracy") ==
        0.95);
  project.train("plain", {"data.weighted_metrics=false"});
  CHECK(parse_json(output_of(project, "trainer evaluate plain new.csv --json")).at("accuracy") ==
        2.0 / 3);
}

TEST_CASE("out_of_fold.csv and predictions can be joined to their file") {
  const Project project(
      "data: {train: rows.csv, target: y, id: ref, test: 0.1}\ntrain: {folds: 3}");
  project.write("rows.csv", csv_of("a,ref,y", 60, [](int row, Random& random) {
                  return row == 20 ? ",,"
                                   : fmt::format("{:.3f},r{},{}", random.uniform(), row + 1,
                                                 row % 7 == 3 ? "" : std::to_string(row) + ".5");
                }));
  for (const char* cache : {"data.cache=false", "data.cache=cache", "data.cache=cache"}) {
    CHECK(project.train("out", {cache, "--overwrite"}).at("columns").at("ref") == "ignored");
    const Arguments rows = project.cells("out/out_of_fold.csv", "row");
    const Arguments refs = project.cells("out/out_of_fold.csv", "ref");
    CHECK(rows.size() == 45);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      CHECK(refs.at(i) == 'r' + rows[i]);
    }
  }
  CHECK(output_of(project, "trainer predict out rows.csv --keep ref")
            .starts_with("ref,prediction\nr1,"));
  CHECK(output_of(project, "trainer predict out rows.csv").starts_with("ref,prediction\nr1,"));
  CHECK(output_of(project, "cut -d, -f1 rows.csv | trainer predict out -")
            .starts_with("prediction\n"));
}

TEST_CASE("a missed expectation is in the summary and on the page") {
  const Project project("expect: {validation_accuracy: {min: 2}, train_loss: {max: 9}}");
  CHECK(project.attempt("out").status == 4);
  const Value summary = project.summary("out");
  CHECK(summary.at("expect").at("validation_accuracy") ==
        Value::map({{"value", summary.at("metrics").at("validation_accuracy")},
                    {"min", 2},
                    {"max", Value()},
                    {"met", false}}));
  CHECK(summary.at("expect").at("train_loss").at("met") == true);
  check_mentions(project.read("out/report.html"),
                 {"expected validation_accuracy to be at least 2"});
}

TEST_CASE("extrapolate: one year of a seasonal series gives no runaway trend") {
  const Project project;
  project.write("run.yaml",
                "preset: tabular\ndata: {train: rows.csv, target: y, time: day, test: 0.5}");
  project.write("rows.csv", csv_of("day,y", 672, [](int row, Random& random) {
                  return fmt::format("{}-{:02}-{:02},{:.2f}", 2020 + row / 336, 1 + row / 28 % 12,
                                     1 + row % 28,
                                     100 + 20 * std::sin(row * 0.0187) + 5 * random.normal());
                }));
  CHECK(project.train("out").at("metrics").at("test_r2").number() > 0.5);
}

TEST_CASE("a dry run refuses what the optimizer would refuse") {
  const Finished refused =
      Project().attempt("out", {"optimizer=schedule_free_adamw", "lookahead={}", "--dry-run"});
  CHECK(refused.status == 2);
  check_mentions(refused.err, {"lookahead would have no effect"});
}

}  // namespace descent::test

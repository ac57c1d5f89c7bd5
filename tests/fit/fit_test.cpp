#include "descent/train/fit.hpp"

#include "descent/core/error.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/predictor.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

/// For as long as it lives.
class WorkingFolder {
 public:
  explicit WorkingFolder(const std::filesystem::path& folder) {
    std::filesystem::current_path(folder);
  }
  ~WorkingFolder() { std::filesystem::current_path(before_); }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

struct EpochCounter : descent::Observer {
  void on_epoch(const descent::FitView&, const descent::EpochRow& row) override {
    epochs = row.epoch;
  }
  std::int64_t epochs = 0;
};

}  // namespace

TEST_CASE("a row's answer is the same alone and in a later batch") {
  const Project project;
  const WorkingFolder folder(project.path());
  const Config config = parse_config(R"(
    data: {train: penguins.csv, target: species,
           ignore: [sex, year, bill_length_mm, bill_depth_mm, flipper_length_mm]}
    model: {number_embedding: {type: piecewise_linear}, heads: 2}
    train: {epochs: 3}
  )");
  EpochCounter observer;
  const Model model = fit(load_table(config, observer), config, observer);
  const NamedRow row{{"island", "Dream"}, {"body_mass_g", "3300"}};
  Predictor used(model);
  const Prediction before = used.predict(row);
  CHECK(used.predict_rows(std::vector(600, row)).back().values == before.values);
}

TEST_CASE("the manual's example trains and predicts, and leaves no file") {
  const Project project;
  const WorkingFolder folder(project.path());
  const std::string files = output_of(project, "ls -AR");
  const descent::Config config = descent::parse_config(R"(
    data: {train: penguins.csv, target: species, ignore: [sex, year, island]}
    train: {folds: 3}
  )");
  EpochCounter observer;
  const descent::Table table = descent::load_table(config, observer);
  const descent::Model model = descent::fit(table, config, observer);

  descent::Predictor predictor(model);
  const descent::Prediction prediction = predictor.predict({{"bill_length_mm", "46"},
                                                            {"bill_depth_mm", "14"},
                                                            {"flipper_length_mm", "215"},
                                                            {"body_mass_g", ""}});
  CHECK(prediction.label == "Gentoo");
  CHECK(observer.epochs == 20);
  CHECK(output_of(project, "ls -AR") == files);
}

TEST_CASE("fit gives the command's model, bit for bit") {
  for (const Arguments& settings :
       {Arguments{}, Arguments{"train.folds=3"}, Arguments{"preset=tabular", "data.time=year"}}) {
    const Project project("model: {dropout: 0.1}");
    project.train("out", settings);
    const Config config = read_config(project / "run.yaml", settings);
    MemoryLog log;
    save_model(project / "fitted", fit(load_table(config, log), config));
    CHECK((project.read("fitted") == project.model_bytes("out")));
  }
}

TEST_CASE("fit throws for divergence, and gives the best model so far when it is stopped") {
  const Project project;
  const Config config = read_config(project / "run.yaml");
  MemoryLog log;
  const Table table = load_table(config, log);
  const Config wild =
      read_config(project / "run.yaml", {"optimizer={type: sgd, learning_rate: 1e30}"});
  CHECK_THROWS_AS(fit(table, wild), NonFiniteError);
  StopWhen at_once([](const Progress&) { return true; });
  CHECK_THROWS_AS(fit(table, config, at_once), Error);
  StopWhen after_an_epoch([](const Progress& progress) { return progress.epochs_done() == 1; });
  const Config folds = read_config(project / "run.yaml", {"train.folds=2"});
  CHECK_THROWS_AS(fit(table, folds, at_once), Error);
  save_model(project / "stopped", fit(table, config, after_an_epoch));
  project.train("out", {"train.epochs=1"});
  CHECK((project.read("stopped") == project.model_bytes("out")));
}

}  // namespace descent::test

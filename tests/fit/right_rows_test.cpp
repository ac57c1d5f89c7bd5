#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/text.hpp"
#include "support/tables.hpp"

// Seeded properties of which rows inform a model, over presets, text, weights, groups and copies.
namespace descent::test {
namespace {

std::string random_note(Random random) {
  std::string note;
  for (int letter = 0; letter < 30; ++letter) {
    note += letter % 6 == 5 ? ' ' : static_cast<char>('a' + random.below(12));
  }
  return note;
}

/// A table whose rows come in clusters of six that share their text and their target, which is
/// noise.
struct NoiseTable {
  /// Else a cluster is a row and its copies.
  bool has_groups = false;
  bool has_classes = false;

  std::string line(Random cluster, Random row, double weight) const {
    Random own = has_groups ? row : cluster.fork(1);
    const double target = cluster.normal();
    return fmt::format("g{},{},{:.4f},k{},2024-01-{:02},{},{}\n", cluster.below(1'000'000),
                       random_note(cluster.fork(2)), own.normal(), own.below(4), 1 + own.below(28),
                       weight,
                       has_classes ? (target > 0 ? "up" : "down") : fmt::format("{:.4f}", target));
  }

  std::vector<std::string> lines(int seed) const {
    Random random(seed, "noise");
    std::vector<std::string> all;
    all.reserve(600);
    for (std::uint64_t row = 0; row < 600; ++row) {
      all.push_back(line(Random(seed, "cluster").fork(row / 6), random.fork(row),
                         1 + static_cast<double>(random.below(3))));
    }
    random.shuffle(std::span(all));
    return all;
  }

  std::string config(const std::string& preset) const {
    return fmt::format(
        "preset: {}\ndata: {{train: rows.csv, target: y, weight: w, columns: {{note: text}}, {}}}\n"
        "train: {{epochs: 6, folds: 3}}\n",
        preset, has_groups ? "group: who" : "ignore: [who]");
  }
};

const std::string heading = "who,note,x,kind,day,w,y\n";

/// Each of the presets, with each kind of cluster and of target at least once.
const std::vector<std::pair<std::string, NoiseTable>> noise_settings{
    {"none", {true, false}},
    {"none", {false, true}},
    {"tabular", {true, true}},
    {"tabular", {false, false}},
    {"tabular_best", {true, false}}};

}  // namespace

TEST_CASE("a row of weight 0 changes nothing") {
  for (int seed = 0; const auto& [preset, table] : noise_settings) {
    const Project project;
    project.write("run.yaml", table.config(preset));
    std::vector<std::string> lines = table.lines(++seed);
    project.write("rows.csv", heading + join(lines, ""));
    const Value clean = project.train("clean").at("metrics");
    Random random(seed, "weightless");
    for (int row = 0; row < 40; ++row) {
      const std::string wild = fmt::format("g1,qqq zzz qqq,{}e9,new,1999-01-01,0.0,{}\n", row,
                                           table.has_classes ? "third" : "-1e7");
      lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(random.below(lines.size())),
                   row % 2 == 0 ? wild : table.line(random.fork(row), random.fork(row), 0));
    }
    project.write("rows.csv", heading + join(lines, ""));
    CAPTURE(seed);
    CHECK(project.train("more").at("metrics") == clean);
    CHECK((project.model_bytes("more") == project.model_bytes("clean")));
  }
}

TEST_CASE("a target of pure noise never scores above chance") {
  for (int seed = 10; const auto& [preset, table] : noise_settings) {
    const Project project;
    project.write("run.yaml", table.config(preset));
    project.write("rows.csv", heading + join(table.lines(++seed), ""));
    const Value metrics = project.train("out").at("metrics");
    CAPTURE(seed);
    // With a hundred clusters, the area under the curve has a standard deviation of 0.06.
    CHECK((table.has_classes ? metrics.at("validation_roc_auc").number() < 0.68
                             : metrics.at("validation_r2").number() < 0.1));
  }
}

TEST_CASE("a text's target estimate gives away no target of a group or of copies") {
  for (const bool has_groups : {true, false}) {
    const NoiseTable table{has_groups, false};
    const Project project(
        "data: {train: rows.csv, target: y, weight: w, columns: {note: text}, text_components: 0, "
        "max_categories: 1}\nmodel: {hidden: []}\ntrain: {epochs: 30}");
    project.write("rows.csv", heading + join(table.lines(20), ""));
    project.train("out", {has_groups ? "data.group=who" : "data.ignore=[who]"});
    // Targets are scaled to a variance of 1. An estimate that leaks takes the loss below a fifth of
    // that.
    CHECK(project.curve("out", "train_loss").back() > 0.7);
  }
}

TEST_CASE("rows of a tiny weight hardly move the scaling") {
  const Project project("data: {train: rows.csv, target: y, weight: w}\ntrain: {epochs: 30}");
  const auto line = [](Random& random) {
    const double x = random.uniform();
    return fmt::format("{:.4f},1,{:.4f}", x, 2 * x);
  };
  project.write("rows.csv", table_of("x,w,y", 500, 0, line) +
                                "0.5,1e-20,1e6\n0.25,1e-20,2e6\n0.75,1e-20,3e6\n");
  project.write("new.csv", table_of("x,w,y", 100, 1, line));
  project.train("out");
  CHECK(evaluation(project, "out new.csv").at("rmse").number() < 0.05);
}

}  // namespace descent::test

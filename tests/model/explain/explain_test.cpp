#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "descent/model/explain/table_explanation.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/table/row_stream.hpp"
#include "descent/train/fit.hpp"
#include "support/tables.hpp"

namespace descent::test {
namespace {

Model trained_on(const Project& project, const std::string& data, const std::string& model) {
  const Config config =
      parse_config(fmt::format("data: {{train: {}, target: y, {}}}\nmodel: {{{}}}\noptimizer: "
                               "{{learning_rate: 0.01}}\ntrain: {{epochs: 10}}",
                               (project / "rows.csv").string(), data, model));
  MemoryLog log;
  return fit(load_table(config, log), config);
}

EditableTable rows_of(const Model& model, const std::filesystem::path& file) {
  MemoryLog log;
  return read_background(model, {{file}}, {}, log);
}

std::vector<double> explained(const Explainer& explainer, const Table& table) {
  std::vector<double> all;
  explainer.for_rows(
      table, [&](std::size_t, auto parts) { all.insert(all.end(), parts.begin(), parts.end()); });
  return all;
}

/// By the definition, for a table of numbers: each column's weighted gain over all subsets.
std::vector<double> exact_shapley(const Model& model, std::span<const float> row,
                                  const Table& background) {
  const std::size_t n = row.size();
  EditableTable mixed(background, background.rows());
  std::vector<double> gains(n);
  const auto weight = [&](int size) {
    return std::tgamma(size + 1) * std::tgamma(static_cast<double>(n) - size) / std::tgamma(n + 1);
  };
  for (unsigned subset = 0; subset < 1U << n; ++subset) {
    for (std::size_t cell = 0; cell < mixed.rows() * n; ++cell) {
      const std::size_t i = cell % n;
      mixed.row(cell / n)[i] = (subset >> i & 1U) != 0 ? row[i] : background.row(cell / n)[i];
    }
    const double mean =
        mean_prediction(model, mixed.table(), consecutive_rows(0, mixed.rows())).at(0);
    for (std::size_t i = 0; i < n; ++i) {
      const int size = std::popcount(subset);
      gains[i] += mean * ((subset >> i & 1U) != 0 ? weight(size - 1) : -weight(size));
    }
  }
  return gains;
}

std::string mixed_line(Random& random) {
  std::array<double, 6> x{};
  std::ranges::generate(x, [&] { return random.normal(); });
  return fmt::format("{:.3f},{:.3f}", fmt::join(x, ","),
                     x[0] * x[1] + 2 * x[2] + std::abs(x[3] - x[4]));
}

}  // namespace

TEST_CASE("explanations sum to the prediction, and are Shapley values over the training rows") {
  const Project project;
  project.write("rows.csv", table_of("a,b,c,d,e,f,y", 1500, 0, mixed_line));
  project.write("few.csv", table_of("a,b,c,d,e,f,y", 5, 1, mixed_line));
  project.write("one.csv", "a,b,c,d,e,f\n1.5,-1,0.7,2,0,1\n");
  for (const auto& [ignored, background, tolerance] :
       {std::tuple("[e, f]", "few.csv", 1e-5), {"[]", "few.csv", 0.05}, {"[]", "", 0.15}}) {
    CAPTURE(tolerance);
    const Model model = trained_on(project, fmt::format("ignore: {}", ignored), "hidden: [32]");
    const bool is_given = *background != 0;
    const EditableTable real = rows_of(model, project / (is_given ? background : "rows.csv"));
    const EditableTable one = rows_of(model, project / "one.csv");
    const std::vector<double> parts = explained(
        Explainer(model, {},
                  is_given ? std::optional(rows_of(model, project / background)) : std::nullopt),
        one.table());
    CHECK(std::reduce(parts.begin(), parts.end()) ==
          doctest::Approx(mean_prediction(model, one.table(), {0}).at(0)));
    CHECK(parts[0] ==
          doctest::Approx(
              mean_prediction(model, real.table(), consecutive_rows(0, real.rows())).at(0))
              .epsilon(0.02));
    const std::vector<double> exact = exact_shapley(model, one.table().row(0), real.table());
    for (std::size_t column = 0; column < exact.size(); ++column) {
      CHECK(std::abs(parts.at(1 + column) - exact[column]) < tolerance);
    }
  }
}

TEST_CASE("a rare value counts by its frequency, and the model keeps no rare number") {
  const Project project;
  int row = 0;
  project.write("rows.csv", table_of("flag,b,y", 2000, 0, [&](Random& random) {
                  const int flag = ++row % 100 == 0 ? 1 : 0;
                  const double b = random.uniform();
                  return fmt::format("{},{:.6f},{:.3f}", flag, b, 100 * flag + b);
                }));
  project.write("one.csv", "flag,b\n0,0.5\n");
  const Model model = trained_on(project, "validation: 0", "hidden: []");
  const EditableTable real = rows_of(model, project / "rows.csv");
  const std::vector<double> parts =
      explained(Explainer(model, {}), rows_of(model, project / "one.csv").table());
  const double effect =
      explained(Explainer(model, {}, rows_of(model, project / "one.csv")), real.table())
          .at(99 * 3 + 1);
  CHECK(effect > 50);
  CHECK(parts.at(1) == doctest::Approx(-effect / 100).epsilon(0.05));

  const EditableTable synthetic = background_rows(model, real.table());
  std::size_t kept = 0;
  for (std::size_t i = 0; i < synthetic.rows() * real.rows(); ++i) {
    kept +=
        synthetic.table().row(i / real.rows())[1] == real.table().row(i % real.rows())[1] ? 1 : 0;
  }
  CHECK(kept < 5);
}

TEST_CASE(
    "exchanging a column gives the prediction for the changed row, with every kind of input") {
  const Project project;
  project.write("rows.csv", table_of("a,b,shop,size,day,note,y", 600, 0, [](Random& random) {
                  const double a = random.normal();
                  const double b = random.normal();
                  const std::uint64_t shop = random.below(9);
                  const std::uint64_t size = random.below(3);
                  return fmt::format("{:.3f},{},s{},z{},2024-0{}-1{},word{} and w{},{:.3f}", a,
                                     random.below(9) == 0 ? "" : fmt::format("{:.3f}", b), shop,
                                     size, 1 + random.below(9), random.below(9), random.below(30),
                                     random.below(30),
                                     a * b + static_cast<double>((shop + size) % 2));
                }));
  for (const std::string layers :
       {"hidden: []",
        "hidden: [9], heads: 2, input_scale: true, extrapolate: true, monotone: {a: increasing}",
        "hidden: [9, 9], number_embedding: piecewise_linear, category_embedding: {min_categories: "
        "5}"}) {
    CAPTURE(layers);
    const Model model = trained_on(project, "generate: {}, columns: {note: text}", layers);
    EditableTable rows = rows_of(model, project / "rows.csv");
    RowMixer mixer(model, rows.table());
    for (std::size_t pair = 0; pair < 6; ++pair) {
      mixer.set_pair(pair, rows.table(), pair, rows.table(), 6 + pair);
    }
    mixer.start(6);
    Rows columns = consecutive_rows(0, 6);
    for (int step = 0; step < 8; ++step) {
      std::ranges::rotate(columns, columns.begin() + 1);
      mixer.exchange(columns);
      const PredictedBatch predicted = mixer.predict();
      for (std::uint32_t pair = 0; pair < 6; ++pair) {
        const Column& column = *mixer.inputs().at(columns[pair]);
        std::swap(rows.row(pair)[column.slot], rows.row(6 + pair)[column.slot]);
        CHECK(predicted.values(pair, 0) ==
              doctest::Approx(mean_prediction(model, rows.table(), {pair}).at(0)).epsilon(1e-4));
      }
    }
  }
}

}  // namespace descent::test

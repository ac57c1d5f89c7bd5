#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <numeric>

#include "descent/model/row_predictor.hpp"
#include "descent/table/row_stream.hpp"
#include "descent/train/fit.hpp"
#include "support/tables.hpp"

namespace descent::test {
namespace {

/// By the definition: each column's mean gain over all orders and background rows.
std::vector<double> exact_shapley(const Model& model, const Table& table) {
  const std::size_t columns = table.row(0).size();
  const auto cells = std::make_shared<std::vector<float>>(columns);
  Table mixed = table;
  mixed.set_rows({cells, cells->data()}, 1);
  BatchPredictor predictor(model, mixed);
  std::vector<double> gains(columns);
  double count = 0;
  for (const std::vector<float>& background : background_rows(model, table)) {
    std::vector<double> of_subset;
    for (std::size_t subset = 0; subset < 1U << columns; ++subset) {
      for (std::size_t i = 0; i < columns; ++i) {
        (*cells)[i] = (subset >> i & 1U) != 0 ? table.row(0)[i] : background[i];
      }
      predictor.for_rows(consecutive_rows(0, 1),
                         [&](std::size_t, auto values) { of_subset.push_back(values[0]); });
    }
    std::vector<std::uint32_t> order = consecutive_rows(0, columns);
    for (bool has_more = true; has_more;
         has_more = std::ranges::next_permutation(order).found, ++count) {
      std::size_t subset = 0;
      for (const std::uint32_t column : order) {
        gains[column] += of_subset[subset | 1U << column] - of_subset[subset];
        subset |= 1U << column;
      }
    }
  }
  std::ranges::transform(gains, gains.begin(), [&](double gain) { return gain / count; });
  return gains;
}

}  // namespace

TEST_CASE("explanations sum to the prediction, and are Shapley values or near them") {
  const Project project;
  project.write("rows.csv", table_of("a,b,c,d,e,f,y", 1500, 0, [](Random& random) {
                  std::array<double, 6> x{};
                  std::ranges::generate(x, [&] { return random.normal(); });
                  return fmt::format("{:.3f},{:.3f}", fmt::join(x, ","),
                                     x[0] * x[1] + 2 * x[2] + std::abs(x[3] - x[4]));
                }));
  for (const auto& [ignored, tolerance] : {std::pair("[e, f]", 1e-5), std::pair("[]", 0.05)}) {
    const Config config =
        parse_config(fmt::format("data: {{train: {}, target: y, ignore: {}}}\nmodel: {{hidden: "
                                 "[32]}}\noptimizer: {{learning_rate: 0.01}}",
                                 (project / "rows.csv").string(), ignored));
    MemoryLog log;
    const Model model = fit(load_table(config, log), config);
    RowReader reader(*model.schema);
    reader.read({{{"a", "1.5"}, {"b", "-1"}, {"c", "0.7"}, {"d", "2"}, {"e", "0"}, {"f", "1"}}},
                log);
    double prediction = 0;
    RowPredictor(model, reader.table())
        .for_rows(consecutive_rows(0, 1), 0,
                  [&](const auto& answer) { prediction = answer.numbers[0]; });
    std::vector<double> parts;
    Explainer(model, reader.table(), {}).for_rows([&](std::size_t, auto found) {
      parts.assign(found.begin(), found.end());
    });
    CHECK(std::reduce(parts.begin(), parts.end()) == doctest::Approx(prediction).epsilon(1e-6));
    const std::vector<double> exact = exact_shapley(model, reader.table());
    for (std::size_t column = 0; column < exact.size(); ++column) {
      CHECK(std::abs(parts.at(1 + column) - exact[column]) < tolerance);
    }
    CHECK(std::abs(exact[2] - 1.4) < 0.25);
  }
}

}  // namespace descent::test

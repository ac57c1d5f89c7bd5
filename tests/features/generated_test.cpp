#include <fmt/format.h>

#include <cmath>

#include "descent/features/encoded_outputs.hpp"
#include "descent/features/generated/cell_statistics.hpp"
#include "descent/features/moments.hpp"
#include "descent/formats/json.hpp"
#include "support/tables.hpp"
#include "table/encoded.hpp"

namespace descent::test {
namespace {

/// The target follows a / b, and the pair of shop and day. No column tells much by itself.
std::string shop_line(Random& random) {
  const double a = std::exp(2 * random.normal());
  const double b = a * (0.9 + 0.2 * random.uniform());
  const std::uint64_t shop = random.below(12);
  const std::uint64_t day = random.below(7);
  const double pair = Random(0, "pairs").fork(shop * 7 + day).normal();
  return fmt::format("{:.6g},{:.6g},{:.3f},s{},d{},{:.4f}", a, b, random.normal(), shop, day,
                     20 * (a / b - 1) + pair + 0.1 * random.normal());
}

const std::string shop_header = "a,b,noise,shop,day,y";

}  // namespace

TEST_CASE("generated features find a ratio and a pair of categories, and the page names them") {
  const Project project(
      "data: {train: rows.csv, target: y}\nmodel: {hidden: [16]}\ntrain: {epochs: 15}");
  project.write("rows.csv", table_of(shop_header, 3000, 0, shop_line));
  project.write("new.csv", table_of(shop_header, 500, 1, shop_line));
  project.train("plain");
  project.train("out", {"data.generate={}"});
  CHECK(evaluation(project, "plain new.csv").at("r2").number() < 0.7);
  CHECK(evaluation(project, "out new.csv").at("r2").number() > 0.95);
  check_mentions(project.read("out/report.html"), {"a / b", "target mean by shop and day"});

  output_of(project, "trainer explain out new.csv --out why.csv");
  const auto largest_of = [&](const std::string& column) {
    return std::ranges::max(project.numbers("why.csv", "contribution_" + column));
  };
  CHECK(largest_of("shop") > 0.5);
  CHECK(largest_of("noise") < 0.1);

  // Fine-tuning keeps them, whatever the new rows would choose.
  project.train("tuned",
                {"model.init_from=out", "data.train=new.csv", "optimizer.learning_rate=0"});
  CHECK(evaluation(project, "tuned rows.csv").at("rmse") ==
        evaluation(project, "out rows.csv").at("rmse"));
}

TEST_CASE("generated features: a target of noise gets none, also in copies and weighted rows") {
  const std::string noise = table_of(shop_header + ",w", 600, 0, [](Random& random) {
    const std::string line = shop_line(random);
    const double target = random.normal();
    return fmt::format("{},{:.4f},{:.4f}", line.substr(0, line.rfind(',')), target,
                       std::exp(1.5 * random.normal()));
  });
  const std::string rows = noise.substr(noise.find('\n') + 1);
  const Project project("data: {train: rows.csv, target: y, generate: {}}");
  const auto generates = [&](const std::string& table, const std::string& setting) {
    project.write("rows.csv", table);
    project.train("out", {"--overwrite", setting});
    return parse_json(project.read("out/diagnostics.json")).find("generated") != nullptr;
  };
  CHECK_FALSE(generates(noise, "data.ignore=[w]"));
  CHECK_FALSE(generates(noise + rows + rows + rows + rows, "data.ignore=[w]"));
  CHECK_FALSE(generates(noise, "data.weight=w"));
}

TEST_CASE("generated features survive saving, keep no rare pair, and a damaged one is refused") {
  CsvFixture fixture(table_of(shop_header, 2000, 0, shop_line) +
                     "1,1,0,s0,d9,50\n1,1,0,s0,d9,50\n");
  fixture.options.generate.emplace();
  const Encoder encoder = fit_on(fixture, consecutive_rows(0, 2002));
  REQUIRE_FALSE(encoder.generated().crosses.empty());
  for (const CrossFeature& cross : encoder.generated().crosses) {
    CHECK((cross.columns.size() == 1 || cross.keys.size() == std::size_t{12} * 7));
  }
  std::vector<float> quantiles;
  std::vector<float> tables;
  const Value saved = parse_json(to_json(encoder.to_value(quantiles, tables)));
  const Table table = fixture.load();
  CHECK(encode_all(table, Encoder::from_value(saved, quantiles, tables)) ==
        encode_all(table, encoder));
  const auto error_with = [&](const std::string& key, const Value& value) {
    Value damaged = saved;
    damaged.find("generated")->find("crosses")->items().front().set(key, value);
    return error_of([&] { Encoder::from_value(damaged, quantiles, tables); });
  };
  check_mentions(error_with("columns", Value::list({0, 7})), {"damaged"});
  check_mentions(error_with("keys", 1'000'000), {"damaged"});
  tables.pop_back();
  check_mentions(error_of([&] { Encoder::from_value(saved, quantiles, tables); }), {"damaged"});
}

TEST_CASE("a cell's mean and count are those of the other folds, by the rows' weights") {
  CsvFixture fixture(table_of("x,w,y", 300, 0, [](Random& random) {
    return fmt::format("{:.4f},{},{:.4f}", random.normal(), 1 + random.below(3), random.normal());
  }));
  fixture.options.weight = "w";
  const Table table = fixture.load();
  // Each three rows are a cluster, and a cell has rows of many clusters.
  Rows firsts;
  std::vector<std::int64_t> keys;
  for (std::uint32_t row = 0; row < 300; ++row) {
    firsts.push_back(row / 3 * 3);
    keys.push_back(row % 4);
  }
  const RowSet rows(table, consecutive_rows(0, 300), std::make_shared<const Rows>(firsts));
  const EncodedOutputs outputs(table);
  CellMoments all;
  for (const std::uint32_t row : rows.rows()) {
    all.add(outputs.of(row, 0), rows.weight(row));
  }
  const CellStatistics statistics(rows, fixture.options);
  const auto cells = CellStatistics::Cells::of(keys);
  const Floats means = statistics.measure(cells, 0).of_row;
  const Floats counts = statistics.measure(cells, std::nullopt).of_row;
  for (const std::uint32_t row : rows.rows()) {
    double sum = 0;
    double weight = 0;
    double seen = 0;
    for (const std::uint32_t other : rows.rows()) {
      if (encoding_fold_of(rows.clusters(), other) !=
          encoding_fold_of(rows.clusters(), row / 3 * 3)) {
        const double own = keys[other] == keys[row] ? rows.weight(other) : 0;
        sum += own * (outputs.of(other, 0) - all.mean()) / all.deviation();
        weight += own;
        seen += rows.weight(other);
      }
    }
    CHECK(means[row] == doctest::Approx(sum / (weight + 10)).epsilon(1e-4));
    CHECK(counts[row] == doctest::Approx(std::log1p(weight * 300 / seen)).epsilon(1e-4));
  }
}

TEST_CASE("under a split by time, a cell's mean is of earlier rows only") {
  // The target is -1 until it turns to 1, at time 150. The rows are not in the order of time.
  const auto time_of = [](int row) { return row * 7 % 300; };
  CsvFixture fixture(csv_of("x,t,y", 300, [&](int row) {
    return fmt::format("{}.5,{},{}", row % 9, time_of(row), time_of(row) < 150 ? "-1.5" : "1.5");
  }));
  fixture.options.time = "t";
  const Table table = fixture.load();
  const CellStatistics statistics(RowSet(table, consecutive_rows(0, 300)), fixture.options);
  const Floats means =
      statistics.measure(CellStatistics::Cells::of(std::vector<std::int64_t>(300)), 0).of_row;
  for (int row = 0; row < 300; ++row) {
    const int earlier = time_of(row) / 30 * 30;
    const int sum = std::max(earlier - 150, 0) - std::min(earlier, 150);
    CHECK(means[row] == doctest::Approx(sum / (earlier + 10.0)).epsilon(1e-4));
  }
}

TEST_CASE("generated features take nothing from a trend beyond the training range") {
  const Project project(
      "data: {train: rows.csv, target: y, generate: {}}\nmodel: {extrapolate: true}\ntrain: "
      "{epochs: 30}");
  project.write("rows.csv", table_of("a,b,y", 2000, 0, [](Random& random) {
                  const double a = 1 + random.uniform();
                  const double b = 1 + random.uniform();
                  return fmt::format("{:.4f},{:.4f},{:.4f}", a, b, a * b);
                }));
  project.write("far.csv", "a,b\n2.8,1.5\n2.95,1.5\n");
  project.train("out");
  check_mentions(project.read("out/report.html"), {"Generated features"});
  output_of(project, "trainer predict out far.csv --allow-drift --out answers.csv");
  const std::vector<double> answers = project.numbers("answers.csv", "prediction");
  CHECK((answers[1] - answers[0]) / 0.15 == doctest::Approx(1.5).epsilon(0.1));
}

}  // namespace descent::test

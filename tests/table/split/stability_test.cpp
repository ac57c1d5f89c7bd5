#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "descent/core/random.hpp"
#include "descent/table/split/split.hpp"
#include "table/loaded.hpp"

namespace descent::test {
namespace {

using Lines = std::vector<std::string>;

/// `name,group,x,kind,y`. The target has so many classes, or is a number for 0.
Lines random_lines(std::size_t count, std::uint64_t classes, Random random) {
  Lines lines;
  for (std::size_t row = 0; row < count; ++row) {
    const std::string target = classes > 0 ? fmt::format("c{}", random.below(classes))
                                           : fmt::format("{:.3f}", random.normal());
    lines.push_back(fmt::format("r{},g{},{:.4f},k{},{}\n", row, random.below(count / 4),
                                random.uniform(), random.below(5), target));
  }
  return lines;
}

/// By each row's name: its fold, or -1 for a test row.
std::map<std::string, int> places_of(const Lines& lines, bool is_grouped) {
  CsvFixture fixture("name,group,x,kind,y\n" + join(lines, ""));
  fixture.options.id = "name";
  fixture.options.validation = {};
  fixture.options.test.fraction = 0.1;
  fixture.options.group = is_grouped ? std::optional<std::string>("group") : std::nullopt;
  fixture.options.task =
      lines.front().find(",c") != std::string::npos ? Task::classification : Task::regression;
  const Table table = fixture.load();
  const std::vector<std::string_view> names = table.labels().ids();
  std::map<std::string, int> places;
  int fold = 0;
  for (const Split& split : partition_rows(table, fixture.options, 4, fixture.log).splits) {
    std::ranges::for_each(split.validation,
                          [&](std::uint32_t row) { places.emplace(names[row], fold); });
    std::ranges::for_each(split.test, [&](std::uint32_t row) { places.emplace(names[row], -1); });
    ++fold;
  }
  return places;
}

}  // namespace

TEST_CASE("a split follows the rows' content: their order moves none, and a deleted row few") {
  for (const std::uint64_t classes : {0, 3, 200}) {
    for (const bool is_grouped : {false, true}) {
      CAPTURE(classes);
      CAPTURE(is_grouped);
      Random random(static_cast<std::int64_t>(classes), "stability");
      Lines lines = random_lines(1200, classes, random);
      const auto before = places_of(lines, is_grouped);
      random.shuffle(std::span(lines));
      CHECK(places_of(lines, is_grouped) == before);
      std::ptrdiff_t moved = 0;
      for (int edit = 0; edit < 5; ++edit) {
        Lines fewer = lines;
        fewer.erase(fewer.begin() + edit);
        moved += std::ranges::count_if(places_of(fewer, is_grouped), [&](const auto& row) {
          return before.at(row.first) != row.second;
        });
      }
      CHECK(moved < 5 * 1200 / 25);
    }
  }
}

TEST_CASE("a group is one however it is spelt, and takes the copies of its rows along") {
  const std::vector<std::string> spellings{"{}", "{}.0", "00{}"};
  CsvFixture fixture(csv_of("x,who,y", 121, [&](int i) {
    // The last row is a copy of the first, in another group.
    return fmt::format("{}.25,{},{}", i % 120,
                       fmt::format(fmt::runtime(spellings[i % 3]), i == 120 ? 7 : i % 40), i % 2);
  }));
  fixture.options.group = "who";
  fixture.options.validation = {};
  for (const Split& fold : partition_rows(fixture.load(), fixture.options, 5, fixture.log).splits) {
    const auto has = [&](std::uint32_t row) {
      return std::ranges::binary_search(fold.validation, row);
    };
    for (std::uint32_t row = 0; row < 120; ++row) {
      CHECK(has(row) == has(row % 40));
    }
    CHECK(has(0) == has(7));
  }
}

TEST_CASE(
    "each grouped fold gets a rare class that has a group for each, whatever the groups' sizes") {
  Random random(0, "sizes");
  std::string csv = "x,who,y\n";
  for (int group = 0; group < 60; ++group) {
    for (std::uint64_t row = 0, rows = 1 + random.below(group == 0 ? 200 : 9); row < rows; ++row) {
      csv += fmt::format("{:.5f},g{},{}\n", random.uniform(), group,
                         group < 5 && row == 0 ? "ill" : "well");
    }
  }
  CsvFixture fixture(csv);
  fixture.options.group = "who";
  fixture.options.validation = {};
  const Table table = fixture.load();
  for (fixture.options.split_seed = 0; fixture.options.split_seed < 20;
       ++fixture.options.split_seed) {
    for (const Split& fold : partition_rows(table, fixture.options, 5, fixture.log).splits) {
      CHECK(std::ranges::count_if(fold.validation, [&](std::uint32_t row) {
              return table.row(row)[table.at("y").slot] == 0;
            }) == 1);
    }
  }
}

TEST_CASE("a backtest's folds each train on all that lies before their window") {
  CsvFixture fixture(csv_of("x,day,y", 10, [](int i) {
    return fmt::format("{}.5,2024-03-{},{}", i * i, 20 - i / 2, i % 2);
  }));
  fixture.options.time = "day";
  fixture.options.validation = {};
  fixture.options.test.fraction = 0.2;
  const Table table = fixture.load();
  const std::vector<Split> folds = partition_rows(table, fixture.options, 3, fixture.log).splits;
  CHECK(folds.at(0).train == Rows{8, 9});
  CHECK(folds.at(0).validation == Rows{6, 7});
  CHECK(folds.at(2).train == Rows{4, 5, 6, 7, 8, 9});
  CHECK(folds.at(2).validation == Rows{2, 3});
  CHECK(folds.at(2).test == Rows{0, 1});
  check_mentions(error_of([&] { partition_rows(table, fixture.options, 4, fixture.log); }),
                 {"train.folds", "too few distinct times"});
}

TEST_CASE("a resample draws each row as often as its weight says, and none of weight 0") {
  CsvFixture fixture(csv_of("x,w,y", 1000, [](int i) {
    return fmt::format("{}.5,{},{}", i * i, i < 100 ? 9 : 1, i % 2);
  }));
  fixture.options.weight = "w";
  fixture.options.test.files = {fixture.scratch.write("test.csv", "x,w,y\n1.25,0,1\n")};
  const Table table = fixture.load();
  const RowSet rows(table, consecutive_rows(0, table.rows()));
  CHECK(rows.size() == 1000);
  const Rows drawn = rows.resample(200);
  CHECK(drawn.size() == 200);
  CHECK(std::ranges::lower_bound(drawn, 100) - drawn.begin() == 100);
}

}  // namespace descent::test

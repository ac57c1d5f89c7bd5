#include "descent/table/split/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "descent/table/split/duplicates.hpp"
#include "table/loaded.hpp"

namespace descent::test {
namespace {

std::vector<Split> split_into_folds(const Table& table, const DataOptions& options,
                                    std::size_t folds) {
  MemoryLog log;
  return partition_rows(table, options, folds, log).splits;
}

Split split_rows(const Table& table, const DataOptions& options) {
  return split_into_folds(table, options, 0).front();
}

std::ptrdiff_t count_below(const Rows& rows, std::uint32_t bound) {
  return std::ranges::lower_bound(rows, bound) - rows.begin();
}

std::string sorted_by_label() {
  return csv_of("x,y", 100, [](int i) { return fmt::format("{},{}", i, i < 80 ? "a" : "b"); });
}

TEST_CASE("a file sorted by label gets a fair split that uses each row once") {
  CsvFixture fixture(sorted_by_label());
  fixture.options.test.fraction = 0.1;
  const Split split = split_rows(fixture.load(), fixture.options);
  CHECK(split.validation.size() == 20);
  CHECK(count_below(split.validation, 80) == 16);
  CHECK(split.test.size() == 10);
  CHECK(count_below(split.test, 80) == 8);
  std::vector<int> uses(100);
  for (const Rows& rows : {split.train, split.validation, split.test}) {
    CHECK(std::ranges::is_sorted(rows));
    for (const std::uint32_t row : rows) {
      ++uses.at(row);
    }
  }
  CHECK(uses == std::vector<int>(100, 1));
}

TEST_CASE("the seed decides the split, and validation does not move the test rows") {
  CsvFixture fixture(sorted_by_label());
  fixture.options.test.fraction = 0.1;
  const Table table = fixture.load();
  const Split first = split_rows(table, fixture.options);
  CHECK(split_rows(table, fixture.options).train == first.train);
  fixture.options.validation.fraction = 0;
  CHECK(split_rows(table, fixture.options).test == first.test);
  CHECK(split_rows(table, fixture.options).train.size() == 90);
  fixture.options.split_seed = 1;
  CHECK(split_rows(table, fixture.options).test != first.test);
}

TEST_CASE("a numeric target is drawn evenly from each tenth") {
  CsvFixture fixture(csv_of("x,y", 200, [](int i) { return fmt::format("1,{}", i * i); }));
  fixture.options.numeric = {"x"};
  const Split split = split_rows(fixture.load(), fixture.options);
  for (std::uint32_t tenth = 1; tenth <= 10; ++tenth) {
    CHECK(count_below(split.validation, 20 * tenth) == 4 * tenth);
  }
}

TEST_CASE("every class keeps a training row") {
  CsvFixture fixture("x,y\n1,rare\n2,a\n3,a\n4,a\n");
  fixture.options.validation.fraction = 0.9;
  const Split split = split_rows(fixture.load(), fixture.options);
  CHECK(split.train.size() == 2);
  CHECK(split.train.front() == 0);
}

TEST_CASE("a fraction that draws no row is refused, and files are taken whole") {
  CsvFixture fixture("x,y\n1,a\n2,b\n");
  check_mentions(error_of([&] { split_rows(fixture.load(), fixture.options); }),
                 {"data.validation", "too few rows"});
  fixture.options.validation = {.files = {fixture.scratch.write("v.csv", "x,y\n3,a\n")}};
  fixture.options.test = {.files = {fixture.scratch.write("t.csv", "x,y\n4,b\n5,a\n")}};
  const Split split = split_rows(fixture.load(), fixture.options);
  CHECK(split.train == Rows{0, 1});
  CHECK(split.validation == Rows{2});
  CHECK(split.test == Rows{3, 4});
}

TEST_CASE("copies of a row are found whether or not a weight lies among its inputs") {
  for (const std::string weight : {"w", "c"}) {
    CsvFixture file(csv_of("a,w,b,c,y", 200, [&](int i) {
      const int row = i % 100;
      return fmt::format("{0}.25,{1}.5,{0}.75,{2}.5,{3}", row, weight == "w" ? i : row,
                         weight == "c" ? i : row, row % 2);
    }));
    file.options.weight = weight;
    const std::vector<Duplicate> found = find_duplicates(file.load());
    CHECK(found.size() == 100);
    CHECK(
        std::ranges::all_of(found, [](Duplicate each) { return each.row == each.original + 100; }));
  }
}

TEST_CASE("a group stays on one side of a split") {
  CsvFixture fixture(
      csv_of("x,who,y", 100, [](int i) { return fmt::format("{},p{},{}", i * i, i % 20, i % 3); }));
  fixture.options.group = "who";
  const Split split = split_rows(fixture.load(), fixture.options);
  CHECK(split.validation.size() == 20);
  for (const std::uint32_t row : split.validation) {
    CHECK(std::ranges::binary_search(split.validation, (row + 20) % 100));
  }
}

/// Returns the folds, having checked that each holds every row once, and that each row but the
/// test rows is held out once.
std::vector<Split> checked_folds(CsvFixture& fixture, std::size_t count) {
  fixture.options.validation = {};
  const Table table = fixture.load();
  const Rows test = split_rows(table, fixture.options).test;
  std::vector<Split> folds = split_into_folds(table, fixture.options, count);
  REQUIRE(folds.size() == count);
  Rows held_out = test;
  for (const Split& fold : folds) {
    CHECK(fold.test == test);
    CHECK(std::ranges::is_sorted(fold.validation));
    held_out.insert(held_out.end(), fold.validation.begin(), fold.validation.end());
    std::vector<int> uses(table.rows());
    for (const Rows& rows : {fold.train, fold.validation, fold.test}) {
      std::ranges::for_each(rows, [&](std::uint32_t row) { ++uses.at(row); });
    }
    CHECK(uses == std::vector<int>(table.rows(), 1));
  }
  CHECK(held_out.size() == table.rows());
  CHECK(std::set(held_out.begin(), held_out.end()).size() == table.rows());
  return folds;
}

TEST_CASE("folds share out each class evenly, as the split's seed decides") {
  CsvFixture fixture(sorted_by_label());
  fixture.options.test.fraction = 0.1;
  const std::vector<Split> folds = checked_folds(fixture, 6);
  for (const Split& fold : folds) {
    CHECK(fold.validation.size() == 15);
    CHECK(count_below(fold.validation, 80) == 12);
  }
  CHECK(checked_folds(fixture, 6)[0].validation == folds[0].validation);
  fixture.options.split_seed = 1;
  CHECK(checked_folds(fixture, 6)[0].validation != folds[0].validation);
  fixture.options.split = SplitKind::random;
  checked_folds(fixture, 7);
}

TEST_CASE("classes of one row go round the folds") {
  CsvFixture fixture("x,y\n1,a\n5,b\n2,c\n9,d\n4,e\n7,e\n");
  for (const Split& fold : checked_folds(fixture, 3)) {
    CHECK(fold.validation.size() == 2);
  }
  checked_folds(fixture, 6);
  check_mentions(error_of([&] { checked_folds(fixture, 7); }), {"train.folds", "there are 6"});
}

TEST_CASE("a group stays in one fold") {
  CsvFixture fixture(
      csv_of("x,who,y", 100, [](int i) { return fmt::format("{},p{},{}", i * i, i % 20, i % 3); }));
  fixture.options.group = "who";
  fixture.options.test.fraction = 0.2;
  for (const Split& fold : checked_folds(fixture, 4)) {
    CHECK(fold.validation.size() == 20);
    for (const std::uint32_t row : fold.validation) {
      CHECK(std::ranges::binary_search(fold.validation, (row + 20) % 100));
    }
  }
  check_mentions(error_of([&] { checked_folds(fixture, 17); }), {"as many groups", "there are 16"});
}

TEST_CASE("a split by time holds out the latest rows") {
  CsvFixture fixture(csv_of("x,day,y", 10, [](int i) {
    return fmt::format("{},2024-03-{},{}", i * i, 20 - i / 2, i % 2);
  }));
  fixture.options.split = SplitKind::time;
  fixture.options.test.fraction = 0.2;
  CHECK(split_rows(fixture.load(), fixture.options).test == Rows{8, 9});
  fixture.options.time = "day";
  fixture.options.ignore = {"day"};
  const Split split = split_rows(fixture.load(), fixture.options);
  CHECK(split.test == Rows{0, 1});
  CHECK(split.validation == Rows{2, 3});
}

}  // namespace
}  // namespace descent::test

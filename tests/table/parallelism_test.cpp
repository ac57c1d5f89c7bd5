#include <fmt/format.h>

#include <array>

#include "descent/core/random.hpp"
#include "table/encoded.hpp"
#include "table/outcome.hpp"

namespace descent::test {
namespace {

constexpr std::array<Parallelism, 5> parallelisms{{{1, 1}, {2, 1}, {3, 37}, {2, 700}, {4, 20'000}}};

std::string_view any_among(Random& random, std::initializer_list<std::string_view> texts) {
  return std::data(texts)[random.below(texts.size())];
}

/// Rows with all that could be cut in the wrong place. `late` follows row 1200, which is past
/// the first chunk, from which the schema is guessed.
std::string nasty_csv(std::uint64_t seed, std::string_view late = {}) {
  Random random(seed, "nasty");
  std::string csv = "id,x,c,day,y\n";
  for (int row = 0; row < 1500; ++row) {
    csv += fmt::format("{},", row);
    csv += random.below(2) == 0 ? fmt::format("{}.5", random.below(100))
                                : any_among(random, {"", "NA", " -3 ", "1e3", "\"1,234.5\"", "$4"});
    csv += fmt::format(",{},", any_among(random, {"red", " \"a\nb\" ", "5\" nail", "\"\"\"\r\n\"",
                                                  "\",\"\"\n,\"", "K\u00F6ln", "7", "?", "\"\""}));
    csv += fmt::format("{}/03/2024,", 1 + random.below(28));
    csv += any_among(random, {"yes", "no", "\"no\""});
    csv += any_among(random, {"\n", "\n", "\r\n", "\r", "\n\n", "\n,,,,\n", "\r\n  \r\n"});
    csv += row == 1200 ? late : "";
  }
  return csv + "1500,1,red,01/03/2024,no";
}

/// Also compares with a cache.
std::string agreed_outcome(std::string_view csv) {
  CsvFixture fixture(csv);
  const std::string outcome = outcome_of_load(fixture.options, at_once);
  CHECK(outcome_of_load(fixture.options, {}) == outcome);
  for (const Parallelism parallelism : parallelisms) {
    CHECK(outcome_of_load(fixture.options, parallelism) == outcome);
  }
  fixture.options.cache = {true, fixture.options.train.front().parent_path() / "tables"};
  CHECK(outcome_of_load(fixture.options, {3, 100}) == outcome);
  return outcome;
}

TEST_CASE("a table is the same for any threads and chunks, and in one pass or two") {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    check_mentions(agreed_outcome(nasty_csv(seed)), {"1501 rows", "'id' is ignored"});
  }
  check_mentions(agreed_outcome(nasty_csv(3, "7,1,new,01/03/2024 10:30,maybe\n7,1,red,,\n")),
                 {"1502 rows", "3 classes", "dates with times", "dropped 1 of 1503"});
}

TEST_CASE("a guess from the first rows never outlasts a later row that refutes it") {
  const auto ending_in = [](std::string_view usual, std::string_view last) {
    return agreed_outcome(csv_of("x,z,y", 1500, [&](int i) {
      return fmt::format("{},{},{}", i < 1499 ? usual : last, i % 7, i % 2);
    }));
  };
  check_mentions(ending_in("5", "6"), {"5 to 6"});
  check_mentions(ending_in("\"1,234\"", "\"1,5\""), {":1501:", "decimal comma"});
  check_mentions(agreed_outcome(csv_of("x,y", 1500,
                                       [](int i) {
                                         return fmt::format("{},{}", 1'700'000'000 - 3 * i,
                                                            i < 1499 ? "1" : "2.5");
                                       })),
                 {"task: regression"});
  check_mentions(agreed_outcome(csv_of(
                     "x,y", 1500,
                     [](int i) { return fmt::format("01/{}/2024,{}", i < 1497 ? 1 : 13, i % 2); })),
                 {"month_first"});
}

TEST_CASE("the first fault of a file is reported, with its line, for any threads and chunks") {
  const auto with_faults = [](std::string_view first, std::string_view second) {
    return agreed_outcome(csv_of("x,c,y", 30'000, [&](int i) {
      const std::string usual = fmt::format("{},\"a\nb\",{}", i % 9, i % 2);
      return std::string(i == 15'000 ? first : i == 15'010 ? second : usual);
    }));
  };
  check_mentions(with_faults("1,a", "1,a,1,1"), {":30002:", "ends before"});
  check_mentions(with_faults("1,\"a\"b,1", "1,a"), {":30002:", "not closed at the cell's end"});
  check_mentions(with_faults("1e39,a,1", "inf,a,1"), {":30002:", "too large"});
  check_mentions(with_faults("junk,a,1", "more,a,1"), {":30002:", "'junk'"});
  check_mentions(with_faults({"1,\0,1", 5}, "1,a,1"), {":30002:", "zero byte"});
}

TEST_CASE("a stream gives the same rows, in order, for any threads and chunks") {
  CsvFixture fixture(nasty_csv(0));
  const Schema schema = fixture.load().schema();
  const auto path = fixture.scratch.write("new.csv", nasty_csv(1, "7,1,red,,\n"));
  const auto streamed = [&](Parallelism parallelism) {
    return outcome_of_stream(schema, {path},
                             {.with_targets = true, .carry = {"id"}, .parallelism = parallelism});
  };
  const std::string whole = streamed({});
  check_mentions(whole, {"\n0=0 ", "\n1500=1500 ", "dropped 1 of 1502"});
  for (const Parallelism parallelism : parallelisms) {
    CHECK(streamed(parallelism) == whole);
  }
}

}  // namespace
}  // namespace descent::test

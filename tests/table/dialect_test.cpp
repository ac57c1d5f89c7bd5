#include <fmt/format.h>

#include "descent/core/random.hpp"
#include "table/loaded.hpp"

namespace descent::test {
namespace {

double first_value(CsvFixture& fixture) {
  const Table table = fixture.load();
  return table.at("x").value_in(table.row(0));
}

TEST_CASE("a table gives the same cells however its numbers and dates are spelt") {
  const auto fingerprint = [](const char* form) {
    Random random(1, "spelling");
    return CsvFixture(csv_of("x,day,y", 200,
                             [&](int i) {
                               const auto number = random.below(1'000'000);
                               const auto day = random.below(300);
                               return fmt::format(fmt::runtime(form), 1 + number % 999,
                                                  number / 1000, i % 100, 1 + day % 28,
                                                  1 + day % 12, i % 2);
                             }))
        .load()
        .fingerprint();
  };
  const std::uint64_t plain = fingerprint("{0}{1:03}.{2:02},2024-{4:02}-{3:02},{5}");
  CHECK(plain == fingerprint(R"("${0},{1:03}.{2:02}",{4}/{3}/2024,{5})"));
  CHECK(plain == fingerprint(R"("{0}.{1:03},{2:02} €",{3:02}.{4:02}.24,{5})"));
}

TEST_CASE("the decimal mark is decided on all of a file's cells, but not on one") {
  const auto with_last = [](std::string_view last) {
    return csv_of("x,z,y", 3000, [&](int i) {
      return fmt::format("{}.918,{},{}", 93 + i % 2, i == 2999 ? last : "1", i % 2);
    });
  };
  check_mentions(CsvFixture(with_last(R"("0,5")")).error(), {"rows.csv:3001", "decimal comma"});
  CsvFixture comma(with_last(R"("0,5")") + "1.000,\"1,5\",0\n1.000,\"2,5\",0\n");
  CHECK(first_value(comma) == 93918);
  check_mentions(CsvFixture("x;y\n987;a\n1.234;b\n").error(), {"rows.csv:3", "data.decimal"});
  CsvFixture open(with_last("2"));
  CHECK(first_value(open) == doctest::Approx(93.918));
  check_mentions(open.logged(), {"either decimal mark", "data.decimal"});
  open.options.cells.decimal = Decimal::comma;
  CHECK(first_value(open) == 93918);
  check_mentions(CsvFixture("x,y\n1.5,a\n\"2,5\",b\n").error(), {"rows.csv:3", "decimal comma"});
}

TEST_CASE("a target that breaks the decimal mark is an error, not a set of classes") {
  CsvFixture fixture(
      csv_of("x;y", 50, [](int i) { return fmt::format("{};0.43{}", i % 7, 10 + i); }));
  fixture.options.cells.decimal = Decimal::comma;
  check_mentions(fixture.error(), {"rows.csv:2", "data.decimal=point"});
}

TEST_CASE("a numeric marker matches where decimal commas start late") {
  CsvFixture fixture(csv_of("x;y", 1500, [](int i) {
    return fmt::format("{};{}", i < 1200 ? "1" : i % 5 == 0 ? "-999,0" : "2,5", i % 2);
  }));
  fixture.options.cells.missing = {"-999"};
  CHECK(fixture.load().at("x").note == "1 to 2.5, 60 missing");
}

TEST_CASE("the order of day and month is decided on all of a column's cells, or asked for") {
  constexpr double first_of_february = 31 * seconds_per_day;
  CsvFixture proven("x,y\n01/02/1970,a\n13/02/1970,b\n");
  CHECK(first_value(proven) == first_of_february);
  CsvFixture open("x,y\n01/02/1970,a\n03/02/1970,b\n");
  check_mentions(open.error(), {"rows.csv:2", "data.date_order"});
  check_mentions(CsvFixture("x,y\n01/02/1970,a\n03/02/1970,b\n13/02/1970,b\n").error(),
                 {"rows.csv:2", "data.date_order"});
  open.options.cells.date_order.columns["X"] = DateOrder::month_first;
  CHECK(first_value(open) == seconds_per_day);
  check_mentions(CsvFixture("x,y\n13/02/1970,a\n02/13/1970,b\n").error(), {"one order"});
}

}  // namespace
}  // namespace descent::test

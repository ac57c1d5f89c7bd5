#include <fmt/format.h>

#include "data/loaded.hpp"
#include "descent/core/random.hpp"
#include "descent/data/date.hpp"
#include "descent/data/number.hpp"

namespace descent::test {
namespace {

double first_value(CsvFixture& fixture) {
  const Table table = fixture.load();
  return table.at("x").value_in(table.row(0));
}

TEST_CASE("numbers are read however they are spelt") {
  for (const char* text : {"-1234.5", "-1,234.50", "(1,234.5)", "($1,234.50)", "$-1234.5",
                           "-€1 234.5", "\u22121'234.5", "-1234.5 %", "1234.5-", "-1.2345e3"}) {
    CHECK_MESSAGE(parse_number(text) == -1234.5, std::string(text));
  }
  for (const char* text :
       {"1234,5", "1.234,5", "1\u00A0234,50\u00A0€", "+1\u202F234,5", "1.234,50 kr."}) {
    CHECK_MESSAGE(parse_number(text, Decimal::comma) == 1234.5, std::string(text));
  }
  CHECK(parse_number("12,34,567") == 1234567);
  CHECK(parse_number("$-") == 0);
  CHECK(parse_number("-   €") == 0);
  for (const char* text :
       {"", "1,23", "0,123", "1234,567", "1.5x", "--1", "(-1)", "$", "1 2", "nan", "-", "-%"}) {
    CHECK_MESSAGE(!parse_number(text), std::string(text));
  }
}

TEST_CASE("only a whole text is a number") {
  CHECK(parse_number("+1.5e2") == 150.0);
  CHECK(parse_number("010") == 10.0);
  CHECK(parse_number("-.5") == -0.5);
  for (const char* text : {"+", "+-1", "0x10", "1,5"}) {
    CHECK_FALSE(parse_number(text).has_value());
  }
}

TEST_CASE("dates are read however they are spelt") {
  // date -u -d 2024-03-05T14:30 +%s
  constexpr double moment = 1709649000;
  for (const char* text :
       {"2024-03-05T14:30:00Z", "2024/3/5 14:30", "2024-03-05 16:00:00.000+01:30",
        "05.03.2024 14:30", "5/3/24 2:30 PM", "05-Mar-24 14:30", "March 5th, 2024 2:30pm",
        "Tue, 05 Mar 2024 09:30:00 -0500", "05MAR2024:14:30:00", "05/Mar/2024:14:30:00 +0000",
        "5/3/24, 2:30\u202FPM"}) {
    CHECK_MESSAGE(parse_date(text).day_first == moment, std::string(text));
  }
  CHECK(parse_date("03/05/2024 14:30").month_first == moment);
  for (const char* text : {"2023-02-29", "1.2.10", "555-12-3456", "2024-03-05x", "10.0.0.1"}) {
    CHECK_MESSAGE(!parse_date(text).day_first, std::string(text));
  }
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

TEST_CASE("the decimal mark is decided on all of a file's cells") {
  const auto with_last = [](std::string_view last) {
    return csv_of("x,z,y", 3000, [&](int i) {
      return fmt::format("{}.918,{},{}", 93 + i % 2, i == 2999 ? last : "1", i % 2);
    });
  };
  CsvFixture comma(with_last(R"("0,5")"));
  CHECK(first_value(comma) == 93918);
  CsvFixture open(with_last("2"));
  CHECK(first_value(open) == doctest::Approx(93.918));
  check_mentions(open.logged(), {"either decimal mark", "data.decimal"});
  open.options.decimal = Decimal::comma;
  CHECK(first_value(open) == 93918);
  check_mentions(CsvFixture("x,y\n1.5,a\n\"2,5\",b\n").error(), {"rows.csv:2", "rows.csv:3"});
}

TEST_CASE("the order of day and month is decided on all of a column's cells, or asked for") {
  constexpr double first_of_february = 31 * seconds_per_day;
  CsvFixture proven("x,y\n01/02/1970,a\n13/02/1970,b\n");
  CHECK(first_value(proven) == first_of_february);
  CsvFixture open("x,y\n01/02/1970,a\n03/02/1970,b\n");
  check_mentions(open.error(), {"rows.csv:2", "data.date_order"});
  open.options.date_order.columns["X"] = DateOrder::month_first;
  CHECK(first_value(open) == seconds_per_day);
  check_mentions(CsvFixture("x,y\n13/02/1970,a\n02/13/1970,b\n").error(), {"one order"});
}

}  // namespace
}  // namespace descent::test

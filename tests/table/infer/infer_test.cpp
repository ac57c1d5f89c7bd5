#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "descent/core/random.hpp"
#include "table/loaded.hpp"

namespace descent::test {
namespace {

using Names = std::vector<std::string>;
using Spell = std::function<std::string(int row)>;

/// A table with the column `name`, another input, and a target of classes.
CsvFixture with_column(const std::string& name, int rows, const Spell& spell) {
  return CsvFixture(csv_of(name + ",other,y", rows, [&](int i) {
    return fmt::format("\"{}\",{}.5,{}", spell(i), i % 7, i % 2);
  }));
}

/// Its cells are these, again and again.
Column column_of(const Names& cells) {
  return with_column("x", 120, [&](int i) { return cells[i % cells.size()]; }).load().at("x");
}

std::vector<double> values_of(const Names& cells) {
  const Table table =
      with_column("x", static_cast<int>(cells.size()), [&](int i) { return cells[i]; }).load();
  std::vector<double> values;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    values.push_back(table.at("x").value_in(table.row(row)));
  }
  return values;
}

double start_of(std::int16_t year) { return Date{year}.seconds(0); }

}  // namespace

TEST_CASE("spellings of one category are one, under the commonest") {
  CHECK(column_of({"SPAM", "Spam", "Ham", "Spam", "ｓｐａｍ"}).categories == Names{"Spam", "Ham"});
  CHECK(column_of({"New York", "new\u00A0 york", "NY", "ny"}).categories ==
        Names{"New York", "NY"});
  CHECK(column_of({"yes", "No", "TRUE", "0", "Y", "no"}).categories == Names{"yes", "No"});
  CHECK(column_of({"06108", "6108", "6108.0", "01067"}).categories == Names{"06108", "01067"});
  for (const Names& apart :
       {Names{"a", "A", "b"}, Names{"aa", "Aa", "AA"}, Names{"f", "n", "t", "y"},
        Names{"01", "001", "02"}, Names{"250.1", "250.10", "V45", "E880"}}) {
    CHECK(column_of(apart).categories == apart);
  }
}

TEST_CASE("NA is a code among codes, and else a missing cell") {
  CHECK(column_of({"EU", "NA", "AS"}).categories == Names{"EU", "NA", "AS"});
  CHECK(column_of({"NA", "EMEA", "APAC"}).categories.size() == 3);
  CHECK(column_of({"M", "NA", "F"}).categories == Names{"M", "F"});
  CHECK(column_of({"YES", "NA", "NO"}).categories.size() == 2);
  CsvFixture target("x,y\n1,EU\n9,NA\n2,US\n3,\n");
  CHECK(target.load().at("y").categories == Names{"EU", "NA", "US"});
  CHECK(target.load().at("x").note == "1 to 9");
  target.options.cells.missing = {"NA"};
  CHECK(target.load().rows() == 2);
}

TEST_CASE("amounts, percentages and times are numbers") {
  CHECK(values_of({"50%", "0.25", "125 %"}) == std::vector{0.5, 0.25, 1.25});
  CHECK(values_of({"26.5 kg", "3kg", "0"}) == std::vector{26.5, 3.0, 0.0});
  const auto power = [](int i) { return i == 7 ? "bhp" : fmt::format("{}.5 bhp", i); };
  CHECK(with_column("x", 50, power).load().at("x").note == "0.5 to 49.5 bhp, 1 missing");
  CHECK(values_of({"$56.5M", "$700K", "$5"}) == std::vector{56.5e6, 7e5, 5.0});
  CHECK(values_of({"14:30", "2:30 PM", "0:00:07"}) == std::vector{52200.0, 52200.0, 7.0});
  CHECK(values_of({"1h 30m", "45m", "2h"}) == std::vector{5400.0, 2700.0, 7200.0});
  CHECK(values_of({"45:10", "59:00", "31:00", "12:30", "1:00:05"}) ==
        std::vector{2710.0, 3540.0, 1860.0, 750.0, 3605.0});
  CsvFixture target(csv_of("x,y", 50, [](int i) { return fmt::format("{},{}.5 kg", i % 7, i); }));
  CHECK(target.load().task() == Task::regression);
  CHECK(target.load().at("y").unit == "kg");
}

TEST_CASE("a stray unit is an error, but codes that look like units are categories") {
  const auto error_with = [](const Spell& spell) { return with_column("x", 200, spell).error(); };
  check_mentions(error_with([](int i) { return fmt::format("{} {}", i, i == 2 ? "lb" : "kg"); }),
                 {"rows.csv:4", "'lb'", "'kg'"});
  check_mentions(error_with([](int i) { return fmt::format("{}{}", i % 90, i == 7 ? "" : "%"); }),
                 {"percent"});
  for (const Names& codes :
       {Names{"1st", "2nd", "3rd"}, Names{"2WD", "4WD", "AWD"}, Names{"1", "2", "3+"}}) {
    CHECK(column_of(codes).categories == codes);
  }
  const auto address = [](int i) { return fmt::format("{} {:c}x Road", i, 'A' + i % 26); };
  CHECK(with_column("x", 200, address).load().at("x").kind == ColumnKind::ignored);
}

TEST_CASE(
    "short codes are categories or classes, and a letter multiplies only where it is meant to") {
  for (const Names& codes :
       {Names{"1A", "2A", "3A"}, Names{"2G", "3G", "4G", "5G"}, Names{"1B", "2B", "3B"}}) {
    CHECK(column_of(codes).categories == codes);
    CsvFixture target(csv_of(
        "x,y", 60, [&](int i) { return fmt::format("{}.5,{}", i, codes[i % codes.size()]); }));
    CHECK(target.load().at("y").categories == codes);
  }
  CHECK(values_of({"2019M01", "2020M01"}) == std::vector{start_of(2019), start_of(2020)});
  const auto typo = [](int i) { return i == 3 ? "5B" : std::to_string(i * i); };
  check_mentions(with_column("x", 50, typo).error(), {"rows.csv:5", "'5B' is not a number"});
  CHECK(column_of({"850", "12K", "1.5B", "3B"}).note == "850 to 3e+09");
  const auto size = [](int i) { return fmt::format("{}{}", 100 + i, "BKM"[i % 3]); };
  check_mentions(with_column("x", 50, size).error(), {"'x'", "bytes or billions"});
}

TEST_CASE("times of two fields beside times of three are read on evidence, or refused") {
  CHECK(values_of({"0:01:05", "1:02.5", "0:02:00"}) == std::vector{65.0, 62.5, 120.0});
  CHECK(values_of({"1:00:05", "59:30", "1:10:00"}) == std::vector{3605.0, 3570.0, 4200.0});
  CHECK(values_of({"11 AM", "4 PM", "3pm"}) == std::vector{39600.0, 57600.0, 54000.0});
  check_mentions(CsvFixture("x,y\n1:02:10,a\n5:30,b\n").error(), {"rows.csv:3", "as h:mm:ss"});
  CsvFixture guessed("x,y\n5:30,a\n20:00,b\n");
  CHECK(guessed.load().at("x").note == "19800 to 72000 seconds");
  check_mentions(guessed.logged(), {"'x'", "read as hours and minutes"});
}

TEST_CASE("classes that are equal only as numbers stay apart, except under the basic rules") {
  for (const char* csv : {"x,y\n1,01\n5,001\n2,02\n", "x,y\n1,250.1\n5,250.10\n2,401.9\n"}) {
    CsvFixture fixture(csv);
    fixture.options.task = Task::classification;
    CHECK(fixture.load().at("y").categories.size() == 3);
    fixture.options.format = 1;
    CHECK(fixture.load().at("y").categories.size() == 2);
  }
}

TEST_CASE("markers never turn a column of numbers into categories") {
  const auto marked = [](const Names& markers) {
    return with_column("x", 200, [&](int i) {
      return i % 5 < std::ssize(markers) ? markers[i % 5] : fmt::format("{}.5", i);
    });
  };
  CsvFixture one = marked({"<LOD"});
  CHECK(one.load().at("x").note == "1.5 to 199.5, 40 missing or odd");
  check_mentions(one.logged(), {"40 of its 200 cells", "rows.csv:2", "'<LOD'"});
  one.options.format = 2;
  CHECK(one.load().at("x").missing == Names{"<LOD"});
  CsvFixture two = marked({"<LOD", ">ULOQ"});
  CHECK(two.load().at("x").forms == Names{"<lod", ">uloq"});
  two.options.cells.columns["x"] = {.type = ColumnKind::numeric, .invalid = InvalidCells::missing};
  CHECK(two.load().at("x").note == "2.5 to 199.5, 80 missing");
  const auto six = [](int i) {
    return fmt::format("{}{}.5", i % 4 == 0 ? "<" : "", i % 4 == 0 ? i % 24 : i);
  };
  CHECK(with_column("x", 200, six).load().at("x").forms == Names{"<#"});
}

TEST_CASE("a number that recurs far outside the rest is named") {
  const auto log_with = [](int value) {
    CsvFixture fixture = with_column(
        "x", 100, [&](int i) { return std::to_string(i % 20 == 0 ? value : 20 + i % 60); });
    fixture.load();
    return fixture.logged();
  };
  check_mentions(log_with(-200), {"-200 recurs", "in 5 rows", "data.numeric"});
  check_mentions(log_with(999), {"999 recurs"});
  CHECK_FALSE(contains(log_with(0), "recurs"));
}

TEST_CASE("a far value is a sentinel only if it looks like a code, or stands beside many values") {
  CHECK(column_of({"1000", "2000", "10000"}).forms.empty());
  CHECK(column_of({"10115", "10117", "10119", "20095", "80331"}).forms.empty());
  CHECK(column_of({"1", "2", "3", "98", "99"}).forms == Names{"99", "98"});
  CHECK(column_of({"20", "45", "70", "-999", "-998", "9999"}).forms.size() == 3);
  const auto panel = [](int i) { return std::to_string(i % 5 == 1 ? -999 : i % 53); };
  CHECK(with_column("x", 40'400, panel).load().at("x").forms == Names{"-999"});
  const auto stock = [](int i) {
    return fmt::format("{}{}", 20'000 + i % 50, Names{"", "", "", "A", "B", "C", ""}[i % 7]);
  };
  CHECK(with_column("x", 900, stock).load().at("x").kind == ColumnKind::categorical);
}

TEST_CASE("such a number is a form, or in a declared column matches the marker that is advised") {
  for (const auto& [marker, unit] : {std::pair("-999.9", ""), std::pair("-200", " kg"),
                                     std::pair("-999", "%"), std::pair("99999999", "")}) {
    const std::string sentinel = marker + std::string(unit);
    const std::string suffix = unit;
    CsvFixture fixture = with_column(
        "x", 100, [&](int i) { return i % 10 == 0 ? sentinel : std::to_string(i) + suffix; });
    CHECK(fixture.load().at("x").forms == Names{marker});
    fixture.options.numeric = {"x"};
    CHECK(fixture.load().at("x").forms.empty());
    check_mentions(fixture.logged(), {fmt::format("missing: [\"{}\"]", marker)});
    fixture.options.cells.columns["x"].missing = {marker};
    check_mentions(fixture.load().at("x").note, {", 10 missing"});
  }
}

TEST_CASE("zero-padded digits are codes, unless they are strays") {
  CHECK(column_of({"01067", "80331"}).kind == ColumnKind::categorical);
  const auto stray = [](int i) { return i == 3 ? "007" : std::to_string(i * i); };
  CHECK(with_column("x", 50, stray).load().at("x").kind == ColumnKind::numeric);
}

TEST_CASE("dates may lack a day or separators, and placeholders are missing") {
  for (const Names& cells : {Names{"1971-01", "1972-01"}, Names{"19710101", "19720101"},
                             Names{"Jan-71", "January 1972"}, Names{"197101", "197201"}}) {
    CHECK(values_of(cells) == std::vector{start_of(1971), start_of(1972)});
  }
  for (const char* placeholder :
       {"9999-12-31 23:59:59", "0001-01-01", "0000-00-00", "1900-01-01", "99991231"}) {
    CHECK(column_of({"2020-01-01", "2021-01-01", placeholder}).note == "dates, 40 missing");
  }
  CHECK(column_of({"1899-06-01", "1900-01-01", "1900-01-01"}).note == "dates");
  const auto mistyped = [](int i) {
    return i == 1 ? "1020-03-05" : i % 5 == 0 ? "1900-01-01" : "2020-03-05";
  };
  CHECK(with_column("x", 100, mistyped).load().at("x").note == "dates, 20 missing");
  CHECK(values_of({"1900-01-01 00:00:00", "1900-01-01 14:30:00"}) ==
        std::vector{start_of(1900), start_of(1900) + 52200});
  CsvFixture none =
      with_column("x", 20, [](int i) { return i % 2 == 0 ? "1900-01-01" : "9999-12-31"; });
  none.load();
  check_mentions(none.logged(), {"'x': every cell is read as missing"});
}

TEST_CASE("dates in digits may end in .0, and 0 or nines among them are missing") {
  CHECK(values_of({"19710101.0", "19720101.0"}) == std::vector{start_of(1971), start_of(1972)});
  for (const Names& form :
       {Names{"0101", "0"}, Names{"0101", "99999999"}, Names{"01", "0"}, Names{"01", "999999"}}) {
    const auto spell = [&](int i) {
      return i % 5 == 0 ? form[1] : std::to_string(1920 + i) + form[0];
    };
    CHECK(with_column("x", 100, spell).load().at("x").note == "dates, 20 missing");
  }
  CHECK(column_of({"0", "0", "200001", "0"}).kind == ColumnKind::numeric);
}

TEST_CASE("two-digit years take the century that keeps their column together") {
  CHECK(values_of({"1/1/40", "1/1/68", "1/1/99", "1/1/03"}) ==
        std::vector{start_of(1940), start_of(1968), start_of(1999), start_of(2003)});
  CHECK(values_of({"1/1/24", "1/1/55"}) == std::vector{start_of(2024), start_of(2055)});
}

TEST_CASE("where the year could come first or last, the cells must tell, or a key") {
  const auto dates = [](const char* form, int first_year) {
    return with_column("x", 200, [=](int i) {
      return fmt::format(fmt::runtime(form), (first_year + i % 9) % 100, 1 + i % 12, 1 + i % 28);
    });
  };
  const std::uint64_t plain = dates("20{:02}-{:02}-{:02}", 15).load().fingerprint();
  CHECK(dates("{2:02}/{1:02}/{0:02}", 15).load().fingerprint() == plain);
  CsvFixture open = dates("{:02}-{:02}-{:02}", 15);
  check_mentions(open.error(), {"'x'", "year first or last", "data.date_order", "format"});
  open.options.cells.date_order.everywhere = DateOrder::year_first;
  CHECK(open.load().fingerprint() == plain);
  CHECK(dates("{:02}-{:02}-{:02}", 90).load().fingerprint() ==
        dates("19{:02}-{:02}-{:02}", 90).load().fingerprint());
}

TEST_CASE("a declared format is the only one") {
  CsvFixture fixture("x,y\n86400000,a\n0,b\n");
  fixture.options.cells.columns["x"] = {.type = ColumnKind::date, .format = "unix_milliseconds"};
  CHECK(fixture.load().row(0)[0] == 1);
  fixture.options.cells.columns["x"].format = "%d %m %Y";
  check_mentions(fixture.error(), {"rows.csv:2", "'%d %m %Y'"});
  fixture.options.cells.columns["x"].format = "yyyy-mm-dd";
  check_mentions(fixture.error(), {"data.columns.x.format"});
  fixture.options.cells.columns["x"] = {.type = ColumnKind::date};
  fixture.options.categorical = {"x"};
  check_mentions(fixture.error(), {"data.columns", "also in data.categorical"});
}

TEST_CASE(
    "a counter is kept if it is named for a quantity, and an unnamed column if it is no index") {
  const auto kind = [](const std::string& name, const Spell& spell) {
    return with_column(name, 50, spell).load().columns().front().kind;
  };
  const Spell counter = [](int i) { return std::to_string(i + 1); };
  CHECK(kind("WeekNo", counter) == ColumnKind::numeric);
  CHECK(kind("age_in_years", counter) == ColumnKind::numeric);
  CHECK(kind("PassengerId", counter) == ColumnKind::ignored);
  CHECK(kind("", [](int i) { return std::to_string(i * 37 % 211); }) == ColumnKind::ignored);
  CHECK(kind("", [](int i) { return std::to_string(i % 30); }) == ColumnKind::ignored);
  CHECK(kind("", [](int i) { return std::to_string(10'000 + i * 37 % 211 * 4001); }) ==
        ColumnKind::ignored);
  CHECK(kind("", [](int i) { return std::to_string(i * 7 % 11); }) == ColumnKind::numeric);
  CHECK(kind("", [](int i) { return std::to_string(i) + ".5"; }) == ColumnKind::numeric);
}

TEST_CASE("numbers under the name of an ID are ignored, or are categories if they recur") {
  const auto kind = [](const std::string& name, std::int64_t first, int values) {
    return with_column(name, 300, [&](int i) { return std::to_string(first + i * 7919 % values); })
        .load()
        .columns()
        .front()
        .kind;
  };
  for (const char* name : {"customer_id", "userId", "ID", "Order ID", "movieid", "index"}) {
    CHECK(kind(name, 5000, 100'003) == ColumnKind::ignored);
    CHECK(kind(name, 5000, 41) == ColumnKind::categorical);
  }
  for (const char* name : {"paid", "fluid", "price_index", "width"}) {
    CHECK(kind(name, 5000, 100'003) == ColumnKind::numeric);
  }
  CHECK(kind("card", std::int64_t{1} << 60U, 3) == ColumnKind::categorical);
}

TEST_CASE("addresses and product names are text, and codes beside numbers are categories") {
  const Names words{"Elm", "Oak", "Birch", "Maple", "Cedar", "Willow", "Hazel"};
  for (const char* pattern : {"{0} {1} St", "{1} X{0} 500ml", "Flat 2, {0} {1} Road"}) {
    CsvFixture fixture = with_column(
        "x", 300, [&](int i) { return fmt::format(fmt::runtime(pattern), 100 + i, words[i % 7]); });
    fixture.options.detect_text = true;
    CHECK(fixture.load().at("x").kind == ColumnKind::text);
  }
  const auto diagnosis = [](int i) {
    return fmt::format("{}{}", i % 15 == 0 ? "V" : "", 200 + i % 41);
  };
  CHECK(with_column("x", 300, diagnosis).load().at("x").kind == ColumnKind::categorical);
}

TEST_CASE("an input that alone gives the target is marked, and a merely good one is not") {
  Random random(0, "leaks");
  CsvFixture fixture(csv_of("copy,good,noise,state,refund,amount,fraud", 3000, [&](int i) {
    const double amount = std::exp(3 * random.normal());
    const bool is_fraud = i < 40;
    return fmt::format("{},{},{},{},{},{},{}", std::log(amount), std::log(amount) + random.normal(),
                       random.normal(),
                       is_fraud     ? "closed"
                       : i % 2 == 0 ? "open"
                                    : "new",
                       is_fraud ? fmt::format("{}.5", i) : "", amount, is_fraud);
  }));
  const auto marked = [&](const std::string& target) {
    fixture.options.target = {target};
    Names names;
    for (const Table table = fixture.load(); const Column& column : table.columns()) {
      names.insert(names.end(), column.gives_target_away ? 1 : 0, column.name);
    }
    return names;
  };
  CHECK(marked("amount") == Names{"copy"});
  CHECK(marked("fraud") == Names{"state", "refund"});
  check_mentions(fixture.logged(), {"'refund' alone gives the target away"});
}

TEST_CASE("whole numbers are classes or amounts where their histogram or name tells") {
  const auto task_of = [](const std::string& name, const std::function<int(int)>& value) {
    CsvFixture fixture(
        csv_of("x," + name, 600, [&](int i) { return fmt::format("{}.5,{}", i % 7, value(i)); }));
    fixture.options.target = {name};
    try {
      return name_of(fixture.load().task());
    } catch (const InputError& error) {
      return std::string(contains(error.what(), "data.task") ? "asks" : error.what());
    }
  };
  const auto counts = [](int i) { return static_cast<int>(-3 * std::log((i + 1) / 601.0)); };
  const auto codes = [](int i) { return i % 40; };
  CHECK(task_of("y", [](int i) { return i % 26; }) == "classification");
  CHECK(task_of("y", [](int i) { return i % 50 == 0 ? 1 : 0; }) == "classification");
  CHECK(task_of("y", [](int i) { return i * i; }) == "regression");
  CHECK(task_of("y", counts) == "asks");
  CHECK(task_of("y", codes) == "asks");
  const auto hump = [](int i) { return 3 + i % 11 + i / 11 % 3; };
  CHECK(task_of("rings", [&](int i) { return i == 0 ? 16 : hump(i); }) == "asks");
  CHECK(task_of("class_size", [](int i) { return 10 + i % 25; }) == "asks");
  CHECK(task_of("y", [](int i) { return 101 + i * i / 9000; }) == "asks");
  CHECK(task_of("claim_count", counts) == "regression");
  CHECK(task_of("class", codes) == "classification");
}

}  // namespace descent::test

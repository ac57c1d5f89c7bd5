#include <fmt/format.h>

#include <cmath>

#include "table/loaded.hpp"

namespace descent::test {
namespace {

double number_at(const Table& table, std::size_t row, const std::string& name) {
  const Column& column = table.at(name);
  return table.row(row)[column.slot] + column.offset;
}

TEST_CASE("one blank cell, wherever it stands, leaves a column numeric") {
  for (int blank = 0; blank < 4; ++blank) {
    const Table table = CsvFixture(csv_of("x,y", 4, [&](int i) {
                          return fmt::format("{},{}", i == blank ? "" : "1.5", i % 2);
                        })).load();
    CHECK(table.at("x").kind == ColumnKind::numeric);
    CHECK(table.at("x").note == "1.5 to 1.5, 1 missing");
    CHECK(std::isnan(number_at(table, blank, "x")));
  }
}

TEST_CASE("a faulty file is refused with the place and the cause") {
  check_mentions(CsvFixture("x,y\n1,a\n1.5x,b\n2,a\n").error(),
                 {"rows.csv:3", "column 1 ('x')", "'1.5x'", "data.missing"});
  check_mentions(CsvFixture("x,y\n1,0.5\n2,0.7\n3,oops\n").error(), {"rows.csv:4", "'oops'"});
  check_mentions(CsvFixture("x,y\n1,a\n2\n").error(), {"rows.csv:3", "column 2 ('y')"});
  check_mentions(CsvFixture("x,y\n1,a\n2,b,c\n").error(), {"rows.csv:3", "column 3"});
  check_mentions(CsvFixture("x,y\n1e300,a\n2,b\n").error(), {"rows.csv:2", "too large"});
  check_mentions(CsvFixture("x,y\n1,a\n2,a\n").error(), {"only one class", "'a'"});
  check_mentions(CsvFixture("x,y\n1,a\n1,b\n").error(), {"no column is left"});
  check_mentions(CsvFixture("x,y\n1,a\n-inf,b\n2,a\n").error(), {"rows.csv:3", "infinite"});
  check_mentions(CsvFixture("x,y\n").error(), {"no rows"});
  check_mentions(CsvFixture("").error(), {"empty"});
}

TEST_CASE("all wrong names and files are reported at once, with the config's lines") {
  CsvFixture fixture("width,label\n1,a\n");
  fixture.options.target = {"lable"};
  fixture.options.ignore = {"id"};
  fixture.options.test.files = {fixture.scratch / "absent.csv"};
  const auto source = std::make_shared<Source>(Source{"run.yaml", ""});
  const Value data = Value::map({{"target", Value("lable").from({source, 3})},
                                 {"test", Value("absent.csv").from({source, 5})}});
  check_mentions(fixture.error(Value::map({{"data", data}})),
                 {"3 problems", "run.yaml:3: data.target", "did you mean", "data.ignore",
                  "run.yaml:5: data.test", "there is no file"});
}

TEST_CASE("a row without a target is dropped and counted, and decides nothing") {
  CsvFixture fixture("x,y\n1,a\njunk,\n3,NA\n4,b\n");
  const Table table = fixture.load();
  CHECK(table.rows() == 2);
  CHECK(number_at(table, 1, "x") == 4);
  check_mentions(fixture.logged(), {"dropped 2 of 4 rows"});
}

TEST_CASE("columns follow their content and the options") {
  CsvFixture fixture(csv_of(",name,colour,zip,size,gone,empty,y", 30, [](int i) {
    return fmt::format("{0},n{0},c{1},0{1},{2},x,,{1}", i, i % 3, i == 7 ? -200.0 : 0.5);
  }));
  fixture.options.categorical = {"ZIP "};
  fixture.options.ignore = {"gone"};
  fixture.options.cells.missing = {"-200.00"};
  const Table table = fixture.load();
  std::string kinds;
  for (const Column& column : table.columns()) {
    kinds += name_of(column.kind) + ' ';
  }
  CHECK(kinds == "ignored ignored categorical categorical numeric ignored ignored categorical ");
  CHECK(table.at("zip").categories == std::vector<std::string>{"00", "01", "02"});
  CHECK(std::isnan(number_at(table, 7, "size")));
  CHECK(table.row(0).size() == 4);
  check_mentions(fixture.logged(), {"'name' is ignored", "'empty' is ignored", "classification"});
}

TEST_CASE("a numeric column is an ID only if it counts the rows") {
  CsvFixture fixture(csv_of("id,shuffled,measured,year,same,kept,gaps,y", 20, [](int i) {
    return fmt::format("{},{},{},{},7,{},{},{}", 892 + i, i * 7 % 20, i * i, 1990 + i, i,
                       i % 3 == 0 ? "-" : "2", i % 2);
  }));
  fixture.options.numeric = {"kept"};
  const Table table = fixture.load();
  for (const char* name : {"id", "shuffled", "same"}) {
    CHECK(table.at(name).kind == ColumnKind::ignored);
  }
  for (const char* name : {"measured", "year", "kept", "gaps"}) {
    CHECK(table.at(name).kind == ColumnKind::numeric);
  }
  check_mentions(fixture.logged(), {"counts the rows", "'same' is ignored: it is constant"});
}

TEST_CASE("categories that look alike but stay apart get a warning") {
  CsvFixture fixture("c,y\nR,a\nr,b\nblue,a.\n");
  CHECK(fixture.load().at("c").categories.size() == 3);
  check_mentions(fixture.logged(), {"'R' and 'r'", "'a' and 'a.'", "data.rename"});
}

TEST_CASE("a glob is one table, and renamed cells join their class") {
  CsvFixture fixture("x,y\n1,low\n2,high\n");
  fixture.scratch.write("rows2.csv", "Y,X\nlow.,3\n");
  fixture.options.train = {fixture.scratch / "rows*.csv"};
  fixture.options.cells.rename =
      from_value<Renames>(Value::map({{"Y", Value::map({{"low.", "low"}})}}));
  const Table table = fixture.load();
  CHECK(number_at(table, 2, "x") == 3);
  CHECK(table.at("y").categories == std::vector<std::string>{"low", "high"});
}

TEST_CASE("some files of a glob may have no rows, but not all") {
  CsvFixture fixture("x,y\n");
  fixture.scratch.write("rows3.csv", "x,y\n5,\n");
  fixture.options.train = {fixture.scratch / "rows*.csv"};
  check_mentions(fixture.error(), {"rows3.csv", "no row has a target"});
  fixture.scratch.write("rows2.csv", "x,y\n1,low\n2,high\n");
  const Table table = fixture.load();
  CHECK(table.rows() == 2);
  CHECK(number_at(table, 1, "x") == 2);
  check_mentions(fixture.logged(), {"rows.csv: the file has a header but no rows"});
  fixture.options.test.files = {fixture.scratch.write("test.csv", "x,y\n")};
  check_mentions(fixture.error(), {"test.csv", "no rows"});
}

TEST_CASE("a frequent unknown marker never makes classes of a target's measurements") {
  CsvFixture fixture(csv_of("x,y", 100, [](int i) {
    return fmt::format("{},{}", i % 7, i % 5 < 3 ? "n.d." : i == 4 ? "-" : fmt::format("{}.5", i));
  }));
  check_mentions(fixture.error(), {"rows.csv:2", "'n.d.'", "data.missing", "classification"});
  fixture.options.cells.missing = {"n.d."};
  CHECK(fixture.load().task() == Task::regression);
  CHECK(fixture.load().rows() == 39);
}

TEST_CASE("other cells make categories of few numbers or dates only with a warning") {
  CsvFixture fixture(csv_of("x,day,y", 100, [](int i) {
    return fmt::format("{},{},{}",
                       i % 5 == 0 ? fmt::format("{} to 9", i % 7) : fmt::format("{}.5", i % 4),
                       i % 5 == 0 ? "never" : fmt::format("2024-03-1{}", i % 9), i % 2);
  }));
  fixture.load();
  check_mentions(fixture.logged(), {"'x' is categorical", "'0 to 9'", "'day' is categorical",
                                    "'never'", "invalid: missing"});
}

TEST_CASE("the task follows the target unless it is given") {
  const auto target_kind = [](int distinct, double step, Task task) {
    CsvFixture fixture(
        csv_of("x,y", 200, [&](int i) { return fmt::format("{},{}", i, i % distinct * step); }));
    fixture.options.task = task;
    return fixture.load().at("y").kind;
  };
  CHECK(target_kind(30, 1, Task::automatic) == ColumnKind::categorical);
  CHECK(target_kind(50, 1, Task::automatic) == ColumnKind::numeric);
  CHECK(target_kind(3, 0.5, Task::automatic) == ColumnKind::numeric);
  CHECK(target_kind(3, 1, Task::regression) == ColumnKind::numeric);
  CHECK(target_kind(50, 1, Task::classification) == ColumnKind::categorical);
}

TEST_CASE("labels that differ stay apart, however alike they are as numbers") {
  const auto classes = [](CsvFixture& fixture) {
    return fixture.load().targets().front()->categories;
  };
  CsvFixture long_numbers("x,y\n1,1234567890123456789\n2,1234567890123456790\n3,7\n4,7.0\n");
  CHECK(classes(long_numbers) ==
        std::vector<std::string>{"1234567890123456789", "1234567890123456790", "7"});
  CsvFixture codes("x,y\n1,250.1\n2,250.10\n3,401.9\n");
  codes.options.categorical = {"Y"};
  CHECK(classes(codes) == std::vector<std::string>{"250.1", "250.10", "401.9"});
}

TEST_CASE("other files are matched by name and held to the training file's kinds") {
  CsvFixture fixture("x,y\n1,0\n2,1\n");
  const auto use = [&](std::string_view csv) {
    fixture.options.test.files = {fixture.scratch.write("test.csv", csv)};
  };
  use("y,extra,x\n1.0,junk,7\n");
  const Table table = fixture.load();
  CHECK(table.file_rows().test == 1);
  CHECK(number_at(table, 2, "x") == 7);
  CHECK(number_at(table, 2, "y") == number_at(table, 1, "y"));
  use("y\n1\n");
  check_mentions(fixture.error(), {"test.csv", "'x'", "missing"});
  use("x,y\nseven,1\n");
  check_mentions(fixture.error(), {"test.csv:2", "'seven'"});
  use("x,y\n7,2\n");
  check_mentions(fixture.error(), {"data.test", "'2'", "no row has a class of the training file"});
}

TEST_CASE("a test file keeps a last row that only looks like totals") {
  CsvFixture fixture("x,y\n1,average\n2,good\n");
  fixture.options.test.files = {fixture.scratch.write("test.csv", "x,y\n1,good\n3,average\n")};
  CHECK(fixture.load().file_rows().test == 2);
}

TEST_CASE("large numbers that lie close together stay apart") {
  const Table table = CsvFixture("x,y\n1700000001,a\n1700000002.5,b\n").load();
  CHECK(number_at(table, 0, "x") == 1700000001);
  CHECK(number_at(table, 1, "x") == 1700000002.5);
}

TEST_CASE("the fingerprint follows the content and not its spelling") {
  const auto fingerprint = [](std::string_view csv) {
    return CsvFixture(csv).load().fingerprint();
  };
  const std::uint64_t plain = fingerprint("x,y\n1,a\n2,b\n");
  CHECK(plain == fingerprint("\"x\",y\r\n1.0,a\r\n2,\"b\""));
  CHECK(plain != fingerprint("x,y\n1,a\n3,b\n"));
  CHECK(plain != fingerprint("x,y\n1,a\n2,c\n"));
}

TEST_CASE("each training file needs the column of weights") {
  CsvFixture fixture("x,w,y\n1,1,a\n5,2,b\n");
  fixture.options.weight = "w";
  fixture.options.train.push_back(fixture.scratch.write("more.csv", "x,y\n2,a\n"));
  check_mentions(fixture.error(), {"more.csv", "'w'", "is missing"});
}

TEST_CASE("a holdout is a fraction or files") {
  const auto read = [](const Value& validation) {
    return from_value<DataOptions>(Value::map(
        {{"train", "/a.csv"}, {"target", "y"}, {"test", 0.5}, {"validation", validation}}));
  };
  CHECK(read(0).validation.empty());
  CHECK(read("none").validation.empty());
  CHECK(to_value(read(0.25)).at("validation") == Value(0.25));
  CHECK(to_value(read("/b.csv")).at("validation") == Value("/b.csv"));
  check_mentions(error_of([&] { read(20); }), {"validation", "below 1"});
  check_mentions(error_of([&] { read(0.5); }), {"no rows to train on"});
}

}  // namespace
}  // namespace descent::test

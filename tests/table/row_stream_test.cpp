#include "descent/table/row_stream.hpp"

#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "table/encoded.hpp"
#include "table/outcome.hpp"

namespace descent::test {
namespace {

using Texts = std::vector<std::string>;

/// A schema as a model stores it, and new files to read with it.
struct StreamFixture : CsvFixture {
  using CsvFixture::CsvFixture;

  Schema stored() { return Schema::from_value(parse_json(to_json(load().schema().to_value()))); }

  /// Each row's cells, or else the error.
  Texts read(std::string_view csv, StreamOptions how = {}) {
    how.parallelism = at_once;
    const auto path = scratch.write("new.csv", csv);
    said = outcome_of_stream(stored(), {path}, how);
    how.parallelism = {2, 1};
    CHECK(outcome_of_stream(stored(), {path}, how) == said);
    Texts rows;
    for (const std::string& line : split(said, '\n')) {
      if (line.starts_with(std::to_string(rows.size()) + "= ")) {
        rows.push_back(line.substr(line.find(' ') + 1));
      }
    }
    return said.empty() || said.starts_with('\n') ? rows : Texts{said};
  }

  std::string said;
};

constexpr std::string_view mixed =
    "x,c,day,y\n1.5,red,13/01/1970 10:00,1\n3,blue,14/01/1970 11:30,2\n,red,,1\n";

std::string days_of_march(int count) {
  return csv_of("x,y", count,
                [](int i) { return fmt::format("{}/03/1970,{}", 1 + i % 28, i % 2); });
}

}  // namespace

Table table_of_rows(const Schema& schema, const std::vector<NamedRow>& rows) {
  RowReader reader(schema);
  MemoryLog log;
  reader.read(rows, log);
  return reader.table();
}

TEST_CASE("a stream gives the cells of training, whatever the order, extras and spelling") {
  StreamFixture fixture(mixed);
  const Texts rows = fixture.read(mixed, {.with_targets = true});
  CHECK(rows == Texts{"1.5 12 36000 0 0", "3 13 41400 1 1", "nan nan nan 0 0"});
  CHECK(fixture.read("Y,extra,day,C,x\n+1,e,1970-01-13T10:00,RED,\"1,5\"\n,e,,red,5\n"
                     "2.0,e,14 Jan 1970 6:30 EST,blue,3\n1,e,,red,NA\n",
                     {.with_targets = true}) == rows);
  check_mentions(fixture.said, {"dropped 1 of 4 rows"});
  check_mentions(fixture.read("xx,c,day\n1,red,\n")[0], {"'x'", "missing", "xx"});
}

TEST_CASE("a stream takes markers, renames and tolerance besides the model's") {
  StreamFixture fixture(mixed);
  StreamOptions how{.with_targets = true};
  how.cells.missing = {"unknown"};
  how.cells.rename = {.everywhere = {{"two", "2"}}, .columns = {{"C", {{"rot", "red"}}}}};
  how.cells.columns["X"] = {.type = ColumnKind::numeric, .invalid = InvalidCells::missing};
  const Texts rows = fixture.read(mixed, {.with_targets = true});
  CHECK(fixture.read("x,c,day,y\n1.5,rot,13/01/1970 10:00,1\n3,blue,14/01/1970 11:30,two\n"
                     "1 - 2,rot,unknown,1\n",
                     how) == rows);
  how.cells.columns["X"].type = ColumnKind::date;
  check_mentions(fixture.read(mixed, how)[0], {"'x' was numeric in training"});
}

TEST_CASE("each record below the header is a row") {
  StreamFixture fixture("q,x,y\naverage,1.5,a\ngood,2,b\naverage,4,b\n");
  CHECK(fixture.read("q,x\ngood,1\nTotal,3\n") == Texts{"1 1", "3 2"});
  CHECK(fixture.read("q,x\n-,-\ngood,1\n\x1A") == Texts{"nan 2", "1 1"});
  CHECK(fixture.read("q,x\n,\ngood,1\n\n,\n,,,\n") ==
        Texts{"nan nan", "1 1", "nan nan", "nan nan"});
  CHECK(fixture.read(",\ngood,1\n") == Texts{"nan nan", "1 1"});
  CHECK(fixture.read("q|x\n---+---\ngood|1\n(1 row)\n") == Texts{"1 1"});
  check_mentions(fixture.read("q,x\n(kind),(cm)\ngood,1\ngood,2\n")[0], {"new.csv:2", "'(cm)'"});
  check_mentions(fixture.read("q,x\n---,---\ngood,1\n")[0], {"new.csv:2", "'---'"});
}

TEST_CASE("an empty line is a row only between the rows of one column") {
  StreamFixture fixture("x,y\n1.5,a\n2,b\n");
  CHECK(fixture.read("x\n\n1\n\n\n2\n\n\n") == Texts{"nan", "1", "nan", "nan", "2"});
  CHECK(fixture.read("x\r\n1\r\n\r\n2\r\n \r\n") == Texts{"1", "nan", "2"});
  check_mentions(fixture.read("x\n1\n\n\njunk\n")[0], {"new.csv:5"});
}

TEST_CASE("one stray cell is an error, and a whole file in another dialect is read") {
  StreamFixture dates(days_of_march(28));
  CHECK(dates.read("x\n01/02/1970\n") == Texts{"31"});
  check_mentions(dates.read("x\n01/02/1970\n03/02/1970\n12/25/1970\n")[0],
                 {"new.csv:4", "day_first"});
  const std::string american = "x\n01/02/1970\n01/13/1970\n01/14/1970\n01/15/1970\n";
  CHECK(dates.read(american) == Texts{"1", "12", "13", "14"});
  check_mentions(dates.said, {"new.csv", "read month_first", "data.date_order"});
  dates.options.cells.date_order.everywhere = DateOrder::day_first;
  check_mentions(dates.read(american)[0], {"new.csv:3"});
  CHECK(dates.read(american, {.cells = {.date_order = {DateOrder::month_first}}})[0] == "1");

  StreamFixture numbers("x,z,y\n1.5,1,a\n2.5,2,b\n");
  check_mentions(numbers.read("x,z\n\"1,500\",1\n\"0,5\",1\n")[0],
                 {"new.csv:3", "data.decimal=comma"});
  CHECK(numbers.read("x;z\n1,500;0,5\n2,5;3,5\n") == Texts{"1.5 0.5", "2.5 3.5"});
  check_mentions(numbers.read("x;z\n1.500;1\n987;1\n")[0], {"new.csv:2", "data.decimal"});
  numbers.options.cells.decimal = Decimal::point;
  check_mentions(numbers.read("x;z\n0,5;0,5\n2,5;3,5\n")[0], {"new.csv:2"});
}

TEST_CASE("a lone column and named cells keep the decimal mark of training") {
  StreamFixture fixture("x;y\n1,5;a\n2.000,5;b\n");
  CHECK(fixture.read("x\n1.234\n") == Texts{"1234"});
  CHECK(fixture.read("x\n1.234\n2,5\n") == Texts{"1234", "2.5"});
  CHECK(table_of_rows(fixture.stored(), {{{"x", "1.234"}}}).row(0)[0] == 1234);
  CHECK(fixture.read("x,z\n1.250,1\n") == Texts{"1.25"});
  check_mentions(fixture.said, {"new.csv", "decimal point", "data.decimal"});
}

TEST_CASE("a stream asks where the year could come first, unless training settled that") {
  StreamFixture iso("x,y\n1970-01-01,a\n1970-02-01,b\n");
  check_mentions(iso.read("x\n24-03-13\n23-04-14\n22-05-15\n")[0], {"year first or last"});
  CHECK(StreamFixture(days_of_march(28)).read("x\n01/02/70\n") == Texts{"31"});
}

TEST_CASE("categories match exactly first, and then as people mean them") {
  StreamFixture fixture("c,b,zip,y\na,True,06108,p\nA,False,01067,q\nSan José,True,80331,p\n");
  CHECK(fixture.read(
            "c,b,zip\na,1,6108\nＡ,no,1067.0\nSAN\u00A0 JOSE\u0301,T,８０３３１\nb,maybe,1\n") ==
        Texts{"0 0 0", "1 1 1", "2 0 2", "3 2 3"});
  check_mentions(fixture.said, {"'c': 1 of 4 rows", "'maybe'"});
  CHECK(StreamFixture("x,y\n0,p\n1,q\n").read("x\nTRUE\nno\n") == Texts{"1", "0"});
}

TEST_CASE("a number has the unit of its column, or none") {
  StreamFixture fixture("w,cost,share,y\n1 kg,$5,10%,p\n2.5 kg,$2K,0.5,q\n");
  CHECK(fixture.read("w,cost,share\n3KG,7 USD,25%\n4,1.5M,0.25\n") ==
        Texts{"3 7 0.25", "4 1500000 0.25"});
  check_mentions(fixture.read("w,cost,share\n3 lbs,1,1\n")[0], {"new.csv:2", "'lb'", "'kg'"});
  check_mentions(fixture.read("w,cost,share\n3,€1,1\n")[0], {"'€'", "'$'"});
}

TEST_CASE("a number that may be on another scale than in training is refused") {
  StreamFixture bare("x,y\n0,p\n100,q\n");
  check_mentions(bare.read("x\n80%\n")[0], {"new.csv:2", "'%'"});
  check_mentions(bare.read("x\n5B\n")[0], {"new.csv:2", "is not a number"});
  CHECK(StreamFixture("x,y\n0,p\n0.9,q\n").read("x\n25%\n") == Texts{"0.25"});
  StreamFixture percent("x,y\n0%,p\n38%,q\n");
  CHECK(percent.read("x\n0.75\n300%\n") == Texts{"0.75", "3"});
  check_mentions(percent.read("x\n38\n")[0], {"new.csv:2", "no percent sign"});
  StreamFixture short_times("x,y\n15:00,p\n20:00,q\n");
  CHECK(short_times.read("x\n20:00\n20:00:00\n8 PM\n") == Texts(3, "72000"));
  check_mentions(short_times.read("x\n00:20:00\n")[0], {"new.csv:2", "hours and minutes"});
  check_mentions(StreamFixture("x,y\n0:05:30,p\n0:20:00,q\n").read("x\n5:30\n")[0],
                 {"new.csv:2", "h:mm:ss"});
}

TEST_CASE("an input that is lost, or in another unit, is refused from twenty rows on") {
  StreamFixture fixture("x,rare,y\n1,,p\n2,,q\n3,5,q\n");
  const auto rows_of = [](int count, const std::string& cell) {
    return csv_of("x,rare", count,
                  [&](int i) { return (i == 0 && !cell.empty() ? "2" : cell) + ","; });
  };
  CHECK(fixture.read(rows_of(19, "")).size() == 19);
  CHECK(fixture.read(rows_of(20, "23")).size() == 20);
  check_mentions(fixture.read(rows_of(20, ""))[0], {"'x'", "missing", "--allow-drift"});
  check_mentions(fixture.read(rows_of(20, "24"))[0], {"'x'", "19 of its 20", "1 to 3"});
  CHECK(fixture.read(rows_of(20, "24"), {.allow_drift = true}).size() == 20);
  check_mentions(fixture.said, {"19 of its 20"});
  const std::string late = csv_of("x", 20, [](int) { return std::string("2024-01-01"); });
  check_mentions(StreamFixture(days_of_march(28)).read(late)[0],
                 {"(1970-03-01 to 1970-03-28) outside it;"});
}

TEST_CASE("a schema reads its own training file, and a plain one too") {
  const std::string plain = "x,name,y\n1,é,p\n2,\"a\"\"\",q\n";
  const auto check_reads = [&](const std::string& saved, const Value& keys, std::size_t rows = 2) {
    CAPTURE(saved);
    StreamFixture fixture(saved);
    fixture.options.read = from_value<ReadOptions>(keys);
    CHECK(fixture.read(saved).size() == rows);
    CHECK(fixture.read(saved, {.with_targets = true}) == Texts{"1 0 0", "2 1 1"});
    CHECK(fixture.read(plain) == Texts{"1 0", "2 1"});
  };
  check_reads("1,2,3\n4,5,6\n" + plain, Value::map({{"skip_rows", 2}}));
  check_reads("x:name:y\n1:é:p\n2:a\":q\n", Value::map({{"separator", ":"}}));
  check_reads("x,name,y\n1,\xE9,p\n2,a\",q\n", Value::map({{"encoding", "latin1"}}));
  check_reads("x,name,y\n1,é,p\n2,\"a\\\"\",q\n", Value::map({{"escape", "backslash"}}));
  check_reads("x,name,y\n(cm),,\n1,é,p\n2,a\",q\n", Value::map(), 3);
  check_reads("x,name,y\n---,---,---\n1,é,p\n2,a\",q\n", Value::map(), 3);
  check_reads(plain + "Source: census,,\n", Value::map(), 3);
}

TEST_CASE("skipped lines of a file without a header are skipped only where they stand again") {
  StreamFixture fixture("7,7\n1,0\n2,1\n");
  fixture.options.target = {"c2"};
  fixture.options.read.skip_rows.given = 1;
  CHECK(fixture.read("7,7\n1,0\n") == Texts{"1"});
  CHECK(fixture.read("3,0\n1,0\n") == Texts{"3", "1"});
}

TEST_CASE("named cells give the cells of a file") {
  const Schema schema = StreamFixture(mixed).stored();
  const Table table =
      table_of_rows(schema, {{{"x", "1.5"}, {"C", "Blue"}, {"day", "1970-01-13 10:00"}}});
  CHECK(Floats(table.row(0).begin(), table.row(0).end()) == Floats{1.5, 12, 36000, 1});
  check_mentions(error_of([&] { table_of_rows(schema, {{{"x", "1"}}}); }), {"row 1", "'day'"});
  check_mentions(error_of([&] { table_of_rows(schema, {{{"x", "?!"}, {"c", ""}, {"day", ""}}}); }),
                 {"row 1: column 'x'", "'?!'"});
}

}  // namespace descent::test

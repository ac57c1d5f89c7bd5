#include "descent/data/row_stream.hpp"

#include <fmt/format.h>

#include "data/encoded.hpp"
#include "data/outcome.hpp"
#include "descent/formats/json.hpp"

namespace descent::test {
namespace {

struct StreamFixture : CsvFixture {
  StreamFixture()
      : CsvFixture(
            "x,c,day,y\n1700000001.5,red,13/01/2024 10:00,1\n"
            "1700000003,blue,02/03/2024 11:30,2\n,red,,1\n") {
    for (const Rows& rows : {Rows{0, 1, 2}, Rows{1, 2}}) {
      encoders.push_back(Encoder::from_value(parse_json(to_json(fit_on(*this, rows).to_value()))));
    }
  }

  RowStream open(std::string_view csv, const StreamOptions& how = {}) {
    return {encoders, {scratch.write("new.csv", csv)}, how, log};
  }

  std::vector<Encoder> encoders;
};

TEST_CASE("a stream gives the bits of training, whatever the order, extras and spelling") {
  StreamFixture fixture;
  RowStream stream = fixture.open(
      "Y,extra,day,C,x\n+1,e,2024-01-13T10:00,red,\"1700000001,5\"\n,e,,red,5\n"
      "2,e,02/03/2024 11:30,blue,1700000003\n1,e,,red,NA\n",
      {.with_targets = true});
  REQUIRE(stream.next());
  for (const Encoder& encoder : fixture.encoders) {
    CHECK(encode_all(stream.table(), encoder) == encode_all(fixture.load(), encoder));
  }
  CHECK_FALSE(stream.next());
  stream.report(fixture.log);
  check_mentions(fixture.logged(), {"dropped 1 of 4 rows"});
}

TEST_CASE("each row comes out once and in order, and unseen categories are neutral and counted") {
  StreamFixture fixture;
  const auto line = [](int i) { return fmt::format("{},1,{},", i, i % 2 == 0 ? "red" : "teal"); };
  RowStream stream = fixture.open(csv_of("id,x,c,day", 5000, line), {.carry = {"id"}});
  const Batcher batcher(stream.table(), fixture.encoders.front());
  BatchBuffer buffer(fixture.encoders.front().shape(), 1);
  int count = 0;
  int right = 0;
  while (stream.next()) {
    for (std::uint32_t row = 0; row < stream.rows(); ++row, ++count) {
      batcher.fill({&row, 1}, buffer.first(1));
      const bool coded = buffer.first(1).codes(0, 0) == (count % 2 == 0 ? 1 : unseen_category);
      right += coded && stream.carried(row, 0) == std::to_string(count) ? 1 : 0;
    }
  }
  CHECK(count == 5000);
  CHECK(right == 5000);
  stream.report(fixture.log);
  check_mentions(fixture.logged(), {"'c': 2500 of 5000 rows", "'teal'"});
}

TEST_CASE("a stream names a missing column, and refuses a late change of decimal mark") {
  StreamFixture fixture;
  check_mentions(error_of([&] { fixture.open("xx,c,day\n1,red,\n"); }), {"'x'", "missing", "xx"});
  const auto read_all = [&] {
    RowStream stream = fixture.open(csv_of("x,c,day", 5000, [](int i) {
      return std::string(i < 4999 ? "1.5,red," : "\"1,5\",red,");
    }));
    while (stream.next()) {
    }
  };
  check_mentions(error_of(read_all), {"'1,5'", "--set data.decimal=comma"});
}

TEST_CASE("a stream takes markers and renames besides the model's") {
  StreamFixture fixture;
  RowStream stream = fixture.open(
      "x,c,day,y\n1700000001.5,rot,13/01/2024 10:00,1\n"
      "1700000003,blue,02/03/2024 11:30,two\nunknown,rot,unknown,1\n",
      {.with_targets = true,
       .missing = {"unknown"},
       .rename = {.everywhere = {{"two", "2"}}, .columns = {{"C", {{"rot", "red"}}}}}});
  REQUIRE(stream.next());
  const Encoder& encoder = fixture.encoders.front();
  CHECK(encode_all(stream.table(), encoder) == encode_all(fixture.load(), encoder));
}

TEST_CASE("an accent is the same in one character or two, in names, categories and classes") {
  CsvFixture whole("Caf\u00E9,y\nK\u00F6ln,s\u00ED\nKyiv,no\nK\u00F6ln,s\u00ED\n");
  const Encoder encoder = fit_on(whole, {0, 1, 2});
  const Encoded expected = encode_all(whole.load(), encoder);

  CsvFixture mixed("CAFE\u0301,y\nKo\u0308ln,s\u00ED\nKyiv,no\nK\u00F6ln,si\u0301\n");
  CHECK(encode_all(mixed.load(), fit_on(mixed, {0, 1, 2})) == expected);
  RowStream stream({&encoder, 1}, {mixed.options.train.front()}, {.with_targets = true}, mixed.log);
  REQUIRE(stream.next());
  CHECK(encode_all(stream.table(), encoder) == expected);
}

TEST_CASE("a stream keeps a last row that only looks like totals, and tells of empty rows") {
  CsvFixture fixture("q,x,y\naverage,1.5,a\ngood,2,b\naverage,4,b\n");
  const Encoder encoder = fit_on(fixture, {0, 1, 2});
  const auto rows_in = [&](std::string_view csv) {
    RowStream stream({&encoder, 1}, {fixture.scratch.write("new.csv", csv)}, {}, fixture.log);
    stream.next();
    stream.report(fixture.log);
    return stream.rows();
  };
  CHECK(rows_in("q,x\ngood,1\naverage,2\n") == 2);
  CHECK(rows_in("x,q\n1,good\n2,average\n") == 2);
  CHECK(rows_in("q,x\ngood,1\ngood,2\nTotal,3\n") == 2);
  CHECK(rows_in("q,x\n,$\ngood,1\ngood,2\n\x1A") == 2);
  CHECK(rows_in("q,x\n,\ngood,1\n,\ngood,2\n,\n") == 2);
  check_mentions(fixture.logged(), {"skipped 2 of its rows"});
}

TEST_CASE("a stream of one column tells of a blank line, however late") {
  CsvFixture fixture("x,y\n1.5,a\n2,b\n");
  const Encoder encoder = fit_on(fixture, {0, 1});
  const std::string csv =
      csv_of("x", 2000, [](int i) { return std::string(i == 1500 ? "" : "1"); });
  const auto path = fixture.scratch.write("new.csv", csv + "\n\n");
  for (const Sharing sharing : {Sharing{}, Sharing{2, 1}}) {
    check_mentions(outcome_of_stream(encoder, {path}, {.sharing = sharing}),
                   {"skipped 1 of its rows"});
  }
}

TEST_CASE("named cells encode as a file's do") {
  StreamFixture fixture;
  const Encoder& encoder = fixture.encoders.front();
  const Table table = table_of_rows(
      fixture.encoders, {{{"x", "1700000001.5"}, {"c", "red"}, {"day", "2024-01-13 10:00"}}});
  Floats expected = encode_all(fixture.load(), encoder).numbers;
  expected.resize(encoder.shape().numbers);
  CHECK(encode_all(table, encoder).numbers == expected);
  check_mentions(error_of([&] { table_of_rows(fixture.encoders, {{{"x", "1"}}}); }), {"'day'"});
}

}  // namespace
}  // namespace descent::test

#include "descent/core/random.hpp"
#include "descent/io/csv/csv_cutter.hpp"
#include "io/saved.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

struct Parsed {
  Cells cells;
  std::vector<std::size_t> lines;
};

Parsed parse_csv(std::string_view text, std::size_t block, CsvDialect dialect = {}) {
  const Scratch scratch;
  CsvCutter cutter(open_bytes(scratch.write("t.csv", text)), "t.csv", dialect);
  Parsed parsed;
  for (CsvPiece piece; cutter.next(piece, block);) {
    for (CsvParser parser(piece, "t.csv", dialect); parser.next();) {
      parsed.cells.emplace_back(parser.cells().begin(), parser.cells().end());
      parsed.lines.push_back(parser.line());
    }
  }
  return parsed;
}

/// Appends a random quoted cell to `csv` and returns what it stands for.
std::string append_random_cell(Random& random, std::string& csv) {
  constexpr std::string_view letters = "ab ,\"\r\n";
  std::string cell;
  csv += '"';
  for (std::uint64_t left = random.below(7); left > 0; --left) {
    cell += letters[random.below(letters.size())];
    csv.append(cell.back() == '"' ? 2 : 1, cell.back());
  }
  csv += '"';
  return cell;
}

TEST_CASE("cells and lines are exact wherever a block ends") {
  constexpr std::string_view csv =
      "\"a\",b\r\n\"x,\"\"y\"\"\",\"1\r\n2\"\r\n\n  \n p , \" q \" \r5\" nail,\n\"\",z";
  const Cells expected{
      {"a", "b"}, {"x,\"y\"", "1\r\n2"}, {"p", " q "}, {"5\" nail", ""}, {"", "z"}};
  for (std::size_t block = 1; block <= csv.size() + 1; ++block) {
    const Parsed parsed = parse_csv(csv, block);
    CHECK(parsed.cells == expected);
    CHECK(parsed.lines == std::vector<std::size_t>{1, 2, 6, 7, 8});
  }
}

TEST_CASE("random quoted cells survive a round trip") {
  Random random(1, "csv");
  Cells cells(200);
  std::string csv;
  for (auto& row : cells) {
    for (const char* separator : {",", ",", random.below(2) == 0 ? "\n" : "\r\n"}) {
      row.push_back(append_random_cell(random, csv));
      csv += separator;
    }
  }
  for (const std::size_t block : {3, 17, 64, 1000, 100000}) {
    CHECK(parse_csv(csv, block).cells == cells);
  }
}

TEST_CASE("backslashes escape quotes where the dialect says so, and else the error names the key") {
  constexpr std::string_view csv = R"("12\" pipe","a\\")"
                                   "\n"
                                   R"("say \"a,)"
                                   "\n"
                                   R"(b\"",\N)"
                                   "\n";
  for (std::size_t block = 1; block <= csv.size(); ++block) {
    CHECK(parse_csv(csv, block, {.backslash_escapes = true}).cells ==
          Cells{{"12\" pipe", "a\\"}, {"say \"a,\nb\"", "\\N"}});
  }
  check_mentions(error_of([&] { parse_csv(csv, 1000); }), {"t.csv:1", "data.escape: backslash"});
}

TEST_CASE("an unclosed quote names the line that opens it") {
  for (const std::size_t block : {4, 1000}) {
    check_mentions(error_of([&] { parse_csv("a,b\n1,2\n3,\"x\n4,5\n", block); }),
                   {"t.csv:3", "column 2", "never closed"});
    check_mentions(error_of([&] { parse_csv("a,b\n\"x,1\n\"y\",2\n", block); }),
                   {"t.csv:2", "column 1", "not closed"});
  }
}

}  // namespace
}  // namespace descent::test

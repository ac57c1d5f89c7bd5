#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "io/saved.hpp"
#include "table/outcome.hpp"

namespace descent::test {
namespace {

const Cells cities{{"x", "y", "city"}, {"1.5", "2", "San José"}, {"3", "-4", "Oslo"}};

TEST_CASE("every way of saving gives the same cells") {
  const std::string plain = "x,y,city\n1.5,2,San José\n3,-4,Oslo\n";
  const std::u16string wide = u"x\ty\tcity\r\n1.5\t2\tSan José\r\n3\t-4\tOslo\r\n";
  for (const std::string& bytes : std::vector<std::string>{
           plain,
           "x;y;city\r\n1.5;2;San José\r\n3;-4;Oslo",
           "\uFEFFx|y|city\r1.5|2|San José\r3|-4|Oslo\r",
           "  x \t y  city\n1.5   2\t\"San José\" \n  3  -4 Oslo\n",
           "x , y , city\n 1.5 , 2 , \"San José\" \n3, -4, Oslo\n   \n",
           "FirstPass \"A\nMade: today, by me\n\n" + plain,
           "FirstPass,,\n,,\n" + plain + ",,\n",
           "# one, two, three\n" + plain,
           "# " + plain,
           "Account,,\nBalance,EUR,\n4711,1.5,\n,,\n" + plain,
           "sep=;\nx;y;city\n1.5;2;San José\n3;-4;Oslo\n",
           "```csv\n" + plain + "```\n",
           "x,y,city,,\n\n1.5,2,San José,,\n,,,,\n3,-4,Oslo,,\n",
           "x,y,city\n1.5,2,San José,\n3,-4,Oslo,\n",
           ",x,y,city\n0,1.5,2,San José\n1,3,-4,Oslo\n",
           "x y city\n\"1\" 1.5 2 \"San José\"\n\"2\" 3 -4 Oslo\n",
           "x,y,city\n1.5,2,San José\n\uFEFFx,y,city\n3,-4,Oslo\n",
           "Unnamed: 0,x,y,city\n4,1.5,2,San José\n9,3,-4,Oslo\n",
           " x | y | city\n---+---+------\n 1.5 | 2 | San José\n 3 | -4 | Oslo\n(2 rows)\n\n",
           "x,y,city\n-,-,----\n1.5,2,San José\n3,-4,Oslo\n\n(2 rows affected)\n",
           "| x | y | city |\n|--:|--:|:---|\n| 1.5 | 2 | San José |\n| 3 | -4 | Oslo |\n",
           as_utf16(u"\uFEFF" + wide, false),
           gzipped(as_utf16(u"\uFEFF" + wide, true)),
           gzipped(plain.substr(0, 12)) + gzipped(plain.substr(12)),
       }) {
    CAPTURE(bytes);
    CHECK(read_saved(bytes).cells == cities);
  }
}

TEST_CASE("rows that are no data are skipped with a warning that names them") {
  const std::string rows = "1.5,2,San José\n3,-4,Oslo\n";
  for (const auto& saved :
       Cells{{"x,y,city\ncm,kg,\n" + rows, "units"},
             {"x,y,city\n-,-,\n" + rows, "units"},
             {"size,,place\nx,y,city\n" + rows, "two-row header"},
             {"x,y,city\n" + rows + "4.5,-2,Total\n", "totals"},
             {"x,y,city\n" + rows + "4.5,-2,Total\n2.25,-1,Mean\n", "4.5, -2, Total"}}) {
    const Reading reading = read_saved(saved[0]);
    CHECK(reading.cells == cities);
    CHECK(reading.warned);
    check_mentions(reading.log, {saved[1]});
  }
  CHECK(read_saved("x,y,city\n1.5x,?,Rome\n" + rows).cells.size() == 4);
}

TEST_CASE("a first row of missing cells is data, whatever marks them") {
  for (const char* marker : {"\\N", "NaT", "#DIV/0!", "missing", "unknown"}) {
    const std::string rows = fmt::format("{0},{0}\n1,2\n3,4\n", marker);
    CAPTURE(rows);
    CHECK(read_saved("a,b\n" + rows, {}, {.known_words = {"unknown"}}).cells.size() == 4);
  }
  CHECK(read_saved("\\N,\\N,7\n1,2,3\n4,5,6\n").cells[0] == Cells{{"c1", "c2", "c3"}}[0]);
}

TEST_CASE("spaces within the cells of a tab-separated file part nothing") {
  for (const std::string cell : {"2024-03-05 14:30:00", "5 Mar 2024", "1 234,5", "36 months"}) {
    const std::string rows = repeated(cell + "\t1.5\n", 3);
    CHECK(read_saved(rows).cells.back() == Cells{{cell, "1.5"}}[0]);
    CHECK(read_saved("created at\tx\n" + rows).cells.front() == Cells{{"created at", "x"}}[0]);
  }
  CHECK(read_saved(repeated("18 8\t\"ford a\"\n", 3)).cells.back() ==
        Cells{{"18", "8", "ford a"}}[0]);
  CHECK(read_saved(repeated("red  8\t1\n", 3)).cells.back() == Cells{{"red", "8", "1"}}[0]);
}

TEST_CASE("between tabs a cell may start with a quotation") {
  CHECK(read_saved("name\tx\n\"Al\" \"B\"\t1\n\"a\tb\"\t2\n").cells ==
        Cells{{"name", "x"}, {"\"Al\" \"B\"", "1"}, {"a\tb", "2"}});
  check_mentions(refusal_of("name\tx\na\t0\n\"Al\t1\n\"B\" c\t2\n"), {"t.csv:3", "not closed"});
}

TEST_CASE("the separator with the most numeric columns wins") {
  CHECK(read_saved("1,5;2,5;a\n3,5;1.234,5;b\n").cells[2] == Cells{{"3,5", "1.234,5", "b"}}[0]);
  CHECK(read_saved("a;b,12%,$5\nc;d,3%,$6\n").cells[1] == Cells{{"a;b", "12%", "$5"}}[0]);
  CHECK(read_saved("1,5 kr;CHF 2\n2,5 kr;CHF 3\n").cells[1] == Cells{{"1,5 kr", "CHF 2"}}[0]);
  CHECK(read_saved("x\n1,5\n2,5\n").cells == Cells{{"x"}, {"1,5"}, {"2,5"}});
  CHECK(read_saved("city\nNew York\nSan Jose\n").cells.back() == Cells{{"San Jose"}}[0]);
}

TEST_CASE("a header is told from data") {
  const auto names_of = [](std::string_view text) { return join(read_saved(text).cells[0], " "); };
  CHECK(names_of("|1x3 junk\n39, Private, <=50K.\n50, ?, >50K.\n") == "c1 c2 c3");
  CHECK(names_of("0,0,5\n0,1,7\n") == "c1 c2 c3");
  CHECK(names_of("p,x\ne,x\np,y\n") == "c1 c2");
  CHECK(names_of("kind,cap\ne,x\np,y\n") == "kind cap");
  CHECK(names_of("a,a,a.1\n1,2,3\n") == "a a.2 a.1");
  CHECK(names_of("0,1,2\n.5,1,2\n.1,3,2\n.2,0,1\n") == "0 1 2");
  CHECK(names_of("land,2019,2020\nno,1,2\nse,3,4\nfi,5,6\n") == "land 2019 2020");
  check_mentions(read_saved("0,1,2\n5,1,2\n").log, {"t.csv:1", "names or data", "data.header"});
}

TEST_CASE("the target's name reveals a header") {
  const auto names_of = [](std::string_view text) {
    return join(read_saved(text, {}, {.targets = {"Spam"}}).cells[0], " ");
  };
  CHECK(names_of("size,spam\nbig,ham\nsmall,spam\n") == "size spam");
  CHECK(names_of("400,402,spam\n1.5,2,yes\n3,4,no\n") == "400 402 spam");
  CHECK(names_of("1,2,spam\n1.5,2,ham\n3,4,spam\n") == "c1 c2 c3");
}

TEST_CASE("each guess names its key, and the key overrides it") {
  check_mentions(read_saved("Title\na;b\n1;2\n").log,
                 {"data.separator", "data.header", "data.skip_rows: 1"});
  const auto options = from_value<ReadOptions>(Value::map(
      {{"separator", ":"}, {"header", false}, {"skip_rows", 1}, {"encoding", "windows-1252"}}));
  const Reading reading = read_saved("a:b\né:y\n1:2\n", options);
  CHECK(reading.cells == Cells{{"c1", "c2"}, {"Ã©", "y"}, {"1", "2"}});
  CHECK(reading.log.empty());
  check_mentions(error_of([] { validate(ReadOptions{.separator = "ab"}); }), {"separator", "tab"});
}

TEST_CASE("expected columns settle what a short file leaves open") {
  const Expected bare{{{"c1", "c2", "c3"}, false}, {"c1"}};
  CHECK(read_saved("red,big\n", {}, bare).cells == Cells{{"c2", "c3"}, {"red", "big"}});
  CHECK(read_saved("1,2,\n", {}, bare).cells == Cells{{"c1", "c2", "c3"}, {"1", "2", ""}});
  check_mentions(error_of([&] { read_saved("1,2,3,4\n", {}, bare); }), {"4 columns", "3 are"});

  const Expected named{{{"0", "1", "y"}}, {"y"}};
  CHECK(read_saved("1,0\n5,6\n", {}, named).cells == Cells{{"1", "0"}, {"5", "6"}});
  const Reading by_place = read_saved("5,6\n", {}, named);
  CHECK(by_place.cells == Cells{{"0", "1"}, {"5", "6"}});
  CHECK(by_place.warned);
}

TEST_CASE("an expected name that stands alone heads one column, whatever its cells hold") {
  const Expected expected{{{"x", "y"}}, {"y"}};
  for (const std::string cell : {"2024-03-05 14:30", "Room 7", "1 234", "1,234.5"}) {
    CHECK(read_saved("x\n" + repeated(cell + '\n', 2), {}, expected).cells ==
          Cells{{"x"}, {cell}, {cell}});
  }
  CHECK(read_saved("X\nx,y\n1,2\n", {}, expected).cells == Cells{{"x", "y"}, {"1", "2"}});
}

TEST_CASE("in one column a quoted empty cell is a row, and a blank line is none") {
  CHECK(read_saved("x\n1\n\"\"\n\n2\n").cells == Cells{{"x"}, {"1"}, {""}, {"2"}});
}

TEST_CASE("a ragged row fails with its line and column") {
  check_mentions(refusal_of("a,b,c\n1,2,3\n4,5\n6,7,8\n"), {"t.csv:3", "column 3 ('c')"});
  check_mentions(refusal_of("a,b,c\n1,2,3\n4,5,6,\n6,7,8\n"), {"t.csv:3", "column 4"});
  check_mentions(refusal_of("1,2\n3,4,5\n6,7,8\n"), {"t.csv:1", "column 3"});
  check_mentions(refusal_of("a,b,c\n1,2\n4,5\n"), {"t.csv:2", "column 3"});
  check_mentions(refusal_of("a,b\n1.5,2,3\n4.5,5,6\n"), {"t.csv:2", "column 3"});
  check_mentions(refusal_of("a;b\n1;2\n3;\"x\n4;5\n"), {"t.csv:3", "column 2", "never closed"});
}

TEST_CASE("text is UTF-8 unless a mark or a key says otherwise, and its last row is found") {
  const std::string start = "x,name\n" + repeated("1,abcdefghijklmnopqrstuvwxyz\n", 10000);
  check_mentions(refusal_of(start + "2,caf\xE9"), {"t.csv:10002", "data.encoding=windows-1252"});
  check_mentions(refusal_of(as_utf16(u"x,y\n1,2\n", false)), {"UTF-16", "data.encoding=utf-16le"});
  for (const auto& saved : Cells{{"windows-1250",
                                  "\xA3\xF3"
                                  "d\x9F",
                                  "Łódź"},
                                 {"KOI8-R", "\xC4\xC1", "да"},
                                 {"gbk", "\xB1\xB1\xBE\xA9", "北京"}}) {
    const Cells cells =
        read_saved(start + "2," + repeated(saved[1], 40'000), {.encoding = {saved[0]}}).cells;
    CHECK((cells.back()[1] == repeated(saved[2], 40'000)));
  }
  check_mentions(error_of([] { validate(ReadOptions{.encoding = {"klingon"}}); }),
                 {"encoding", "iconv"});
  CHECK(read_saved(start + "9,Total\n").cells.size() == 10001);
  CHECK(read_saved("x\n" + repeated("€é🐧", 30000)).cells[1][0] == repeated("€é🐧", 30000));
  CHECK(read_saved(as_utf16(u"\uFEFFx\n🐧\n", false)).cells[1][0] == "🐧");
  check_mentions(refusal_of(start + "1,éé\n2,\xE9\n"), {"t.csv:10003", "0xE9", "data.encoding"});
}

TEST_CASE("an inherited encoding yields to UTF-8 only where that is no accident") {
  const auto last_cell = [](const std::string& encoding, const std::string& text) {
    const Expected trained{{.names = {"x", "name"}, .given = {.encoding = {encoding}}}};
    return read_saved(text, {}, trained).cells.back()[1];
  };
  CHECK(last_cell("gbk", "x,name\n1,\xC5\xAE\n") == "女");
  CHECK(last_cell("utf-16le", "x,name\n1,a\n") == "a");
  CHECK(last_cell("utf-16le", as_utf16(u"x,name\n1,é\n", false)) == "é");
  // The letter comes early, across the end of the first block, or late.
  for (const std::size_t place : {std::size_t{20}, ByteSource::block - 1, 3 * ByteSource::block}) {
    const std::string start = "x,name\n" + std::string(place - 8, '1') + ',';
    CHECK(last_cell("windows-1252", start + "é\n") == "é");
    CHECK(last_cell("windows-1252", start + "\xE9\n") == "é");
  }
}

std::string random_cell(Random& random, bool numeric) {
  if (numeric) {
    return format_number(static_cast<double>(random.below(4000)) / 8 - 250.0625);
  }
  constexpr std::string_view letters = "abc ,;|\t\"\n";
  std::string cell = "w";
  for (std::uint64_t left = random.below(6); left > 0; --left) {
    cell += letters[random.below(letters.size())];
  }
  return cell;
}

/// A header and rows; the first column is numeric.
Cells random_table(Random& random) {
  Cells cells(3 + random.below(30));
  const std::size_t width = 2 + random.below(6);
  for (std::size_t column = 0; column < width; ++column) {
    const bool numeric = column == 0 || random.below(2) == 0;
    for (auto& row : cells) {
      row.push_back(random_cell(random, numeric));
    }
    cells.front().back() = "name" + std::to_string(column);
  }
  return cells;
}

std::string in_quotes(std::string_view cell) {
  std::string text = "\"";
  for (const char letter : cell) {
    text.append(letter == '"' ? 2 : 1, letter);
  }
  return text + '"';
}

std::string in_random_dialect(const Cells& cells, Random& random) {
  const auto one_of = [&](const std::vector<std::string>& all) {
    return all[random.below(all.size())];
  };
  const std::string separator = one_of({",", ", ", ";", "\t", " | ", " ", " \t "});
  const std::string line_end = one_of({"\n", "\r\n", "\r", "\n\n"});
  const bool quote_all = random.below(2) == 0;
  std::string text = one_of({"", "\uFEFF", "Title" + line_end});
  for (std::vector<std::string> row : cells) {
    for (std::string& cell : row) {
      if (quote_all || cell.find_first_of(" \t\"\n" + separator) != std::string::npos) {
        cell = in_quotes(cell);
      }
    }
    text += join(row, separator) + line_end;
  }
  return text;
}

/// Every column is kept, as categories, so each cell counts.
void check_chunks_against_serial(const Cells& cells, std::string_view bytes,
                                 Parallelism parallelism) {
  const Scratch scratch;
  DataOptions options;
  options.train = {scratch.write("t.csv", bytes)};
  options.target = {cells.front().front()};
  options.categorical = cells.front();
  const std::string serial = outcome_of_load(options, at_once);
  CHECK(serial.starts_with(fmt::format("{} rows", cells.size() - 1)));
  CHECK(outcome_of_load(options, parallelism) == serial);
}

TEST_CASE("random tables survive random dialects, whole and in chunks") {
  Random random(1, "dialects");
  for (int trial = 0; trial < 300; ++trial) {
    const Cells cells = random_table(random);
    const std::string text = in_random_dialect(cells, random);
    CAPTURE(text);
    const std::string bytes = trial % 4 == 0 ? gzipped(text) : text;
    CHECK(read_saved(bytes).cells == cells);
    check_chunks_against_serial(cells, bytes, {3, 1 + random.below(text.size() / 3)});
  }
}

}  // namespace
}  // namespace descent::test

#include <archive.h>
#include <archive_entry.h>

#include "descent/core/text.hpp"
#include "io/saved.hpp"

namespace descent::test {
namespace {

using AddFilter = int (*)(archive*);

/// Each file is a name and its content.
std::string packed(AddFilter format, AddFilter filter, const Cells& files) {
  std::string bytes(1U << 20U, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  format(writer);
  filter(writer);
  archive_write_set_bytes_per_block(writer, 0);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const std::vector<std::string>& file : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, file[0].c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(file[1]));
    archive_write_header(writer, entry);
    archive_write_data(writer, file[1].data(), file[1].size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

}  // namespace

TEST_CASE("a packed table reads as the plain one, and a cut one is refused") {
  std::string csv = "a,b\n";
  for (int row = 0; row < 30'000; ++row) {
    csv += std::to_string(row * 7919 % 10'007) + ",x\n";
  }
  const Cells plain = read_saved(csv).cells;
  const Cells file{{"t.csv", csv}};
  for (const std::string& bytes :
       {packed(archive_write_set_format_raw, archive_write_add_filter_xz, file),
        packed(archive_write_set_format_raw, archive_write_add_filter_bzip2, file),
        packed(archive_write_set_format_raw, archive_write_add_filter_zstd, file),
        packed(archive_write_set_format_ustar, archive_write_add_filter_gzip, file),
        packed(archive_write_set_format_zip, archive_write_add_filter_none,
               {file[0], {"__MACOSX/._t.csv", "x"}})}) {
    CHECK((read_saved(bytes).cells == plain));
    check_mentions(refusal_of(bytes.substr(0, bytes.size() / 2)), {"t.csv", "again"});
  }
  check_mentions(refusal_of(packed(archive_write_set_format_zip, archive_write_add_filter_none,
                                   {file[0], {"u.csv", "a\n"}})),
                 {"several files", "'u.csv'"});
}

TEST_CASE("JSON Lines: the keys of all lines are the columns") {
  CHECK(read_saved("{\"a\": 1.50, \"at\": {\"x\": true}}\r\n\n{\"tags\": [\"p\", 2], \"a\": NaN, "
                   "\"b\": \"NaN \\u00e9\\n\"}")
            .cells ==
        Cells{{"a", "at.x", "tags", "b"}, {"1.50", "true", "", ""}, {"", "", "p, 2", "NaN é\n"}});
  check_mentions(refusal_of("{\"a\": 1}\n{\"a\": }\n"), {"t.csv:2", "not valid JSON"});
  CHECK(read_saved("{\"a\": -Infinity}").cells == Cells{{"a"}, {"-inf"}});
  check_mentions(refusal_of("{\"a\": 1}\n[1]\n"), {"t.csv:2", "no JSON object"});
  check_mentions(refusal_of("{\n\"a\": 1\n}\n"), {"JSON, but not"});
}

TEST_CASE("ARFF: quotes, comments, missing values and sparse rows") {
  const std::string header =
      "% about\n@RELATION r\n@attribute 'a b' REAL % cm\n@attribute k{no,'x, y'}\n@ATTRIBUTE s "
      "string\n@data\n";
  CHECK(read_saved(header + "1.5, 'x, y', \"it's\"\r\n% between\n?,?,'?'\n{2 'a\\'b'}\n").cells ==
        Cells{{"a b", "k", "s"}, {"1.5", "x, y", "it's"}, {"", "", "?"}, {"0", "no", "a'b"}});
  CHECK(read_saved(header + "1 no 10% % checked\n").cells.back() ==
        std::vector<std::string>{"1", "no", "10%"});
  check_mentions(refusal_of(header + "1,yes,a\n"), {"t.csv:7", "'yes' is not among"});
  check_mentions(refusal_of(header + "1,no\n"), {"t.csv:7", "2 of its 3"});
  check_mentions(refusal_of(header + "1,no,a,b\n"), {"t.csv:7", "goes on"});
  check_mentions(refusal_of(header + "one,no,a\n"), {"t.csv:7", "'one' is not a number"});
  check_mentions(refusal_of(header + "{3 x}\n"), {"t.csv:7", "no index"});
  check_mentions(refusal_of("@relation r\n@attribute bag relational\n@data\n"),
                 {"t.csv:2", "'relational'"});
}

TEST_CASE("a declared header of two rows names the columns, and a later file may have one row") {
  const ReadOptions two{.header = {HeaderRows{2}}};
  const Reading grouped = read_saved("Size,,y\nwidth,height,\n1,2,3\n", two);
  CHECK(grouped.cells == Cells{{"width", "height", "y"}, {"1", "2", "3"}});
  CHECK_FALSE(grouped.warned);
  CHECK(read_saved("a,b\ncm,kg\n1,2\n", two).cells == Cells{{"a", "b"}, {"1", "2"}});
  CHECK(read_saved("In,,Out,\n2020,2021,2020,2021\n1,2,3,4\n", two).cells.front() ==
        std::vector<std::string>{"In 2020", "In 2021", "Out 2020", "Out 2021"});
  const Expected later{.training = {.names = grouped.cells.front(), .given = two},
                       .keeps_all_records = true};
  CHECK(read_saved("Size,,y\nwidth,height,\n1,2,3\n", {}, later).cells == grouped.cells);
  CHECK(read_saved("width,height,y\n1,2,3\n", {}, later).cells == grouped.cells);
}

TEST_CASE(
    "controls that steer a terminal are escaped, and an encoding that failed is not advised") {
  CHECK(printable("a\xC2\x9B"
                  "b\xE2\x80\xAE"
                  "c é—") == "a\\u009bb\\u202ec é—");  // NOLINT(misc-misleading-bidirectional)
  const std::string error =
      error_of([] { read_saved("a\nGen\x8Fve\n", {.encoding = {"windows-1252"}}); });
  check_mentions(error, {"t.csv:2", "data.encoding"});
  CHECK_FALSE(contains(error, "=windows-1252"));
}

}  // namespace descent::test

#include <unistd.h>

#include <array>

#include "io/saved.hpp"

namespace descent::test {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& type, const std::string& shape, const std::string& items,
                const std::string& fortran = "False") {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + items;
}

/// A pipe that holds a few bytes and then ends.
class FilledPipe {
 public:
  explicit FilledPipe(std::string_view bytes) {
    REQUIRE(::pipe(ends_.data()) == 0);
    REQUIRE(::write(ends_[1], bytes.data(), bytes.size()) == std::ssize(bytes));
    ::close(ends_[1]);
  }
  ~FilledPipe() { ::close(ends_[0]); }
  FilledPipe(const FilledPipe&) = delete;
  FilledPipe& operator=(const FilledPipe&) = delete;

  TableSource source() const { return {"/dev/fd/" + std::to_string(ends_[0])}; }

 private:
  std::array<int, 2> ends_{};
};

TEST_CASE("LIBSVM rows are dense, and as wide as expected") {
  CHECK(read_saved("# by hand\n+1 qid:3 1:0.5 3:-1 # first\n-1 2:2 \n-1\n").cells ==
        Cells{{"c1", "c2", "c3", "c4"},
              {"+1", "0.5", "0", "-1"},
              {"-1", "0", "2", "0"},
              {"-1", "0", "0", "0"}});
  CHECK(read_saved("1 0:5 1:6\n").cells == Cells{{"c1", "c0", "c2"}, {"1", "5", "6"}});
  const Expected expected{{{"c1", "c2", "c3"}, false}, {"c1"}};
  CHECK(read_saved("1:7\n", {}, expected).cells == Cells{expected.training.names, {"", "7", "0"}});
  CHECK(read_saved("1 3:7\n", {}, expected).warned);
  check_mentions(refusal_of("1 1:2\n0 1:x\n"), {"t.csv:2", "'1:x'"});
  check_mentions(refusal_of("1 1:2 1:3\n"), {"twice"});
  check_mentions(refusal_of("1 99999999:2\n"), {"limit"});
}

TEST_CASE("every number type of NumPy is read") {
  for (const auto& item : Cells{{"|b1", "\1", "1"},
                                {"|u1", "\xFE", "254"},
                                {"<i2", "\xFE\xFF", "-2"},
                                {">u4", "\0\0\1\2"s, "258"},
                                {">i8", repeated("\xFF", 8), "-1"},
                                {"<f2", "\0\xBE"s, "-1.5"},
                                {"<f2", "\0\x7E"s, ""},
                                {"<f4", "\0\0\x20\x40"s, "2.5"},
                                {">f8", "\x3F\xD0\0\0\0\0\0\0"s, "0.25"}}) {
    CHECK(read_saved(npy(item[0], "(1,)", item[1])).cells == Cells{{"c1"}, {item[2]}});
  }
}

TEST_CASE("the order of an array's storage changes nothing") {
  const Cells cells{{"c1", "c2", "c3", "c4"}, {"1", "2", "3", "4"}, {"5", "6", "7", "8"}};
  CHECK(read_saved(npy("|u1", "(2, 2, 2)", "\1\2\3\4\5\6\7\10")).cells == cells);
  CHECK(read_saved(gzipped(npy("|u1", "(2, 2, 2)", "\1\5\3\7\2\6\4\10", "True"))).cells == cells);
}

TEST_CASE("labels are appended from a file of any format") {
  const Scratch scratch;
  const auto images = scratch.write("x.gz", gzipped("\0\0\10\2\0\0\0\2\0\0\0\1\7\11"s));
  const auto with_labels = [&](const std::string& bytes) {
    return cells_of({images, scratch.write("y", bytes)});
  };
  for (const std::string& bytes :
       {"\0\0\10\1\0\0\0\2\3\4"s, npy("|i1", "(2,)", "\3\4"), "3\n4\n"s, "y\n3\n4\n"s}) {
    CHECK(with_labels(bytes) == Cells{{"c1", "label"}, {"7", "3"}, {"9", "4"}});
  }
  CHECK(with_labels("cat\ndog\n")[1][1] == "cat");
  check_mentions(error_of([&] { with_labels("3\n"); }), {"fewer rows"});
  check_mentions(error_of([&] { with_labels("3\n4\n5\n"); }), {"more rows"});
  check_mentions(error_of([&] { with_labels(""); }), {"it is empty, unlike", "x.gz"});
}

TEST_CASE("damaged and foreign files are refused by name") {
  const std::string packed = gzipped("a,b\n1,2\n");
  std::string flipped = packed;
  flipped[flipped.size() - 6] ^= 1;
  for (const auto& file : Cells{{"", "empty"},
                                {packed.substr(0, packed.size() - 1), "cut short"},
                                {flipped, "corrupt"},
                                {"PK\3\4rest", "cannot be unpacked"},
                                {"PAR1\x15\4", "Parquet"},
                                {"[\n {\"a\": 1}]", "JSON"},
                                {"a,b\n1,2\0\n3,4\n"s, "zero byte"},
                                {npy("<U3", "(1,)", ""), "'<U3'"},
                                {npy("|u1", "(2,)", "\1"), "cut short"},
                                {npy("|u1", "(1,)", "\1\2"), "more follows"},
                                {"% about\n\n@RELATION iris\n@data\n", "ARFF"},
                                {npy("|u1", "(1, 99999, 99999)", ""), "1,000,000"},
                                {repeated("1,", 1'000'001) + "\n", "1,000,000"}}) {
    check_mentions(refusal_of(file[0]), {"t.csv", file[1]});
  }
}

TEST_CASE("text is read as text under the name of a columnar file") {
  const Scratch scratch;
  const Cells cells{{"a", "b"}, {"1", "2"}};
  for (const std::string name : {"t.parquet", "t.pq", "t.arrow", "t.feather"}) {
    CHECK(cells_of({scratch.write(name, "a,b\n1,2\n")}) == cells);
    CHECK(cells_of({scratch.write(name, as_utf16(u"\uFEFFa,b\n1,2\n", false))}) == cells);
  }
}

TEST_CASE("a pipe is read in one pass, or copied for several") {
  for (const std::string& bytes : {gzipped("a;b\n1;é\n"), "1 2:3\n"s, npy("|u1", "(1,)", "\1")}) {
    const Cells cells = read_saved(bytes).cells;
    MemoryLog log;
    CHECK(cells_of(FilledPipe(bytes).source()) == cells);
    TableFile copied(FilledPipe(bytes).source(), {{}, {}, log}, Passes::many);
    CHECK(cells_of(copied) == cells);
    CHECK(cells_of(copied) == cells);
  }
}

TEST_CASE("a glob gives its files in order, and a file is no glob") {
  const Scratch scratch;
  const std::vector files{scratch.write("[a]/1.csv", ""), scratch.write("[a]/[1].csv", "")};
  scratch.write("[a]/.hidden.csv", "");
  CHECK(expand_globs({scratch / "[a]/*.csv"}) == files);
  CHECK(expand_globs({scratch / "*/?.csv", files[1]}) == files);
  check_mentions(error_of([&] { expand_globs({scratch / "*.tsv"}); }), {"*.tsv", "no file"});
}

}  // namespace
}  // namespace descent::test

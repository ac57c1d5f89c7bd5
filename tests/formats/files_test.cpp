#include "descent/formats/files.hpp"

#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {

TEST_CASE("an atomic file changes only on commit and leaves nothing behind") {
  const Scratch scratch;
  const auto path = scratch.write("file", "old");
  AtomicFile(path).write("abandoned");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path()), {}) == 1);

  const std::string content(200'000, '\0');
  AtomicFile file(path);
  file.write(content);
  CHECK(read_file(path) == "old");
  file.commit();
  CHECK(read_file(path) == content);
}

TEST_CASE("writing follows a link") {
  const Scratch scratch;
  std::filesystem::create_symlink(scratch.write("file", "old"), scratch / "link");
  write_file(scratch / "link", "new", Sync::no);
  CHECK(scratch.read("file") == "new");
}

TEST_CASE("a private file stays private when it is replaced") {
  using std::filesystem::perms;
  const Scratch scratch;
  const auto path = scratch.write("file", "old");
  std::filesystem::permissions(path, perms::owner_read | perms::owner_write);
  write_file(path, "new", Sync::no);
  CHECK(std::filesystem::status(path).permissions() == (perms::owner_read | perms::owner_write));
}

TEST_CASE("a failure names the path and the cause") {
  const Scratch scratch;
  check_mentions(error_of([&] { read_file(scratch / "gone"); }), {"gone", "No such file"});
  check_mentions(error_of([&] { read_file(scratch.path()); }), {"directory"});
  check_mentions(error_of<SystemError>([&] { write_file(scratch / "gone/file", "x"); }),
                 {"gone/file", "No such file"});
}

TEST_CASE("two writers of one file, with one process ID, do not share a temporary file") {
  const Scratch scratch;
  AtomicFile first(scratch / "file");
  AtomicFile second(scratch / "file");
  first.write("first");
  second.write("2nd");
  first.commit();
  CHECK(read_file(scratch / "file") == "first");
  second.commit();
  CHECK(read_file(scratch / "file") == "2nd");
}

}  // namespace descent::test

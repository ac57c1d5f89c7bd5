// No test can pull the plug, so this program has its own fsync, and sees what a power cut would.

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <functional>
#include <set>

#include "descent/fit/planner.hpp"
#include "descent/run/run.hpp"
#include "descent/settings/read_config.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

namespace fs = std::filesystem;

/// While it lives, `listener` is told of each sync, and returns its error number or 0.
class SyncSpy {
 public:
  using Listener = std::function<int(const fs::path& synced)>;

  explicit SyncSpy(Listener listener) { current() = std::move(listener); }
  ~SyncSpy() { current() = nullptr; }
  SyncSpy(const SyncSpy&) = delete;
  SyncSpy& operator=(const SyncSpy&) = delete;

  static Listener& current() {
    static Listener listener;
    return listener;
  }
};

}  // namespace

TEST_CASE("a file is synced whole before it replaces the old one, and its folder afterwards") {
  const Scratch scratch;
  const fs::path file = scratch.write("file", "old");
  std::vector<std::string> events;
  const SyncSpy spy([&](const fs::path& synced) {
    const std::string what = fs::equivalent(synced, scratch.path()) ? "folder" : read_file(synced);
    events.push_back(fmt::format("{} while the file is {}", what, read_file(file)));
    return 0;
  });
  write_file(file, "new");
  CHECK(events ==
        std::vector<std::string>{"new while the file is old", "folder while the file is new"});

  events.clear();
  write_file(file, "newer", Sync::no);
  CHECK(events.empty());
}

TEST_CASE("a sync that fails is an error and keeps the old file, unless folders know no sync") {
  const Scratch scratch;
  const fs::path file = scratch.write("file", "old");
  int of_file = EIO;
  int of_folder = EIO;
  const SyncSpy spy(
      [&](const fs::path& synced) { return fs::is_directory(synced) ? of_folder : of_file; });
  const auto write = [&] { write_file(file, "new"); };
  check_mentions(error_of<SystemError>(write), {"cannot write"});
  CHECK(read_file(file) == "old");

  of_file = 0;
  check_mentions(error_of<SystemError>(write), {"cannot write"});
  of_folder = EINVAL;
  CHECK_NOTHROW(write());
}

TEST_CASE("a run syncs all that resuming and predicting need") {
  const Project project("train: {epochs: 1}");
  // A file has no name yet when it is synced, so it is known by its content.
  std::set<std::string> synced_files;
  const SyncSpy spy([&](const fs::path& synced) {
    synced_files.insert(fs::is_directory(synced) ? "" : read_file(synced));
    return 0;
  });
  MemoryLog log;
  Observer nobody;
  run(plan_run(read_config(project / "run.yaml"), log), {.folder = project / "out"}, nobody);
  for (const char* name : {"config.yaml", "checkpoints/step-000000000009.safetensors",
                           "model.safetensors", "summary.json"}) {
    CHECK_MESSAGE(synced_files.contains(read_file(project / "out" / name)), std::string(name),
                  " was not synced");
  }
}

}  // namespace descent::test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int descriptor) {
  const auto& listener = descent::test::SyncSpy::current();
  const std::string link = fmt::format("/proc/self/fd/{}", descriptor);
  errno = listener ? listener(link) : 0;
  return errno == 0 ? 0 : -1;
}

#include <algorithm>
#include <chrono>
#include <thread>

#include "table/encoded.hpp"

namespace descent::test {
namespace {

struct CacheFixture : CsvFixture {
  CacheFixture() : CsvFixture("x,c,day,y\n1,red,2024-01-13 10:00,a\n2.5,blue,,b\n") {
    options.cache = {true, scratch / "cache"};
  }

  bool is_reused() {
    log = {};
    load();
    return contains(logged(), "from the cache");
  }

  std::filesystem::path file() const {
    const std::filesystem::directory_iterator entry(scratch / "cache");
    return std::filesystem::path("cache") /
           entry->path().filename().string().substr(0, 16).append(".table");
  }
};

TEST_CASE("a cached table is the parsed one, with its guesses logged again") {
  CacheFixture fixture;
  CHECK_FALSE(fixture.is_reused());
  CHECK(fixture.is_reused());
  check_mentions(fixture.logged(), {"task: classification"});
  const Table cached = fixture.load();
  const Encoder encoder = fit_on(fixture, {0, 1});
  fixture.options.cache = {};
  CHECK(cached.fingerprint() == fixture.load().fingerprint());
  std::vector<float> none;
  CHECK(encoder.to_value(none, none) == fit_on(fixture, {0, 1}).to_value(none, none));
  CHECK(encode_all(cached, encoder) == encode_all(fixture.load(), encoder));
}

TEST_CASE("a changed source or option invalidates the cache, and a changed split does not") {
  CacheFixture fixture;
  fixture.load();
  fixture.options.split_seed = 1;
  fixture.options.task = Task::classification;
  CHECK(fixture.is_reused());
  fixture.scratch.write("rows.csv", "x,c,day,y\n2,red,2024-01-13 10:00,a\n2.5,blue,,b\n");
  CHECK_FALSE(fixture.is_reused());
  fixture.options.ignore = {"c"};
  CHECK_FALSE(fixture.is_reused());
}

TEST_CASE("an edit far into a source invalidates the cache, though the size stays") {
  CacheFixture fixture;
  const std::string rows = csv_of(
      "x,y", 20'000, [](int i) { return std::to_string(i % 97) + (i % 2 == 0 ? ",a" : ",b"); });
  const std::filesystem::path source = fixture.scratch.write("rows.csv", rows + "1,a\n");
  // The edit could otherwise fall in the same tick of the file system's clock.
  std::filesystem::last_write_time(
      source, std::filesystem::last_write_time(source) - std::chrono::hours(1));
  fixture.load();
  REQUIRE(fixture.is_reused());
  fixture.scratch.write("rows.csv", rows + "2,a\n");
  CHECK_FALSE(fixture.is_reused());
}

TEST_CASE("a cache serves no other task than its own") {
  CacheFixture fixture;
  fixture.options.target = {"x"};
  CHECK(fixture.load().task() == Task::regression);
  fixture.options.task = Task::classification;
  CHECK(fixture.load().task() == Task::classification);
  fixture.options.task = Task::automatic;
  CHECK(fixture.load().task() == Task::regression);
}

TEST_CASE("a damaged cache is written again") {
  CacheFixture fixture;
  const std::uint64_t sound = fixture.load().fingerprint();
  const std::string bytes = fixture.scratch.read(fixture.file());
  std::vector<std::string> damages{"", bytes.substr(0, bytes.size() / 2)};
  for (const std::size_t place : {std::size_t{0}, bytes.size() / 2, bytes.size() - 20}) {
    damages.emplace_back(bytes)[place] ^= 1;
  }
  for (const std::string& damaged : damages) {
    fixture.scratch.write(fixture.file(), damaged);
    CHECK_FALSE(fixture.is_reused());
    check_mentions(fixture.logged(), {"damaged"});
    CHECK(fixture.load().fingerprint() == sound);
  }
}

TEST_CASE("of several starts at once, one writes the cache") {
  const CacheFixture fixture;
  std::vector<MemoryLog> logs(4);
  {
    std::vector<std::jthread> starts;
    starts.reserve(logs.size());
    for (MemoryLog& log : logs) {
      starts.emplace_back([&] { load_table(fixture.options, {}, log); });
    }
  }
  CHECK(std::ranges::count_if(logs, [](const MemoryLog& log) {
          return contains(log.lines().back().message, "wrote the table");
        }) == 1);
}

}  // namespace
}  // namespace descent::test

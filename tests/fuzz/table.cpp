#include <unistd.h>

#include <fstream>

#include "descent/io/table_file.hpp"
#include "table/outcome.hpp"

namespace descent::test {
namespace {

/// Rewritten for each input, and removed at exit.
struct InputFile {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("descent-fuzz-" + std::to_string(::getpid()));

  ~InputFile() { ::unlink(path.c_str()); }
};

void require_same(const std::string& whole, const std::string& chunked) {
  if (whole != chunked) {
    throw std::logic_error(fmt::format("whole:\n{}\nin chunks:\n{}", whole, chunked));
  }
}

void compare_streams(const DataOptions& options, Parallelism parallelism) {
  MemoryLog log;
  const Schema schema = Schema::from_value(load_table(options, {}, log).schema().to_value());
  for (const bool with_targets : {false, true}) {
    StreamOptions how{
        .with_targets = with_targets, .carry = options.target, .parallelism = at_once};
    const std::string whole = outcome_of_stream(schema, {options.train.front()}, how);
    how.parallelism = parallelism;
    require_same(whole, outcome_of_stream(schema, {options.train.front()}, how));
  }
}

/// The input's length chooses keys that no guess would.
DataOptions options_for(std::size_t size) {
  DataOptions options;
  if (size % 7 == 1) {
    options.read.escape.given = Escape::backslash;
  } else if (size % 7 == 2) {
    options.read.encoding.given = size % 2 == 0 ? "gbk" : "windows-1250";
  }
  options.format = size % 11 == 0 ? 1 : current_format;
  return options;
}

/// Returns libFuzzer's verdict: -1 keeps the input out of the corpus.
int read_every_way(std::string_view bytes) {
  static const InputFile file;
  std::ofstream(file.path, std::ios::binary) << bytes;
  try {
    // A few bytes of LIBSVM can ask for a million columns, which is allowed but slow.
    constexpr std::size_t max_columns = 1000;
    DataOptions options = options_for(bytes.size());
    MemoryLog log;
    const std::vector<std::string> names =
        TableFile({file.path}, {options.read, {}, log}, Passes::one).names();
    if (names.size() > max_columns) {
      return -1;
    }
    if (bytes.size() % 7 == 3 && names.size() > 2) {
      options.cells.columns[names[1]] = {.type = ColumnKind::date,
                                         .format = "%d.%m.%y %T.%f %Z",
                                         .invalid = InvalidCells::missing};
    }
    options.train = {file.path};
    options.target = {bytes.size() % 2 == 0 ? names.front() : names.back()};
    // An input is far smaller than a usual chunk.
    const Parallelism parallelism{.threads = 2, .chunk_bytes = 1 + bytes.size() / 8};
    require_same(outcome_of_load(options, at_once), outcome_of_load(options, parallelism));
    compare_streams(options, parallelism);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

}  // namespace
}  // namespace descent::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return descent::test::read_every_way({reinterpret_cast<const char*>(data), size});
}

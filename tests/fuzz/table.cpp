#include <unistd.h>

#include <fstream>
#include <numeric>

#include "data/outcome.hpp"
#include "descent/data/files/table_file.hpp"
#include "descent/data/split.hpp"

namespace descent::test {
namespace {

/// Rewritten for each input, and removed at exit.
struct InputFile {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("descent-fuzz-" + std::to_string(::getpid()));

  ~InputFile() { ::unlink(path.c_str()); }
};

void require_same(const std::string& serial, const std::string& chunked) {
  if (serial != chunked) {
    throw std::logic_error(fmt::format("row by row:\n{}\nin chunks:\n{}", serial, chunked));
  }
}

void compare_streams(const DataOptions& options, Sharing sharing) {
  MemoryLog log;
  const Table table = load_table(options, {}, log);
  Rows rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0U);
  const Encoder encoder = Encoder::fit(table, rows, options, log);
  const TableSource source{options.train.front()};
  const StreamOptions chunked{.with_targets = true, .carry = options.target, .sharing = sharing};
  StreamOptions serial = chunked;
  serial.read.most_rows = SIZE_MAX - 1;
  serial.sharing = {};
  require_same(outcome_of_stream(encoder, source, serial),
               outcome_of_stream(encoder, source, chunked));
}

/// Returns libFuzzer's verdict: -1 keeps the input out of the corpus.
int read_every_way(std::string_view bytes) {
  static const InputFile file;
  std::ofstream(file.path, std::ios::binary) << bytes;
  try {
    // A few bytes of LIBSVM can ask for a million columns, which is allowed but slow.
    constexpr std::size_t most_columns = 1000;
    const std::vector<std::string> names = TableFile(file.path).names();
    if (names.size() > most_columns) {
      return -1;
    }
    DataOptions options;
    options.train = {file.path};
    options.target = {bytes.size() % 2 == 0 ? names.front() : names.back()};
    // An input is far smaller than a usual chunk.
    const Sharing sharing{.threads = 2, .chunk_bytes = 1 + bytes.size() / 8};
    require_same(outcome_of_serial_load(options), outcome_of_load(options, sharing));
    compare_streams(options, sharing);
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

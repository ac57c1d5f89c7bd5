#include <unistd.h>

#include <fstream>

#include "descent/core/error.hpp"
#include "descent/data/files/table_file.hpp"
#include "descent/data/load.hpp"

namespace {

/// Rewritten for each input, and removed at exit.
struct InputFile {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("descent-fuzz-" + std::to_string(::getpid()));

  ~InputFile() { ::unlink(path.c_str()); }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const InputFile file;
  std::ofstream(file.path, std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  try {
    // A few bytes of LIBSVM can ask for a million columns, which is allowed but slow.
    constexpr std::size_t most_columns = 1000;
    const std::vector<std::string> names = descent::TableFile(file.path).names();
    if (names.size() > most_columns) {
      return -1;
    }
    descent::DataOptions options;
    options.train = {file.path};
    options.target = {size % 2 == 0 ? names.front() : names.back()};
    descent::MemoryLog log;
    descent::load_table(options, {}, log);
  } catch (const descent::InputError&) {
    return 0;
  }
  return 0;
}

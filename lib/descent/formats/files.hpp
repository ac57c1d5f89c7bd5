#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// All of a file or a pipe. Throws InputError if it cannot be read.
std::string read_file(const std::filesystem::path& path);

/// Whether a file is on the disk, and so survives a power cut, before it gets its name.
enum class Sync : std::uint8_t { no, yes };

/// Who may read a new file: as the umask says, or its owner alone.
enum class Readers : std::uint8_t { usual, owner };

/// A file that appears whole or not at all. It has no name until `commit`, so not even a kill
/// leaves it behind. On a file system without such files, it is written as `<name>.tmp-<random>`.
///
/// Failures throw SystemError. A replaced file keeps its mode, and a link is followed. A device, a
/// pipe or an open descriptor such as /dev/stdout is appended to.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path, Readers readers = Readers::usual);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Unbuffered: pass large pieces.
  void write(std::string_view bytes);
  /// For a caller that maps a regular file.
  int descriptor() const { return descriptor_; }
  /// Leaves so many bytes, after which it writes on.
  void truncate(std::size_t size);
  void commit(Sync sync = Sync::yes);

 private:
  std::filesystem::path path_;
  /// Empty when there is nothing to rename or remove.
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool is_nameless_ = false;
};

/// Throws InputError if `output` is one of the inputs, under any name. `-` is standard input among
/// those, and standard output here.
void refuse_to_replace(const std::filesystem::path& output,
                       const std::vector<std::filesystem::path>& inputs);

/// Throws InputError if the output's extension promises a format other than these, such as `.csv`.
/// An extension that promises none, such as `.out`, will do.
void refuse_other_extension(const std::filesystem::path& output,
                            const std::vector<std::string>& formats);

/// For an output that is written before the inputs are known. Makes its folder, and throws
/// InputError if the file has content that does not begin with `opening`, as an earlier output
/// would.
void claim_output(const std::filesystem::path& output, std::string_view opening);

/// `$XDG_CACHE_HOME/descent` or `~/.cache/descent`. Empty if neither variable is set.
std::optional<std::filesystem::path> user_cache_folder();

/// Writes through an AtomicFile.
void write_file(const std::filesystem::path& path, std::string_view bytes, Sync sync = Sync::yes);

}  // namespace descent

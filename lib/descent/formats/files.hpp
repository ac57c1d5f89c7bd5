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

/// Whether a file is flushed to the disk before it gets its name, so that it survives a power cut.
enum class Sync : std::uint8_t { no, yes };

/// Who may read a new file: as the umask says, or its owner alone.
enum class Readers : std::uint8_t { usual, owner };

/// A file that appears whole or not at all. It has no name until `commit`, so even a killed process
/// leaves nothing behind. If the file system has no unnamed files, it is written as
/// `<name>.tmp-<random>`.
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
  /// Sets the file's length to `size` bytes. Writing continues from there.
  void truncate(std::size_t size);
  void commit(Sync sync = Sync::yes);

 private:
  std::filesystem::path path_;
  /// Empty when there is nothing to rename or remove.
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool is_nameless_ = false;
};

/// Throws InputError if `output` is one of the inputs, under any name. `-` means standard input in
/// `inputs`, and standard output in `output`.
void refuse_to_replace(const std::filesystem::path& output,
                       const std::vector<std::filesystem::path>& inputs);

/// Throws InputError if the output's extension, such as `.csv`, implies a format that is not in
/// `formats`. An extension that implies no format, such as `.out`, is accepted.
void refuse_other_extension(const std::filesystem::path& output,
                            const std::vector<std::string>& formats);

/// Prepares an output that is written before the inputs are known, and creates its folder. Throws
/// InputError if the file has content that does not begin with `opening`. An earlier output would
/// begin so, and may be replaced.
void claim_output(const std::filesystem::path& output, std::string_view opening);

/// `$XDG_CACHE_HOME/descent` or `~/.cache/descent`. Empty if neither variable is set.
std::optional<std::filesystem::path> user_cache_folder();

/// Writes through an AtomicFile.
void write_file(const std::filesystem::path& path, std::string_view bytes, Sync sync = Sync::yes);

}  // namespace descent

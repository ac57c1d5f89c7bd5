#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <new>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/byte_source.hpp"
#include "descent/io/file_layout.hpp"
#include "descent/io/read_options.hpp"
#include "descent/io/table_source.hpp"

namespace descent {
namespace {

/// Keeps a small file from unpacking to more than any disk or memory holds.
class UnpackingLimit {
 public:
  void add_packed(std::size_t bytes) { packed_ += bytes; }

  void add_unpacked(std::size_t bytes, const std::string& name) {
    unpacked_ += bytes;
    if (unpacked_ > file_limits::unpacked_allowance + file_limits::unpacked_ratio * packed_) {
      throw InputError(
          fmt::format("{}: it unpacks to over {} times its size; if that is right, unpack it first",
                      name, file_limits::unpacked_ratio));
    }
  }

 private:
  std::uint64_t packed_ = 0;
  std::uint64_t unpacked_ = 0;
};

/// libarchive reads gzip too, but does not verify its checksum.
class GzipBytes final : public ByteSource {
 public:
  GzipBytes(std::unique_ptr<ByteSource> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipBytes() override { inflateEnd(&stream_); }
  GzipBytes(const GzipBytes&) = delete;
  GzipBytes& operator=(const GzipBytes&) = delete;

  std::size_t read(std::span<char> buffer) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    while (stream_.avail_out > 0 && has_input()) {
      inflate_some();
    }
    const std::size_t count = buffer.size() - stream_.avail_out;
    limit_.add_unpacked(count, name_);
    return count;
  }

 private:
  bool has_input() {
    if (stream_.avail_in == 0) {
      input_.clear();
      limit_.add_packed(append_bytes(*source_, block, input_));
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream_.avail_in = static_cast<uInt>(input_.size());
    }
    if (stream_.avail_in == 0 && within_member_) {
      fail("is cut short; copy or download it again");
    }
    return stream_.avail_in > 0;
  }

  void inflate_some() {
    // Zeros may pad the space after a member.
    if (!within_member_ && *stream_.next_in == 0) {
      ++stream_.next_in;
      --stream_.avail_in;
      return;
    }
    const int status = inflate(&stream_, Z_NO_FLUSH);
    within_member_ = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
      inflateReset(&stream_);
    } else if (status != Z_OK) {
      fail(fmt::format("is corrupt ({}); copy or download it again",
                       stream_.msg == nullptr ? zError(status) : stream_.msg));
    }
  }

  [[noreturn]] void fail(std::string_view fault) const {
    throw InputError(fmt::format("{}: the gzip stream {}", name_, fault));
  }

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  z_stream stream_{};
  std::string input_;
  bool within_member_ = true;
  UnpackingLimit limit_;
};

/// Archivers add such files of their own beside the one that a user packed.
bool is_archivers_file(const std::filesystem::path& path) {
  return path.string().starts_with("__MACOSX/") || path.filename().string().starts_with('.');
}

/// The content of a stream of xz, bzip2 or zstd, or of the only file in a zip or tar archive.
class ArchiveBytes final : public ByteSource {
 public:
  ArchiveBytes(std::unique_ptr<ByteSource> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {
    for (const auto support :
         {archive_read_support_filter_xz, archive_read_support_filter_bzip2,
          archive_read_support_filter_zstd, archive_read_support_format_zip_streamable,
          archive_read_support_format_tar, archive_read_support_format_raw}) {
      support(archive_.get());
    }
    check(archive_read_open(archive_.get(), this, nullptr, give_block, nullptr));
    const std::optional<std::string> first = next_file();
    file_ = first ? *first : throw EmptyFileError(name_ + ": the archive holds no file");
  }

  std::size_t read(std::span<char> buffer) override {
    std::size_t count = 0;
    while (count < buffer.size() && !has_ended_) {
      const la_ssize_t more =
          archive_read_data(archive_.get(), &buffer[count], buffer.size() - count);
      // A wrong checksum is only a warning to libarchive.
      more < 0 ? fail() : limit_.add_unpacked(more, name_);
      count += more;
      has_ended_ = more == 0;
      if (const std::optional<std::string> other = has_ended_ ? next_file() : std::nullopt) {
        throw InputError(fmt::format(
            "{}: the archive holds several files, such as {} and {}; unpack it, and name the table",
            name_, quote(file_), quote(*other)));
      }
    }
    return count;
  }

 private:
  static la_ssize_t give_block(archive*, void* context, const void** bytes) {
    auto& self = *static_cast<ArchiveBytes*>(context);
    try {
      self.input_.clear();
      self.limit_.add_packed(append_bytes(*self.source_, block, self.input_));
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
    *bytes = self.input_.data();
    return std::ssize(self.input_);
  }

  std::optional<std::string> next_file() {
    for (archive_entry* entry = nullptr;
         check(archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF;) {
      // A name that the locale cannot spell is null.
      const char* path = archive_entry_pathname(entry);
      if (archive_entry_filetype(entry) == AE_IFREG &&
          (path == nullptr || !is_archivers_file(path))) {
        return path != nullptr ? path : "?";
      }
    }
    return std::nullopt;
  }

  int check(int status) const {
    if (status < ARCHIVE_WARN) {
      fail();
    }
    return status;
  }

  [[noreturn]] void fail() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    const char* cause = archive_error_string(archive_.get());
    throw InputError(
        fmt::format("{}: it cannot be unpacked ({}); if it is damaged, copy or download it again",
                    name_, cause != nullptr ? trim(cause) : "it is cut short"));
  }

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::string input_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::string file_;
  std::exception_ptr failure_;
  UnpackingLimit limit_;
  bool has_ended_ = false;
};

bool is_archive(std::string_view start) {
  using namespace std::string_view_literals;
  const auto has_at = [&](std::size_t place, std::string_view magic) {
    return start.size() > place && start.substr(place).starts_with(magic);
  };
  return (has_at(0, "PK\x03\x04") && !is_workbook(start)) || has_at(0, "\xFD\x37zXZ") ||
         has_at(0, "\x28\xB5\x2F\xFD") || (has_at(0, "BZh") && has_at(4, "1AY&SY")) ||
         has_at(256, "\0ustar"sv);
}

}  // namespace

std::unique_ptr<PeekableBytes> unpack(std::unique_ptr<ByteSource> source, const std::string& name) {
  auto bytes = std::make_unique<PeekableBytes>(std::move(source));
  if (bytes->peek(2) == "\x1F\x8B") {
    bytes = std::make_unique<PeekableBytes>(std::make_unique<GzipBytes>(std::move(bytes), name));
  }
  if (constexpr std::size_t magic_bytes = 512; is_archive(bytes->peek(magic_bytes))) {
    bytes = std::make_unique<PeekableBytes>(std::make_unique<ArchiveBytes>(std::move(bytes), name));
  }
  return bytes;
}

}  // namespace descent

#include <fmt/format.h>
#include <zlib.h>

#include <new>

#include "descent/core/error.hpp"
#include "descent/io/byte_source.hpp"
#include "descent/io/read_options.hpp"

namespace descent {
namespace {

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
    unpacked_ += count;
    if (unpacked_ > file_limits::gzip_allowance + file_limits::gzip_ratio * packed_) {
      fail(fmt::format("unpacks to over {} times its size; if that is right, gunzip it first",
                       file_limits::gzip_ratio));
    }
    return count;
  }

 private:
  bool has_input() {
    if (stream_.avail_in == 0) {
      input_.clear();
      packed_ += append_bytes(*source_, block, input_);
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
  std::uint64_t packed_ = 0;
  std::uint64_t unpacked_ = 0;
};

}  // namespace

std::unique_ptr<PeekableBytes> unpack(std::unique_ptr<ByteSource> source, const std::string& name) {
  auto bytes = std::make_unique<PeekableBytes>(std::move(source));
  if (bytes->peek(2) != "\x1F\x8B") {
    return bytes;
  }
  return std::make_unique<PeekableBytes>(std::make_unique<GzipBytes>(std::move(bytes), name));
}

}  // namespace descent

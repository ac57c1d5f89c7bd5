#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace descent {

/// Bytes that arrive in order, once.
class ByteSource {
 public:
  static constexpr std::size_t block = std::size_t{1} << 16U;

  virtual ~ByteSource() = default;

  /// Fills the buffer and returns how much of it was filled, which is less only at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;
  /// Passes over all but the last bytes, if it can do so without reading them.
  virtual void skip_to_last(std::size_t) {}
};

/// Shows the start of a source and still delivers it, so that a pipe can be sniffed.
class PeekableBytes final : public ByteSource {
 public:
  explicit PeekableBytes(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  /// The next bytes; fewer only at the end. Valid until the next call.
  std::string_view peek(std::size_t count);
  std::size_t read(std::span<char> buffer) override;
  void skip_to_last(std::size_t count) override { source_->skip_to_last(count); }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string held_;
  std::size_t delivered_ = 0;
};

/// `-` is stdin. Throws InputError if the file cannot be opened.
std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& path);

/// Reads up to `count` more bytes onto the end of `bytes`; returns how many came.
std::size_t append_bytes(ByteSource& source, std::size_t count, std::string& bytes);

/// A copy of a source in the temporary folder. It has no name there, so not even a kill leaves it
/// behind.
class Spool {
 public:
  /// `name` is for messages. Without a source it starts empty.
  Spool(ByteSource* source, const std::string& name);
  /// Opens the copy, from its start each time.
  std::filesystem::path path() const;

 private:
  std::shared_ptr<std::FILE> file_;
};

/// The source, unpacked if it is compressed or an archive of one file. A cut or corrupt stream
/// throws InputError.
std::unique_ptr<PeekableBytes> unpack(std::unique_ptr<ByteSource> source, const std::string& name);

}  // namespace descent

#pragma once

#include <filesystem>
#include <memory>
#include <span>

namespace descent {

/// Bytes that arrive in order, once.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Fills the buffer and returns how much of it was filled, which is less only at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

/// Throws InputError if the file cannot be opened.
std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& path);

}  // namespace descent

#pragma once

#include <functional>

#include "descent/io/byte_source.hpp"
#include "descent/io/chunk.hpp"

namespace descent {

/// A pass over text that has a record on each line. One thread cuts it into pieces of whole lines,
/// and several may parse those.
class LineChunks : public ChunkSource {
 public:
  /// `name` is for messages. The lines above `first_line` are passed over.
  LineChunks(std::unique_ptr<ByteSource> text, std::string name, std::size_t first_line = 1)
      : text_(std::move(text)), name_(std::move(name)), first_line_(first_line) {}

  bool fetch(Chunk& chunk, std::size_t bytes) override;

  /// Calls `use` with each line of a fetched chunk that is not blank, trimmed, and with its number.
  /// It puts the file and the line before the message of any InputError.
  void for_lines(const Chunk& chunk,
                 const std::function<void(std::string_view, std::size_t)>& use) const;

 private:
  std::unique_ptr<ByteSource> text_;
  std::string name_;
  std::size_t first_line_;
  /// What has been read of the next line.
  std::string rest_;
  std::size_t next_line_ = 1;
};

}  // namespace descent

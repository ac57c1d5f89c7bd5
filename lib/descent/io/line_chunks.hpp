#pragma once

#include <functional>

#include "descent/io/byte_source.hpp"
#include "descent/io/chunk.hpp"

namespace descent {

/// A pass over text that has a record on each line. One thread cuts it into pieces of whole lines,
/// and several may parse those.
class LineChunks : public ChunkSource {
 public:
  /// `name` is for messages. The lines above `first_line` are passed over. A sparse line stands for
  /// a whole row, so the wider the rows are, the fewer lines a chunk gets.
  LineChunks(std::unique_ptr<ByteSource> text, std::string name, std::size_t width = 1,
             std::size_t first_line = 1)
      : text_(std::move(text)),
        name_(std::move(name)),
        max_lines_(max_cells / width + 1),
        first_line_(first_line) {}

  bool fetch(Chunk& chunk, std::size_t bytes) override;

  /// Calls `use` with each line of a fetched chunk that is not blank, trimmed, and with its number.
  /// It puts the file and the line before the message of any InputError.
  void for_lines(const Chunk& chunk,
                 const std::function<void(std::string_view, std::size_t)>& use) const;

 private:
  static constexpr std::size_t max_cells = 200'000;

  std::unique_ptr<ByteSource> text_;
  std::string name_;
  std::size_t max_lines_;
  std::size_t first_line_;
  /// What has been read, but is in no chunk yet.
  std::string rest_;
  std::size_t next_line_ = 1;
};

}  // namespace descent

#include "descent/io/line_chunks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {

bool LineChunks::fetch(Chunk& chunk, std::size_t bytes) {
  std::string& text = chunk.piece.text = std::exchange(rest_, {});
  for (std::size_t searched = 0; text.find('\n', searched) == std::string::npos;) {
    searched = text.size();
    if (append_bytes(*text_, bytes, text) == 0) {
      break;
    }
    if (searched > file_limits::row_bytes) {
      throw InputError(fmt::format("{}:{}: this row is longer than {} MiB, which is the limit",
                                   name_, next_line_, file_limits::row_bytes >> 20U));
    }
  }
  chunk.piece.first_line = next_line_;
  std::size_t end = 0;
  for (std::size_t next = 0; next_line_ - chunk.piece.first_line < max_lines_ &&
                             (next = text.find('\n', end)) != std::string::npos;
       ++next_line_) {
    end = next + 1;
  }
  if (end > 0) {
    rest_ = text.substr(end);
    text.resize(end);
  }
  return !text.empty();
}

void LineChunks::for_lines(const Chunk& chunk,
                           const std::function<void(std::string_view, std::size_t)>& use) const {
  std::string_view text = chunk.piece.text;
  for (std::size_t number = chunk.piece.first_line; !text.empty(); ++number) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = trim(text.substr(0, length));
    text.remove_prefix(length);
    try {
      line.empty() || number < first_line_ ? void() : use(line, number);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", name_, number, error.what()));
    }
  }
}

}  // namespace descent

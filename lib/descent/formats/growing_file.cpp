#include "descent/formats/growing_file.hpp"

#include <fmt/format.h>

#include <cerrno>

#include "descent/core/error.hpp"
#include "descent/formats/files.hpp"

namespace descent {

GrowingFile::GrowingFile(std::filesystem::path path, std::string_view beginning)
    : path_(std::move(path)) {
  write_file(path_, beginning, Sync::no);
  stream_.open(path_, std::ios::binary | std::ios::app);
}

void GrowingFile::append(std::string_view bytes) {
  if (!(stream_ << bytes << std::flush)) {
    throw SystemError(fmt::format("{}: cannot write: {}", path_.string(),
                                  std::generic_category().message(errno)));
  }
}

}  // namespace descent

#include "support/scratch.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace descent::test {

std::filesystem::path Scratch::write(const std::filesystem::path& name,
                                     std::string_view content) const {
  std::filesystem::path file = path() / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string Scratch::read(const std::filesystem::path& name) const {
  const std::ifstream file(path() / name, std::ios::binary);
  if (!file) {
    throw std::runtime_error("cannot read " + (path() / name).string());
  }
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::filesystem::path source_file(const std::filesystem::path& name) {
  return DESCENT_SOURCE_DIR / name;
}

}  // namespace descent::test

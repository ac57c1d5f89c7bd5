#include "support/scratch.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace descent::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "descent-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error("cannot make " + name);
  }
  path_ = std::filesystem::canonical(name);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::filesystem::path& name,
                                     std::string_view content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string Scratch::read(const std::filesystem::path& name) const {
  const std::ifstream file(path_ / name, std::ios::binary);
  if (!file) {
    throw std::runtime_error("cannot read " + (path_ / name).string());
  }
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::filesystem::path source_file(const std::filesystem::path& name) {
  return DESCENT_SOURCE_DIR / name;
}

}  // namespace descent::test

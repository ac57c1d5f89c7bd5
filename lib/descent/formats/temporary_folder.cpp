#include "descent/formats/temporary_folder.hpp"

#include <cerrno>
#include <cstdlib>

#include "descent/core/error.hpp"

namespace descent {

TemporaryFolder::TemporaryFolder(const std::string& prefix) {
  std::string name = std::filesystem::temp_directory_path() / (prefix + "-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw SystemError(name +
                      ": cannot make this folder: " + std::generic_category().message(errno));
  }
  path_ = std::filesystem::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace descent

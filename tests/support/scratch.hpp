#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "descent/formats/temporary_folder.hpp"

namespace descent::test {

/// A temporary folder that is removed with all that it holds.
class Scratch : public TemporaryFolder {
 public:
  Scratch() : TemporaryFolder("descent-test") {}

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path() / name; }

  /// Makes the file, and the folders above it; returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;
  std::string read(const std::filesystem::path& name) const;
};

/// A file of the repository, such as "datasets/penguins.csv".
std::filesystem::path source_file(const std::filesystem::path& name);

}  // namespace descent::test

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace descent::test {

/// A temporary folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Makes the file, and the folders above it; returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;
  std::string read(const std::filesystem::path& name) const;

 private:
  std::filesystem::path path_;
};

/// A file of the repository, such as "datasets/penguins.csv".
std::filesystem::path source_file(const std::filesystem::path& name);

}  // namespace descent::test

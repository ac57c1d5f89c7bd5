#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace descent {

/// A file that others may read while it grows. Failures throw SystemError.
class GrowingFile {
 public:
  /// Replaces the file, atomically, by one that holds `beginning`.
  GrowingFile(std::filesystem::path path, std::string_view beginning);

  /// The bytes are with the operating system when this returns.
  void append(std::string_view bytes);

 private:
  std::filesystem::path path_;
  std::ofstream stream_;
};

}  // namespace descent

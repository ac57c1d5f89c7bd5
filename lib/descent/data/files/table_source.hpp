#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace descent {

/// Where a table lies. `-` is stdin.
struct TableSource {
  std::filesystem::path path;
  /// An optional second file with as many rows, whose columns are appended as `label`, or as
  /// `label1`, `label2`, ...
  std::filesystem::path labels = {};
};

/// The columns that a model or an earlier file has. They settle what a file alone leaves open:
/// whether it has a header, what its columns are called if not, and how wide a LIBSVM file is.
struct ExpectedColumns {
  /// All of them, ignored ones too, in the earlier file's order. Empty for the first file.
  std::vector<std::string> names = {};
  /// FileFormat::has_header of the earlier file.
  bool from_header = true;
  /// Those that a later file may lack, all together. In the first file, they reveal a header.
  std::vector<std::string> targets = {};
  /// Categories and markers: they are data, though they may look like units or a label of totals.
  std::vector<std::string> known_words = {};
};

/// Replaces each pattern by its matches, sorted. A path that exists is no pattern, and neither is
/// one without `*`, `?` or `[`. Throws InputError for a pattern that matches no file.
std::vector<std::filesystem::path> expand_globs(const std::vector<std::filesystem::path>& paths);

}  // namespace descent

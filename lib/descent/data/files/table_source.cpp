#include "descent/data/files/table_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

using Paths = std::vector<std::filesystem::path>;

bool is_pattern(const std::filesystem::path& folder, const std::filesystem::path& name) {
  std::error_code error;
  return name.string().find_first_of("*?[") != std::string::npos &&
         !std::filesystem::exists(folder / name, error);
}

/// As in a shell, only a pattern that starts with a dot matches a hidden file.
void add_matches(const std::filesystem::path& folder, const std::string& pattern, Paths& matches) {
  std::error_code error;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : folder, error)) {
    const std::string name = entry.path().filename().string();
    if (glob_matches(pattern, name) && (!name.starts_with('.') || pattern.starts_with('.'))) {
      matches.push_back(folder / name);
    }
  }
}

Paths files_matching(const std::filesystem::path& pattern) {
  Paths matches(1);
  for (const std::filesystem::path& part : pattern) {
    Paths deeper;
    for (const std::filesystem::path& folder : matches) {
      if (is_pattern(folder, part)) {
        add_matches(folder, part.string(), deeper);
      } else {
        deeper.push_back(folder / part);
      }
    }
    matches = std::move(deeper);
  }
  std::erase_if(matches, [](const std::filesystem::path& path) {
    std::error_code error;
    return !std::filesystem::is_regular_file(path, error);
  });
  std::ranges::sort(matches);
  return matches;
}

}  // namespace

Paths expand_globs(const Paths& paths) {
  Paths files;
  for (const std::filesystem::path& path : paths) {
    const Paths matches = is_pattern({}, path) ? files_matching(path) : Paths{path};
    if (matches.empty()) {
      throw InputError(
          fmt::format("{}: no file matches this pattern; check its folder and spelling",
                      printable(path.string())));
    }
    files.insert(files.end(), matches.begin(), matches.end());
  }
  return files;
}

}  // namespace descent

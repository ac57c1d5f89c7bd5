#include "descent/io/table_source.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <memory>
#include <span>

#include "descent/core/text.hpp"

namespace descent {
namespace {

using Paths = std::vector<std::filesystem::path>;

constexpr std::string_view wildcards = "*?[";

bool path_exists(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

/// A folder that exists stands for itself, whatever its name holds.
std::string escaped_pattern(const std::filesystem::path& path) {
  std::filesystem::path folder = path.parent_path();
  while (!folder.empty() && !path_exists(folder)) {
    folder = folder.parent_path();
  }
  std::string pattern;
  for (const char letter : folder.string()) {
    pattern.append(letter == '\\' || wildcards.find(letter) != std::string_view::npos ? 1 : 0,
                   '\\');
    pattern += letter;
  }
  return pattern + path.string().substr(folder.string().size());
}

Paths files_matching(const std::filesystem::path& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  glob(escaped_pattern(pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  Paths files;
  for (const char* match : std::span(found.gl_pathv, found.gl_pathc)) {
    if (std::error_code error; std::filesystem::is_regular_file(match, error)) {
      files.emplace_back(match);
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Paths expand_globs(const Paths& paths) {
  Paths files;
  for (const std::filesystem::path& path : paths) {
    const bool is_pattern =
        path.string().find_first_of(wildcards) != std::string::npos && !path_exists(path);
    const Paths matches = is_pattern ? files_matching(path) : Paths{path};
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

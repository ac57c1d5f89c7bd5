#include "descent/io/table_source.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <memory>
#include <span>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/arrow/arrow_file.hpp"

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

/// At any depth. Writers mark what is no data, or not yet, with `_` or `.`.
Paths part_files_in(const std::filesystem::path& folder) {
  std::error_code no_folder;
  if (std::filesystem::exists(folder / "_delta_log", no_folder)) {
    throw InputError(
        folder.string() +
        ": it is a Delta table, whose folder may hold deleted rows; export it as Parquet");
  }
  Paths files;
  for (auto entry = std::filesystem::recursive_directory_iterator(folder, no_folder);
       entry != end(entry); ++entry) {
    if (const std::string name = entry->path().filename();
        (name.starts_with('_') && name.find('=') == std::string::npos) || name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && (arrow_kind_of_name(*entry) != FileKind::automatic ||
                                            arrow_kind_of_file(*entry) != FileKind::automatic)) {
      files.push_back(*entry);
    }
  }
  std::ranges::sort(files);
  return files;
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
    std::ranges::copy(part_files_in(match), std::back_inserter(files));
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
    Paths matches = is_pattern ? files_matching(path) : part_files_in(path);
    if (!is_pattern && matches.empty()) {
      matches = {path};
    }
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

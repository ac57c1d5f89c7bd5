#include "descent/io/table_source.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <set>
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

/// `part.2` comes before `part.10`.
void sort_naturally(Paths& files) {
  std::ranges::sort(files,
                    [](const std::filesystem::path& one, const std::filesystem::path& other) {
                      return strverscmp(one.c_str(), other.c_str()) < 0;
                    });
}

bool is_columnar(const std::filesystem::path& file) {
  return arrow_kind_of_name(file) != FileKind::automatic ||
         arrow_kind_of_file(file) != FileKind::automatic;
}

/// At any depth, and through links. Writers mark what is no data, or not yet, with `_` or `.`.
Paths part_files_in(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::error_code no_folder;
  std::set<fs::path> visited{fs::canonical(folder, no_folder)};
  Paths files;
  for (auto entry = fs::recursive_directory_iterator(
           folder, fs::directory_options::follow_directory_symlink, no_folder);
       entry != end(entry); ++entry) {
    const std::string name = entry->path().filename();
    if ((name.starts_with('_') && name.find('=') == std::string::npos) || name.starts_with('.') ||
        (entry->is_directory(no_folder) && !visited.insert(fs::canonical(*entry)).second)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(no_folder) && is_columnar(*entry)) {
      files.push_back(*entry);
    }
  }
  return files;
}

/// Whether a wildcard has matched what Spark or Hadoop writes beside the data.
bool is_bookkeeping(const std::filesystem::path& match, const std::filesystem::path& pattern) {
  constexpr std::array names{"_temporary", "_metadata",  "_common_metadata", "_spark_metadata",
                             "_SUCCESS",   "_started_*", "_committed_*"};
  return std::ranges::any_of(match, [&](const std::filesystem::path& part) {
    return std::ranges::any_of(
               names, [&](const char* name) { return glob_matches(name, part.string()); }) &&
           std::ranges::count(pattern, part) == 0;
  });
}

Paths files_matching(const std::filesystem::path& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  glob(escaped_pattern(pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  Paths files;
  for (const char* match : std::span(found.gl_pathv, found.gl_pathc)) {
    if (is_bookkeeping(match, pattern)) {
      continue;
    }
    if (std::error_code error; std::filesystem::is_regular_file(match, error)) {
      files.emplace_back(match);
    }
    std::ranges::copy(part_files_in(match), std::back_inserter(files));
  }
  return files;
}

/// Empty unless the folder is the root of a table whose log says which of its files count.
std::string_view table_format_of(const std::filesystem::path& folder) {
  if (path_exists(folder / "_delta_log")) {
    return "a Delta";
  }
  if (path_exists(folder / ".hoodie")) {
    return "a Hudi";
  }
  return files_matching(folder / "metadata" / "*.metadata.json").empty() ? "" : "an Iceberg";
}

/// The files of such a table also hold rows that were deleted or replaced.
void refuse_versioned_tables(const Paths& files) {
  std::set<std::filesystem::path> visited;
  for (const std::filesystem::path& file : files) {
    std::error_code error;
    for (auto folder = std::filesystem::canonical(file, error).parent_path();
         !error && is_columnar(file) && visited.insert(folder).second;
         folder = folder.parent_path()) {
      if (const std::string_view format = table_format_of(folder); !format.empty()) {
        throw InputError(
            fmt::format("{}: it is {} table, whose files may hold deleted rows; export it as "
                        "Parquet into another folder",
                        folder.string(), format));
      }
    }
  }
}

}  // namespace

Paths expand_globs(const Paths& paths, FileOrder order) {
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
    order == FileOrder::natural ? sort_naturally(matches) : void(std::ranges::sort(matches));
    files.insert(files.end(), matches.begin(), matches.end());
  }
  refuse_versioned_tables(files);
  return files;
}

}  // namespace descent

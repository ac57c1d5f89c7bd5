#include "descent/table/sources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/io/sniff/sample.hpp"

namespace descent {
namespace {

using Paths = std::vector<std::filesystem::path>;

void require_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (status.type() == std::filesystem::file_type::not_found) {
    throw InputError(no_such_file(path));
  }
  if (error) {
    throw InputError(fmt::format("{} cannot be read: {}", path.string(), error.message()));
  }
  if (std::filesystem::is_directory(status)) {
    throw InputError(fmt::format(
        "{} is a folder without Parquet files; name a file in it, or a glob such as *.csv",
        path.string()));
  }
}

Paths existing_files(const std::string& key, const Paths& patterns, FileOrder order,
                     const Value& config, Problems& problems) {
  Paths files;
  for (std::size_t item = 0; item < patterns.size(); ++item) {
    // The reader of the config has reported an empty path.
    if (patterns[item].empty()) {
      continue;
    }
    try {
      for (const std::filesystem::path& file : expand_globs({patterns[item]}, order)) {
        require_file(file);
        files.push_back(file);
      }
    } catch (const InputError& error) {
      problems.add(origin_of(config, fmt::format("{}.{}", key, item)), key, error.what());
    }
  }
  return files;
}

std::vector<TableSource> paired_sources(const std::string& part, const Paths& row_patterns,
                                        const Paths& label_patterns, FileOrder order,
                                        const Value& config, Problems& problems) {
  const std::size_t problems_before = problems.count();
  const std::string labels_key = "data.labels." + part;
  const Paths rows = existing_files("data." + part, row_patterns, order, config, problems);
  Paths labels = existing_files(labels_key, label_patterns, order, config, problems);
  if (problems.count() == problems_before && !labels.empty() && labels.size() != rows.size()) {
    problems.add(origin_of(config, labels_key), labels_key,
                 fmt::format("it names {} files and data.{} names {}; give one for each",
                             labels.size(), part, rows.size()));
  }
  labels.resize(rows.size());
  std::vector<TableSource> sources;
  sources.reserve(rows.size());
  for (std::size_t file = 0; file < rows.size(); ++file) {
    sources.push_back({rows[file], labels[file]});
  }
  return problems.count() == problems_before ? sources : std::vector<TableSource>();
}

}  // namespace

std::string no_such_file(const std::filesystem::path& path) {
  return fmt::format(
      "there is no file {}; a path is relative to the config that holds it, or in --set to the "
      "working folder",
      path.string());
}

DataSources find_sources(const DataOptions& options, const Value& config, Problems& problems) {
  const LabelFiles& labels = options.labels;
  const FileOrder order =
      options.format == current_format ? FileOrder::natural : FileOrder::alphabetical;
  return {options.frame
              ? std::vector<TableSource>{{"the table", {}, options.frame}}
              : paired_sources("train", options.train, labels.train, order, config, problems),
          options.validation_frame
              ? std::vector<TableSource>{{"eval_set", {}, options.validation_frame}}
              : paired_sources("validation", options.validation.files, labels.validation, order,
                               config, problems),
          paired_sources("test", options.test.files, labels.test, order, config, problems)};
}

void for_each_file(const std::vector<TableSource>& sources, Log& log,
                   const std::function<void(const TableSource&)>& read) {
  std::size_t empty = 0;
  for (const TableSource& source : sources) {
    try {
      read(source);
    } catch (const EmptyFileError&) {
      if (++empty == sources.size()) {
        throw;
      }
      log.warn(source.path.string() + ": the file is empty, and is skipped");
    }
  }
}

Expected expected_of_first(const DataOptions& options) {
  return {.targets = options.target, .known_words = options.cells.missing};
}

Expected expected_after(const TableFile& first, const Schema& requested) {
  Expected expected = requested.expected();
  for (const std::vector<std::string>& row : first.layout().sample) {
    std::ranges::copy_if(row, std::back_inserter(expected.known_words), looks_like_word);
  }
  return expected;
}

}  // namespace descent

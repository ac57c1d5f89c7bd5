#pragma once

#include <vector>

#include "descent/core/problems.hpp"
#include "descent/data/files/file_format.hpp"
#include "descent/data/options.hpp"

namespace descent {

/// A run's files, with globs expanded and each paired with its labels.
struct DataSources {
  std::vector<TableSource> train;
  std::vector<TableSource> validation;
  std::vector<TableSource> test;
};

/// The message for a path of a config that leads nowhere.
std::string no_such_file(const std::filesystem::path& path);

/// Leaves out what cannot be read, and reports it at its line of `config`, the tree that `options`
/// came from.
DataSources find_sources(const DataOptions& options, const Value& config, Problems& problems);

/// Sniffs the first training file, of which only the options say anything.
FileFormat sniff_first(const TableSource& source, const DataOptions& options, Log& log);

/// What the first training file leads one to expect of the others.
ExpectedColumns expected_after(const FileFormat& first, const DataOptions& options);

/// Reports absent files, globs that match nothing, and labels that do not pair with their files.
void check_data_files(const DataOptions& options, const Value& config, Problems& problems);

/// Reports the columns that the options name and the first training file lacks, from its first rows
/// alone. Says nothing of a pipe or an absent file.
void check_column_names(const DataOptions& options, const Value& config, Problems& problems);

}  // namespace descent

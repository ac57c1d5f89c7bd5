#pragma once

#include <functional>
#include <vector>

#include "descent/core/problems.hpp"
#include "descent/io/table_file.hpp"
#include "descent/table/schema.hpp"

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

/// Calls `read` for each source. One that throws EmptyFileError is skipped with a warning, unless
/// all do.
void for_each_file(const std::vector<TableSource>& sources, Log& log,
                   const std::function<void(const TableSource&)>& read);

/// Of the first training file, only the options say anything.
Expected expected_of_first(const DataOptions& options);
/// What that file leads one to expect of the other training files.
Expected expected_after(const TableFile& first, const Schema& requested);

}  // namespace descent

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "descent/data/csv_reader.hpp"
#include "descent/data/dictionary.hpp"

namespace descent {

/// One pass over a file of named columns, whose rows all have a cell for each. The later stages
/// see only this, and nothing of the file's format.
class TableFile {
 public:
  /// Reads the header. A column without a name is called c1, c2, ... after its place.
  explicit TableFile(const std::filesystem::path& path);

  const std::string& path() const { return path_; }
  const std::vector<std::string>& names() const { return names_; }
  std::optional<std::size_t> find(std::string_view name) const;
  bool is_unnamed(std::size_t column) const { return unnamed_[column]; }

  /// Moves to the next row; false at the end.
  bool next();
  std::string_view cell(std::size_t column) const { return record_.cells[column]; }
  /// "rows.csv:12: column 3 ('age')", for the present row.
  std::string where(std::size_t column) const;

 private:
  void add_column(std::string_view heading);

  std::string path_;
  CsvReader reader_;
  Record record_;
  std::vector<std::string> names_;
  std::vector<bool> unnamed_;
  Dictionary places_;
};

}  // namespace descent

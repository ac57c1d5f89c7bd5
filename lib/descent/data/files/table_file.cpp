#include "descent/data/files/table_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/files/csv_reader.hpp"

namespace descent {

FileFormat sniff(const TableSource& source, const ReadOptions&, Log&, const ExpectedColumns&) {
  FileFormat format;
  format.source = source;
  format.has_header = true;
  CsvReader reader(open_bytes(source.path), source.path.string());
  Record header;
  if (!reader.next(header)) {
    throw InputError(fmt::format("{}: the file is empty; it needs rows", source.path.string()));
  }
  for (const std::string_view name : header.cells) {
    format.names.push_back(name.empty() ? fmt::format("c{}", format.names.size() + 1)
                                        : std::string(trim(name)));
    format.unnamed.push_back(name.empty());
  }
  return format;
}

TableFile::TableFile(FileFormat format)
    : format_(std::move(format)), path_(format_.source.path.string()) {
  readers_.push_back(std::make_unique<CsvReader>(open_bytes(path_), path_));
  readers_.front()->next(record_);
  for (const std::string& name : names()) {
    places_.emplace(name, places_.size());
  }
}

TableFile::TableFile(const TableSource& source, const ReadOptions& options, Log& log,
                     const ExpectedColumns& expected)
    : TableFile(sniff(source, options, log, expected)) {}

TableFile::TableFile(const std::filesystem::path& path)
    : TableFile(sniff({path}, {}, *std::make_unique<MemoryLog>())) {}

std::string_view TableFile::spell(std::size_t column) const {
  spelt_.resize(names().size());
  return spelt_[column] = format_number(number(column));
}

std::optional<std::size_t> TableFile::find(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

bool TableFile::next() {
  if (!readers_.front()->next(record_)) {
    return false;
  }
  const std::size_t count = record_.cells.size();
  if (count < names().size()) {
    throw InputError(fmt::format(
        "{}: the row ends before it, with {} of the header's {} cells; a missing cell still needs "
        "its comma",
        where(count), count, names().size()));
  }
  if (count > names().size()) {
    throw InputError(fmt::format(
        "{}:{}: column {}: the row has {} cells and the header only {}; put quotes around a cell "
        "that holds a comma",
        path_, record_.line, names().size() + 1, count, names().size()));
  }
  return true;
}

std::string TableFile::where(std::size_t column) const {
  return fmt::format("{}:{}: column {} ({})", path_, record_.line, column + 1,
                     quote(names()[column]));
}

}  // namespace descent

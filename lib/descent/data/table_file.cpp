#include "descent/data/table_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/cell.hpp"

namespace descent {

TableFile::TableFile(const std::filesystem::path& path)
    : path_(path.string()), reader_(open_bytes(path), path_) {
  if (!reader_.next(record_)) {
    throw InputError(fmt::format("{}: the file is empty; it needs a header and rows", path_));
  }
  for (const std::string_view heading : record_.cells) {
    add_column(trim(heading));
  }
  if (names_.size() == 1 && names_.front().find_first_of(";\t|") != std::string::npos) {
    throw InputError(
        fmt::format("{}:{}: the header {} has no comma; save the table with commas between cells",
                    path_, record_.line, quote(names_.front())));
  }
}

void TableFile::add_column(std::string_view heading) {
  if (!is_utf8_text(heading)) {
    throw InputError(fmt::format("{}:{}: the header is not UTF-8 text; save the table as UTF-8 CSV",
                                 path_, record_.line));
  }
  const std::size_t place = names_.size();
  names_.push_back(heading.empty() ? fmt::format("c{}", place + 1) : std::string(heading));
  unnamed_.push_back(heading.empty());
  if (const auto [earlier, added] = places_.emplace(names_.back(), place); !added) {
    throw InputError(fmt::format(
        "{}:{}: columns {} and {} are both named {}; the first row must give each its own name",
        path_, record_.line, earlier->second + 1, place + 1, quote(names_.back())));
  }
}

std::optional<std::size_t> TableFile::find(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

bool TableFile::next() {
  if (!reader_.next(record_)) {
    return false;
  }
  const std::size_t count = record_.cells.size();
  if (count < names_.size()) {
    throw InputError(fmt::format(
        "{}: the row ends before it, with {} of the header's {} cells; a missing cell still needs "
        "its comma",
        where(count), count, names_.size()));
  }
  if (count > names_.size()) {
    throw InputError(fmt::format(
        "{}:{}: column {}: the row has {} cells and the header only {}; put quotes around a cell "
        "that holds a comma",
        path_, record_.line, names_.size() + 1, count, names_.size()));
  }
  return true;
}

std::string TableFile::where(std::size_t column) const {
  return fmt::format("{}:{}: column {} ({})", path_, record_.line, column + 1,
                     quote(names_[column]));
}

}  // namespace descent

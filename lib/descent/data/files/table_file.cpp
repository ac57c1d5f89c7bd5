#include "descent/data/files/table_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/files/open_file.hpp"

namespace descent {
namespace {

FileFormat sniff_quietly(const std::filesystem::path& path) {
  MemoryLog log;
  return sniff({path}, {}, log);
}

}  // namespace

TableFile::TableFile(FileFormat format) : TableFile(SniffedTable{std::move(format), {}}) {}

TableFile::TableFile(const TableSource& source, const ReadOptions& options, Log& log,
                     const ExpectedColumns& expected)
    : TableFile(sniff_table(source, {options, expected, log}, Passes::one)) {}

TableFile::TableFile(const std::filesystem::path& path) : TableFile(sniff_quietly(path)) {}

TableFile::TableFile(SniffedTable table)
    : format_(std::move(table.format)),
      path_(format_.layouts.front()->name),
      readers_(std::move(table.readers)) {
  readers_.resize(format_.layouts.size());
  std::size_t cells = 0;
  std::size_t numbers = 0;
  for (std::size_t file = 0; file < readers_.size(); ++file) {
    const FileLayout& layout = *format_.layouts[file];
    if (!readers_[file]) {
      readers_[file] = open_rows(layout);
    }
    for (std::size_t column = 0; column < layout.width; ++column) {
      const bool text =
          layout.kind == FileKind::csv || (layout.kind == FileKind::libsvm && column == 0);
      stores_number_.push_back(text ? 0 : 1);
      slots_.push_back(text ? cells++ : numbers++);
    }
  }
}

bool TableFile::next_with_labels() {
  record_.numbers.clear();
  const bool has_row = readers_.front()->next(record_);
  if (readers_.back()->next(labels_) != has_row) {
    throw InputError(fmt::format("{}: it has {} rows than {}; each row needs exactly one label",
                                 format_.layouts.back()->name, has_row ? "fewer" : "more", path_));
  }
  record_.cells.insert(record_.cells.end(), labels_.cells.begin(), labels_.cells.end());
  record_.numbers.insert(record_.numbers.end(), labels_.numbers.begin(), labels_.numbers.end());
  record_.label_line = labels_.line;
  return has_row;
}

std::string_view TableFile::spell(std::size_t column) const {
  spelt_.resize(names().size());
  spelt_[column] = std::isnan(number(column)) ? "" : fmt::format("{}", number(column));
  return spelt_[column];
}

std::string TableFile::where(std::size_t column, RowLines lines) const {
  const std::size_t main_width = format_.layouts.front()->width;
  const bool is_label = column >= main_width;
  const FileLayout& layout = *format_.layouts[is_label ? 1 : 0];
  const bool has_lines = layout.kind == FileKind::csv || layout.kind == FileKind::libsvm;
  return fmt::format("{}:{}{}: column {} ({})", layout.name, has_lines ? "" : " row ",
                     is_label ? lines.label_line : lines.line,
                     column + 1 - (is_label ? main_width : 0), quote(names()[column]));
}

}  // namespace descent

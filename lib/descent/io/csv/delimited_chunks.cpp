#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/byte_scan.hpp"
#include "descent/io/csv/csv_cutter.hpp"
#include "descent/io/file_layout.hpp"
#include "descent/io/sniff/sample.hpp"

namespace descent {
namespace {

using CellViews = std::span<const std::string_view>;

bool all_empty(CellViews cells) { return std::ranges::all_of(cells, &std::string_view::empty); }

class DelimitedChunks final : public ChunkSource {
 public:
  DelimitedChunks(std::unique_ptr<ByteSource> text, const FileLayout& layout)
      : layout_(&layout),
        // In one column, an empty line between rows is a row with a missing cell.
        dialect_{.separator = layout.delimited.separator,
                 .shows_blank_lines = layout.delimited.keeps_all_records && layout.width == 1,
                 .backslash_escapes = layout.delimited.backslash_escapes},
        cutter_(std::move(text), layout.name, dialect_) {
    cutter_.skip_to_line(layout.delimited.first_line);
  }

  bool fetch(Chunk& chunk, std::size_t bytes) override {
    const bool has_more = cutter_.next(chunk.piece, bytes);
    if (dialect_.shows_blank_lines) {
      // Line ends wait for a row to follow them. The first of them ends the row before.
      auto& [text, first_line] = chunk.piece;
      first_line -= count_line_ends(held_);
      text.insert(0, held_);
      const std::size_t end = text.find_last_not_of(" \t\r\n") + 1;
      const std::string_view below = std::string_view(text).substr(end);
      held_ = end == 0 ? below : from_line(below, 2);
      text.resize(end);
    }
    return has_more;
  }

  void split(Chunk& chunk) const override {
    const std::size_t width = layout_->width;
    static constexpr std::string_view empty_cell;
    chunk.skipped.clear();
    for (CsvParser parser(chunk.piece, layout_->name, dialect_); parser.next();) {
      const CellViews cells = parser.cells().empty() ? CellViews(&empty_cell, 1) : parser.cells();
      if (!is_data(cells)) {
        chunk.skipped.insert(chunk.skipped.end(), cells.size() > 1 ? 1 : 0,
                             static_cast<std::uint32_t>(chunk.rows()));
        continue;
      }
      if (cells.size() == width || is_padded(cells)) {
        chunk.add_row(parser.line(), cells.first(width));
      } else if (all_empty(cells)) {
        chunk.add_row(parser.line(), std::vector<std::string_view>(width));
      } else {
        throw InputError(fmt::format("{}:{}: {}", layout_->name, parser.line(), ragged(cells)));
      }
    }
  }

 private:
  bool is_data(CellViews cells) const {
    // A code fence, or the end-of-file mark of DOS programs.
    if (cells.size() == 1 && (cells.front() == "```" || cells.front() == "\x1A")) {
      return false;
    }
    if (all_empty(cells)) {
      return cells.size() <= 1 ? layout_->width == 1 : layout_->delimited.keeps_all_records;
    }
    if (cells.front().starts_with('(') && is_row_count({cells.begin(), cells.end()})) {
      return false;
    }
    // A file that was appended to another may bring its byte order mark along.
    constexpr std::string_view mark = "\uFEFF";
    const std::string_view first = cells[0].substr(cells[0].starts_with(mark) ? mark.size() : 0);
    return std::ranges::none_of(layout_->delimited.non_data_rows, [&](const auto& row) {
      return row.size() <= cells.size() && row.front() == first &&
             std::equal(row.begin() + 1, row.end(), cells.begin() + 1) &&
             all_empty(cells.subspan(row.size()));
    });
  }

  /// Only a file that pads its rows has such: elsewhere a stray separator has shifted the cells.
  bool is_padded(CellViews cells) const {
    return cells.size() > layout_->width && cells.size() <= layout_->delimited.padded_width &&
           all_empty(cells.subspan(layout_->width));
  }

  std::string ragged(CellViews cells) const {
    const std::size_t count = cells.size();
    const std::vector<std::string>& headings = layout_->headings;
    const std::string_view whole = headings.empty() ? "table" : "header";
    const std::string separator = describe_separator(layout_->delimited.separator);
    if (count > layout_->width) {
      const bool has_backslash =
          std::ranges::any_of(cells, [](std::string_view cell) { return cell.ends_with('\\'); });
      return fmt::format(
          "column {}: the row has {} cells and the {} only {}; put quotes around a cell that holds "
          "the separator ({}), or set {}",
          layout_->width + 1, count, whole, layout_->width, separator,
          has_backslash ? "data.escape: backslash" : "data.separator or data.skip_rows");
    }
    return fmt::format(
        "column {}{}: the row ends before it, with {} of the {}'s {} cells; a missing cell still "
        "needs its separator ({}), and a note below the table must be removed",
        count + 1, headings.empty() ? "" : " (" + quote(headings[count]) + ")", count, whole,
        layout_->width, separator);
  }

  const FileLayout* layout_;
  CsvDialect dialect_;
  CsvCutter cutter_;
  std::string held_;
};

}  // namespace

std::unique_ptr<ChunkSource> delimited_chunks(std::unique_ptr<ByteSource> text,
                                              const FileLayout& layout) {
  return std::make_unique<DelimitedChunks>(std::move(text), layout);
}

}  // namespace descent

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/files/csv_reader.hpp"
#include "descent/data/files/delimited.hpp"
#include "descent/data/files/separator.hpp"

namespace descent {
namespace {

using CellViews = std::span<const std::string_view>;

bool all_empty(CellViews cells) { return std::ranges::all_of(cells, &std::string_view::empty); }

/// In one column a blank line may be an empty cell, so it is counted as an empty row.
CsvDialect dialect_of(const FileLayout& layout) {
  return {.separator = layout.delimited.separator, .shows_blank_lines = layout.width == 1};
}

/// The rows of data among what a CsvParser or a CsvReader finds.
template <class Records>
class DataRows : public RowReader {
 public:
  template <class Text>
  DataRows(Text&& text, const FileLayout& layout)
      : layout_(&layout), records_(std::forward<Text>(text), layout.name, dialect_of(layout)) {}

  bool next(Record& record) override {
    record.empty_above = 0;
    while (records_.next(record)) {
      if (is_data(record.cells)) {
        if (record.cells.size() != layout_->width) {
          drop_padding(record);
        }
        return true;
      }
      record.empty_above += all_empty(record.cells) ? 1 : 0;
    }
    return false;
  }

 protected:
  const FileLayout& layout() const { return *layout_; }
  Records& records() { return records_; }

 private:
  bool is_data(CellViews cells) const {
    // A code fence, or the end-of-file mark of DOS programs.
    if (cells.size() == 1 && (cells.front() == "```" || cells.front() == "\x1A")) {
      return false;
    }
    if (all_empty(cells)) {
      return cells.size() == 1 && layout_->width == 1;
    }
    // A file that was appended to another may bring its byte order mark along.
    constexpr std::string_view mark = "\uFEFF";
    const std::string_view first = cells[0].substr(cells[0].starts_with(mark) ? mark.size() : 0);
    return std::ranges::none_of(layout_->delimited.furniture, [&](const auto& row) {
      return row.size() <= cells.size() && row.front() == first &&
             std::equal(row.begin() + 1, row.end(), cells.begin() + 1) &&
             all_empty(cells.subspan(row.size()));
    });
  }

  /// Only in a file that pads its rows: elsewhere a stray separator has shifted the cells.
  void drop_padding(Record& record) const {
    const std::size_t count = record.cells.size();
    const std::size_t width = layout_->width;
    if (count < width || count > layout_->delimited.padded_width ||
        !all_empty(CellViews(record.cells).subspan(width))) {
      throw InputError(fmt::format("{}:{}: {}", layout_->name, record.line, ragged(count)));
    }
    record.cells.resize(width);
  }

  std::string ragged(std::size_t count) const {
    const std::vector<std::string>& headings = layout_->headings;
    const std::string_view whole = headings.empty() ? "table" : "header";
    const std::string separator = describe_separator(layout_->delimited.separator);
    if (count > layout_->width) {
      return fmt::format(
          "column {}: the row has {} cells and the {} only {}; put quotes around a cell that holds "
          "the separator ({}), or set data.separator or data.skip_rows",
          layout_->width + 1, count, whole, layout_->width, separator);
    }
    return fmt::format(
        "column {}{}: the row ends before it, with {} of the {}'s {} cells; a missing cell still "
        "needs its separator ({}), and a note below the table must be removed",
        count + 1, headings.empty() ? "" : " (" + quote(headings[count]) + ")", count, whole,
        layout_->width, separator);
  }

  const FileLayout* layout_;
  Records records_;
};

class DelimitedRows final : public DataRows<CsvReader>, public RowPieces {
 public:
  DelimitedRows(std::unique_ptr<ByteSource> text, const FileLayout& layout)
      : DataRows(std::move(text), layout) {
    records().cutter().skip_to_line(layout.delimited.first_line);
  }

  RowPieces* pieces() override { return this; }
  bool cut(CsvPiece& piece, std::size_t bytes) override {
    return records().cutter().next(piece, bytes);
  }
  std::unique_ptr<RowReader> rows_of(CsvPiece& piece) const override {
    return std::make_unique<DataRows<CsvParser>>(piece, layout());
  }
};

}  // namespace

std::unique_ptr<RowReader> delimited_rows(std::unique_ptr<ByteSource> text,
                                          const FileLayout& layout) {
  return std::make_unique<DelimitedRows>(std::move(text), layout);
}

}  // namespace descent

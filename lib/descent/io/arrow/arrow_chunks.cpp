#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/arrow/arrow_cells.hpp"
#include "descent/io/file_layout.hpp"

namespace descent {
namespace {

class ArrowChunks final : public ChunkSource {
 public:
  ArrowChunks(const FileLayout& layout, const std::vector<bool>& wanted) {
    for (std::size_t place = 0; place < layout.width; ++place) {
      const ArrowField& field = layout.arrow->fields[place];
      if (wanted[place] &&
          !columns_.emplace_back(place, ArrowCells(field, layout.copied.contains(place)))
               .second.is_readable()) {
        throw InputError(fmt::format(
            "{}: column {} is {}, which cannot be read; drop it or list it in data.ignore, or turn "
            "it into columns of numbers or strings",
            layout.name, quote(field.name),
            field.format.starts_with('+')
                ? "nested (a list, a struct or a map)"
                : "of a rare type, such as an interval or a 128-bit integer"));
      }
    }
    next_batch_ = layout.arrow->read(wanted);
  }

  bool fetch(Chunk& chunk, std::size_t bytes) override {
    while (row_in_batch_ == batch_.rows) {
      std::optional<ArrowBatch> next = next_batch_();
      if (!next) {
        return false;
      }
      batch_ = std::move(*next);
      row_in_batch_ = 0;
    }
    const std::size_t rows =
        std::min(batch_.rows - row_in_batch_, bytes / sizeof(double) / chunk.width + 1);
    while (chunk.rows() < rows) {
      chunk.lines.push_back({++rows_});
    }
    chunk.texts.resize(rows * chunk.width);
    chunk.numbers.resize(rows * chunk.width);
    chunk.owner = batch_.owner;
    for (const auto& [place, cells] : columns_) {
      cells.copy(batch_.columns[place], row_in_batch_, chunk, place);
    }
    row_in_batch_ += rows;
    return true;
  }

 private:
  std::vector<std::pair<std::size_t, ArrowCells>> columns_;
  ArrowTable::Reader next_batch_;
  ArrowBatch batch_;
  std::size_t row_in_batch_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace

FileKind arrow_kind(std::string_view start) {
  if (start.starts_with("PAR1\x15")) {
    return FileKind::parquet;
  }
  // The file format, and the stream format.
  return start.starts_with({"ARROW1\0", 7}) || start.starts_with("\xFF\xFF\xFF\xFF")
             ? FileKind::arrow
             : FileKind::automatic;
}

void adopt_arrow_table(std::shared_ptr<const ArrowTable> table, FileLayout& layout) {
  layout.arrow = std::move(table);
  layout.width = layout.arrow->fields.size();
  if (layout.width == 0 || layout.width > file_limits::columns) {
    throw InputError(fmt::format("{}: it has {} columns, and a table may have 1 to {}", layout.name,
                                 layout.width, file_limits::columns));
  }
  for (const ArrowField& field : layout.arrow->fields) {
    layout.headings.push_back(field.name);
    layout.types.push_back(ArrowCells(field).cell_type());
  }
}

std::unique_ptr<ChunkSource> arrow_chunks(const FileLayout& layout,
                                          const std::vector<bool>& wanted) {
  return std::make_unique<ArrowChunks>(layout, wanted);
}

}  // namespace descent

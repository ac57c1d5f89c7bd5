#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>

#include "descent/core/error.hpp"
#include "descent/core/half.hpp"
#include "descent/io/file_layout.hpp"

namespace descent {
namespace {

double item_value(const char* item, const ArrayLayout& array) {
  const std::size_t size = array.item_bytes;
  std::uint64_t bits = 0;
  for (std::size_t byte = 0; byte < size; ++byte) {
    bits =
        (bits << 8U) | static_cast<unsigned char>(item[array.big_endian ? byte : size - 1 - byte]);
  }
  if (array.type == ArrayLayout::Type::unsigned_whole) {
    return static_cast<double>(bits);
  }
  if (array.type == ArrayLayout::Type::signed_whole) {
    const std::size_t unused = 64 - 8 * size;
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  }
  if (size == sizeof(float)) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  return size == sizeof(double) ? std::bit_cast<double>(bits)
                                : half_value(static_cast<std::uint16_t>(bits));
}

/// Where Fortran order stores a column that is counted with the last axis running fastest.
std::uint64_t fortran_place(std::uint64_t column, const std::vector<std::uint64_t>& shape) {
  std::uint64_t place = 0;
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
    place = place * shape[axis] + column % shape[axis];
    column /= shape[axis];
  }
  return place;
}

class ArrayChunks final : public ChunkSource {
 public:
  ArrayChunks(std::unique_ptr<ByteSource> bytes, const FileLayout& layout)
      : bytes_(std::move(bytes)), layout_(&layout), array_(&layout.array) {
    append_bytes(*bytes_, array_->header_bytes, block_);
  }

  bool fetch(Chunk& chunk, std::size_t bytes) override {
    const std::size_t width = layout_->width;
    const std::size_t size = array_->item_bytes;
    // Each column of Fortran order costs a seek, so its chunks are longer.
    bytes *= array_->fortran_order ? 16 : 1;
    const std::size_t rows =
        std::min<std::uint64_t>(array_->shape.front() - row_, bytes / sizeof(double) / width + 1);
    rows == 0 ? check_end() : read_block(rows);
    const auto [row_step, column_step] =
        array_->fortran_order ? std::pair(size, rows * size) : std::pair(width * size, size);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::span<double> numbers = chunk.add_row(++row_);
      for (std::size_t column = 0; column < width; ++column) {
        numbers[column] = item_value(&block_[row * row_step + column * column_step], *array_);
      }
    }
    return rows > 0;
  }

 private:
  void read_block(std::size_t rows) {
    const std::size_t run = rows * array_->item_bytes;
    block_.resize(run * layout_->width);
    if (array_->fortran_order ? !gather_columns(run) : bytes_->read(block_) < block_.size()) {
      throw InputError(
          fmt::format("{}: the file is cut short of the {} rows that its header promises; copy or "
                      "download it again",
                      layout_->name, array_->shape.front()));
    }
  }

  bool gather_columns(std::size_t run) {
    std::ifstream file(layout_->path, std::ios::binary);
    for (std::size_t column = 0; column < layout_->width && file; ++column) {
      const std::uint64_t item =
          fortran_place(column, array_->shape) * array_->shape.front() + row_;
      file.seekg(static_cast<std::streamoff>(array_->header_bytes + item * array_->item_bytes));
      file.read(&block_[column * run], static_cast<std::streamsize>(run));
    }
    return !file.fail();
  }

  /// Reading to the end also has gzip verify its checksum.
  void check_end() {
    const std::uint64_t length = array_->header_bytes + row_ * layout_->width * array_->item_bytes;
    if (array_->fortran_order ? std::filesystem::file_size(layout_->path) > length
                              : append_bytes(*bytes_, 1, block_) > 0) {
      throw InputError(fmt::format(
          "{}: more follows the {} rows that the header promises; save one array per file",
          layout_->name, row_));
    }
  }

  std::unique_ptr<ByteSource> bytes_;
  const FileLayout* layout_;
  const ArrayLayout* array_;
  std::string block_;
  std::uint64_t row_ = 0;
};

}  // namespace

std::unique_ptr<ChunkSource> array_chunks(std::unique_ptr<ByteSource> bytes,
                                          const FileLayout& layout) {
  return std::make_unique<ArrayChunks>(std::move(bytes), layout);
}

}  // namespace descent

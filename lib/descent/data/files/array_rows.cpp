#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>

#include "descent/core/error.hpp"
#include "descent/data/files/array.hpp"

namespace descent {
namespace {

/// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
double half_value(std::uint64_t bits) {
  const auto exponent = static_cast<int>((bits >> 10U) & 0x1FU);
  const auto fraction = static_cast<double>(bits & 0x3FFU);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1F) {
    size = fraction == 0 ? INFINITY : NAN;
  }
  return (bits >> 15U) == 0 ? size : -size;
}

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
  return size == sizeof(double) ? std::bit_cast<double>(bits) : half_value(bits);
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

/// Holds one block of rows at a time.
class ArrayRows final : public RowReader {
 public:
  ArrayRows(std::unique_ptr<ByteSource> bytes, const FileLayout& layout)
      : bytes_(std::move(bytes)), layout_(&layout), array_(&layout.array) {
    append_bytes(*bytes_, array_->header_bytes, block_);
  }

  bool next(Record& record) override {
    if (row_ == array_->shape.front()) {
      check_end();
      return false;
    }
    if (row_ == block_start_ + block_rows_) {
      read_block();
    }
    const std::size_t size = array_->item_bytes;
    const std::size_t column_step = array_->fortran_order ? block_rows_ * size : size;
    const std::size_t row_step = array_->fortran_order ? size : layout_->width * size;
    const char* first = block_.data() + (row_ - block_start_) * row_step;
    record.line = ++row_;
    record.cells.clear();
    record.numbers.resize(layout_->width);
    for (std::size_t column = 0; column < layout_->width; ++column) {
      record.numbers[column] = item_value(first + column * column_step, *array_);
      if (std::isinf(record.numbers[column])) {
        fail(
            fmt::format("row {}: column {} is infinite; replace it by a number, or by NaN for a "
                        "missing one",
                        row_, column + 1));
      }
    }
    return true;
  }

 private:
  void read_block() {
    constexpr std::size_t block_bytes = std::size_t{1} << 23U;
    const std::size_t row_bytes = layout_->width * array_->item_bytes;
    block_start_ = row_;
    block_rows_ =
        std::min<std::uint64_t>(array_->shape.front() - row_, block_bytes / row_bytes + 1);
    block_.clear();
    const std::size_t wanted = block_rows_ * row_bytes;
    if (array_->fortran_order ? !gather_columns()
                              : append_bytes(*bytes_, wanted, block_) < wanted) {
      fail(
          fmt::format("the file is cut short of the {} rows that its header promises; copy or "
                      "download it again",
                      array_->shape.front()));
    }
  }

  bool gather_columns() {
    std::ifstream file(layout_->path, std::ios::binary);
    const std::size_t run = block_rows_ * array_->item_bytes;
    block_.resize(run * layout_->width);
    for (std::size_t column = 0; column < layout_->width && file; ++column) {
      const std::uint64_t item =
          fortran_place(column, array_->shape) * array_->shape.front() + row_;
      file.seekg(static_cast<std::streamoff>(array_->header_bytes + item * array_->item_bytes));
      file.read(block_.data() + column * run, static_cast<std::streamsize>(run));
    }
    return !file.fail();
  }

  /// Reading to the end also has gzip verify its checksum.
  void check_end() {
    const std::uint64_t length = array_->header_bytes + row_ * layout_->width * array_->item_bytes;
    if (array_->fortran_order ? std::filesystem::file_size(layout_->path) > length
                              : append_bytes(*bytes_, 1, block_) > 0) {
      fail(fmt::format("more follows the {} rows that the header promises; save one array per file",
                       row_));
    }
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw InputError(fmt::format("{}: {}", layout_->name, message));
  }

  std::unique_ptr<ByteSource> bytes_;
  const FileLayout* layout_;
  const ArrayLayout* array_;
  std::string block_;
  std::uint64_t block_start_ = 0;
  std::size_t block_rows_ = 0;
  std::uint64_t row_ = 0;
};

}  // namespace

std::unique_ptr<RowReader> array_rows(std::unique_ptr<ByteSource> bytes, const FileLayout& layout) {
  return std::make_unique<ArrayRows>(std::move(bytes), layout);
}

}  // namespace descent

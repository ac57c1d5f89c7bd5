#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/file_layout.hpp"
#include "descent/io/read_options.hpp"

namespace descent {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
/// Byte, signed byte, short, int, float, double.
constexpr std::string_view idx_types = "\x08\x09\x0B\x0C\x0D\x0E";

[[noreturn]] void refuse_array(const std::string& name, std::string_view fault) {
  throw InputError(fmt::format("{}: {}", name, fault));
}

std::string_view header_bytes(PeekableBytes& bytes, std::size_t count, const std::string& name) {
  constexpr std::size_t longest = std::size_t{1} << 20U;
  if (count > longest || bytes.peek(count).size() < count) {
    refuse_array(name, "the header is cut short or damaged; copy or save the file again");
  }
  return bytes.peek(count);
}

std::size_t big_endian_count(std::string_view bytes) {
  std::size_t count = 0;
  for (const char byte : bytes) {
    count = (count << 8U) | static_cast<unsigned char>(byte);
  }
  return count;
}

/// Reads NumPy's notation for a type, such as "<f8".
void set_item_type(std::string_view code, const std::string& name, ArrayLayout& array) {
  constexpr std::array<std::string_view, 12> known{"b1", "i1", "i2", "i4", "i8", "u1",
                                                   "u2", "u4", "u8", "f2", "f4", "f8"};
  if (code.empty() || std::ranges::find(known, code.substr(1)) == known.end()) {
    refuse_array(name, fmt::format("the array's type {} is not a plain real number; save it with "
                                   "astype(float), or as CSV",
                                   quote(code)));
  }
  using Type = ArrayLayout::Type;
  const Type whole = code[1] == 'i' ? Type::signed_whole : Type::unsigned_whole;
  array.type = code[1] == 'f' ? Type::real : whole;
  array.big_endian = code[0] == '>';
  array.item_bytes = code[2] - '0';
}

/// What follows a key in the Python dictionary of a .npy header.
std::string_view after_key(std::string_view header, std::string_view key, const std::string& name) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) {
    refuse_array(name, fmt::format("the .npy header lacks '{}'; save the array again", key));
  }
  return trim(header.substr(colon + 1));
}

std::vector<std::uint64_t> npy_shape(std::string_view text, const std::string& name) {
  std::vector<std::uint64_t> shape;
  text.remove_prefix(text.starts_with('(') ? 1 : 0);
  for (const std::string& part : split(text.substr(0, text.find(')')), ',')) {
    const std::string_view digits = trim(part);
    if (!digits.empty() &&
        std::from_chars(digits.data(), digits.data() + digits.size(), shape.emplace_back()).ec !=
            std::errc()) {
      refuse_array(name, "the shape in the .npy header is damaged; save the array again");
    }
  }
  return shape;
}

ArrayLayout npy_layout(PeekableBytes& bytes, const std::string& name) {
  constexpr std::size_t length_place = 8;
  const std::size_t start =
      header_bytes(bytes, length_place, name)[npy_magic.size()] == 1 ? 10 : 12;
  const std::string_view length = header_bytes(bytes, start, name).substr(length_place);
  ArrayLayout array;
  array.header_bytes = start + big_endian_count(std::string(length.rbegin(), length.rend()));
  const std::string_view header = header_bytes(bytes, array.header_bytes, name).substr(start);
  std::string_view type = after_key(header, "descr", name);
  type.remove_prefix(type.empty() ? 0 : 1);
  set_item_type(type.substr(0, type.find_first_of("'\"", 1)), name, array);
  array.fortran_order = after_key(header, "fortran_order", name).starts_with("True");
  array.shape = npy_shape(after_key(header, "shape", name), name);
  return array;
}

ArrayLayout idx_layout(PeekableBytes& bytes, const std::string& name) {
  constexpr std::array codes{">u1", ">i1", ">i2", ">i4", ">f4", ">f8"};
  constexpr std::size_t word = 4;
  ArrayLayout array;
  const std::string_view magic = header_bytes(bytes, word, name);
  set_item_type(codes.at(idx_types.find(magic[2])), name, array);
  array.header_bytes = word * (1 + big_endian_count(magic.substr(3)));
  const std::string_view header = header_bytes(bytes, array.header_bytes, name);
  for (std::size_t place = word; place < header.size(); place += word) {
    array.shape.push_back(big_endian_count(header.substr(place, word)));
  }
  return array;
}

}  // namespace

FileKind array_kind(std::string_view start) {
  const bool is_idx = start.size() >= 4 && start[0] == 0 && start[1] == 0 &&
                      idx_types.find(start[2]) != std::string_view::npos;
  return start.starts_with(npy_magic) ? FileKind::npy
         : is_idx                     ? FileKind::idx
                                      : FileKind::automatic;
}

void sniff_array(PeekableBytes& bytes, FileLayout& layout) {
  const bool npy = layout.kind == FileKind::npy;
  if (array_kind(bytes.peek(npy_magic.size())) != layout.kind) {
    refuse_array(layout.name,
                 fmt::format("it does not start as an {} file does; remove data.format",
                             name_of(layout.kind)));
  }
  layout.array = npy ? npy_layout(bytes, layout.name) : idx_layout(bytes, layout.name);
  const std::vector<std::uint64_t>& shape = layout.array.shape;
  constexpr std::uint64_t max_rows = std::uint64_t{1} << 40U;
  if (shape.empty() || shape.front() > max_rows) {
    refuse_array(layout.name, "the array's shape is no table's; save it as rows by columns");
  }
  layout.width = 1;
  for (const std::uint64_t length : std::span(shape).subspan(1)) {
    if (length == 0 || length > file_limits::columns / layout.width) {
      refuse_array(layout.name, fmt::format("a row of the array must have from 1 to {} numbers",
                                            format_count(file_limits::columns)));
    }
    layout.width *= length;
  }
  layout.array.fortran_order = layout.array.fortran_order && layout.width > 1;
}

}  // namespace descent

#pragma once

#include "descent/data/files/byte_source.hpp"
#include "descent/data/files/file_format.hpp"

namespace descent {

/// Where the rows of delimited text are.
struct DelimitedLayout {
  char separator = ',';
  /// The first line below titles and headings.
  std::size_t first_line = 1;
  /// The width with empty trailing columns.
  std::size_t padded_width = 0;
  /// Rows that are no data wherever they stand: the header again, units, totals, a count of rows.
  TextRows furniture;
};

struct LibsvmLayout {
  std::size_t highest_index = 0;
  bool has_index_zero = false;
};

struct ArrayLayout {
  enum class Type : std::uint8_t { signed_whole, unsigned_whole, real };

  Type type = Type::real;
  std::size_t item_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  std::size_t header_bytes = 0;
  /// Rows first.
  std::vector<std::uint64_t> shape;
};

/// How to read one file.
struct FileLayout {
  /// For messages.
  std::string name;
  std::filesystem::path path;
  /// Keeps `path` alive if that is a copy.
  std::optional<Spool> spool;
  FileKind kind = FileKind::csv;
  TextEncoding encoding = TextEncoding::automatic;
  std::size_t width = 0;
  /// The cells of the header; none without one.
  std::vector<std::string> headings;
  TextRows sample;
  DelimitedLayout delimited;
  LibsvmLayout libsvm;
  ArrayLayout array;
};

/// What a guess may draw on, and where it is told.
struct Sniffing {
  const ReadOptions& options;
  const ExpectedColumns& expected;
  Log& log;
};

}  // namespace descent

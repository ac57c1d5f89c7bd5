#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/io/arrow/arrow_table.hpp"
#include "descent/io/byte_source.hpp"
#include "descent/io/chunk.hpp"
#include "descent/io/read_options.hpp"

namespace descent {

using TextRows = std::vector<std::vector<std::string>>;

/// Where the rows of delimited text are.
struct DelimitedLayout {
  char separator = ',';
  /// The first line below titles and headings.
  std::size_t first_line = 1;
  /// The width with empty trailing columns.
  std::size_t padded_width = 0;
  /// Rows that are no data wherever they stand: the header again, units and totals.
  TextRows non_data_rows;
  /// Those of units and totals, and notes: `predict` keeps them, so their words must be readable.
  TextRows annotations;
  std::string skipped_checksum;
  bool backslash_escapes = false;
  bool keeps_all_records = false;
};

struct LibsvmLayout {
  std::size_t lowest_index = 1;
  std::size_t highest_index = 0;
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

struct ArffLayout {
  /// The line below `@data`.
  std::size_t first_line = 1;
  /// For each column, the cell that a sparse row leaves out.
  std::vector<std::string> defaults;
  /// By the place of each nominal attribute, the values that it lists.
  std::map<std::size_t, std::set<std::string>> nominals;
};

/// How to read one file.
struct FileLayout {
  /// For messages.
  std::string name;
  std::filesystem::path path;
  /// Keeps `path` alive if that is a copy.
  std::optional<Spool> spool;
  FileKind kind = FileKind::csv;
  /// Empty for a binary file.
  std::string encoding;
  bool encoding_is_inherited = false;
  std::size_t width = 0;
  /// The cells of the header; none without one.
  std::vector<std::string> headings;
  /// The first rows of delimited text, and whether those are all.
  TextRows sample;
  bool sample_is_whole = false;
  DelimitedLayout delimited;
  LibsvmLayout libsvm;
  ArrayLayout array;
  ArffLayout arff;
  std::shared_ptr<const ArrowTable> arrow;
  /// The columns whose cells are copied into an output, and so must keep every digit.
  std::set<std::size_t> copied;
  /// As a Chunk has them.
  std::vector<CellType> types;
};

/// What a guess may draw on, and where it is told.
struct Sniffing {
  const ReadOptions& options;
  const Expected& expected;
  Log& log;
  bool holds_labels = false;
};

// For each format: how it is recognised, how its layout is found, and a pass over its rows, which
// the layout must outlive.

/// `start` and `tail` are whole lines of UTF-8. The tail of a long pipe is unknown, and empty; that
/// of a short text is `start` itself.
void sniff_delimited(std::string_view start, std::string_view tail, const Sniffing& given,
                     FileLayout& layout);
std::unique_ptr<ChunkSource> delimited_chunks(std::unique_ptr<ByteSource> text,
                                              const FileLayout& layout);

/// Whether the first lines are `target index:value ...`.
bool looks_like_libsvm(std::string_view start);
/// Reads the whole text for its indices.
LibsvmLayout survey_libsvm(std::unique_ptr<ByteSource> text, const std::string& name);
/// A feature outside the layout is left out, with one warning if there is a log.
std::unique_ptr<ChunkSource> libsvm_chunks(std::unique_ptr<ByteSource> text,
                                           const FileLayout& layout, Log* log);

/// Whether the first line is a JSON object.
bool looks_like_json_lines(std::string_view start);
/// Reads the whole text for its keys, which name the columns.
void sniff_json_lines(std::unique_ptr<ByteSource> text, FileLayout& layout);
std::unique_ptr<ChunkSource> json_lines_chunks(std::unique_ptr<ByteSource> text,
                                               const FileLayout& layout);

bool looks_like_arff(std::string_view start);
void sniff_arff(std::unique_ptr<ByteSource> text, FileLayout& layout);
std::unique_ptr<ChunkSource> arff_chunks(std::unique_ptr<ByteSource> text,
                                         const FileLayout& layout);

/// Whether a file starts as the zip archive of an Excel workbook does.
bool is_workbook(std::string_view start);
/// Writes one sheet of the layout's file as CSV, and makes that copy the layout's path.
void convert_workbook(const Sniffing& sniffing, FileLayout& layout);

/// `npy`, `idx`, or `automatic` for neither.
FileKind array_kind(std::string_view start);
/// The first axis counts the rows; the others become columns, the last one running fastest.
void sniff_array(PeekableBytes& bytes, FileLayout& layout);
/// An array in Fortran order is read from `layout.path` instead, which must not be compressed.
std::unique_ptr<ChunkSource> array_chunks(std::unique_ptr<ByteSource> bytes,
                                          const FileLayout& layout);

/// `parquet`, `arrow`, or `automatic` for neither.
FileKind arrow_kind(std::string_view start);
void adopt_arrow_table(std::shared_ptr<const ArrowTable> table, FileLayout& layout);
/// Only the wanted columns get cells. Throws InputError if one of those is nested.
std::unique_ptr<ChunkSource> arrow_chunks(const FileLayout& layout,
                                          const std::vector<bool>& wanted);

/// These throw InputError, with the format's name and a way out, if a file or its decoded text
/// starts as one that we know but do not read.
void refuse_foreign(std::string_view start, const std::string& name);
void refuse_foreign_text(std::string_view start, const std::string& name);

}  // namespace descent

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "descent/io/file_layout.hpp"
#include "descent/io/table_source.hpp"

namespace descent {

enum class Passes : std::uint8_t { one, many };

/// A file of named columns, perhaps with a file of labels. The later stages see only its chunks,
/// and nothing of how it is stored. All its text is valid UTF-8.
class TableFile {
 public:
  /// Finds its layout, and logs each guess with the key that overrides it. For many passes, a pipe
  /// is first copied to a temporary file. The log must outlive the first pass.
  TableFile(const TableSource& source, const Sniffing& sniffing, Passes passes);
  TableFile(const TableFile&) = delete;
  TableFile& operator=(const TableFile&) = delete;

  const FileLayout& layout() const { return layout_; }
  /// Distinct. A column without a name is called c1, c2, ... after its place.
  const std::vector<std::string>& names() const { return names_; }
  /// Whether the header leaves the column without a name.
  bool is_unnamed(std::size_t column) const;
  /// Whether its name or the file's metadata say so.
  bool is_pandas_index(std::size_t column) const;
  /// "rows.csv:12: column 3 ('age')".
  std::string where(std::size_t column, RowLines lines) const;
  /// Logs the message after the file's name. Only before the first pass has ended.
  void warn(const std::string& message) const { log_->warn(layout_.name + ": " + message); }

  Chunk make_chunk() const;
  /// The first rows of delimited text, without their labels.
  Chunk sample() const;
  /// A columnar file reads only the columns that were asked for, or all if none was.
  void ask_for(std::size_t column);
  /// The same for a column that is copied into an output.
  void ask_to_copy(std::size_t column) {
    ask_for(column);
    layout_.copied.insert(column);
  }
  /// Starts a pass.
  void rewind();
  /// Ends it, so that many files can wait without being open.
  void close();
  /// As those of a ChunkSource, but the chunk is emptied first, and keeps what they would throw.
  bool fetch(Chunk& chunk, std::size_t bytes);
  void split(Chunk& chunk) const;

 private:
  /// Whether `fetch` must know the rows.
  bool counts_rows() const { return labels_ || max_rows_ != SIZE_MAX; }
  void add_labels(Chunk& chunk, bool at_end);

  FileLayout layout_;
  std::vector<std::string> names_;
  std::vector<bool> wanted_;
  std::size_t max_rows_;
  Log* log_;
  /// The unread content of a pipe that was not copied.
  std::unique_ptr<ByteSource> pipe_;
  std::unique_ptr<ChunkSource> chunks_;
  bool has_ended_ = false;
  std::size_t rows_ = 0;

  std::unique_ptr<TableFile> labels_;
  Chunk label_rows_;
  std::size_t next_label_ = 0;
};

/// Fills in the layout of the file at its `path`, and returns the content, decoded if it is text.
std::unique_ptr<ByteSource> sniff_file(FileLayout& layout, const Sniffing& sniffing, Passes passes);
/// The content again, unless it is a pipe's.
std::unique_ptr<ByteSource> open_content(const FileLayout& layout);
bool is_pipe(const std::filesystem::path& path);

}  // namespace descent

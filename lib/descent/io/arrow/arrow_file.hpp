#pragma once

#include <filesystem>

#include "descent/formats/files.hpp"
#include "descent/io/file_layout.hpp"

// Parquet and Arrow IPC files.
namespace descent {

/// Each folder named `key=value` in the layout's name adds a column, as in Hive.
std::shared_ptr<const ArrowTable> open_arrow_file(const FileLayout& layout, bool spells_periods);

/// By its first bytes; `automatic` for any other file, or one that cannot be read twice.
FileKind arrow_kind_of_file(const std::filesystem::path& path);
/// Whether a regular file has the closing bytes of Parquet or Arrow.
bool ends_like_arrow(const std::filesystem::path& path);
/// By its extension.
FileKind arrow_kind_of_name(const std::filesystem::path& path);

/// Builds columns in Arrow's layout, a cell at a time, as a CsvWriter builds text.
class ArrowBlocks {
 public:
  /// A view that points nowhere is a null, unlike an empty text.
  void text(std::string_view cell);
  void number(double cell);
  /// As the double that a CSV file's digits give, so that both outputs are equal.
  void number(float cell);
  void end_row();

  /// The rows since the last call: their number, and then each buffer after its size.
  std::string take();

 private:
  struct Cells {
    std::string validity;
    /// Empty for numbers.
    std::string offsets;
    std::string values;

    void add_validity(std::size_t row, bool is_valid);
  };

  Cells& next_column();

  std::vector<Cells> columns_;
  std::size_t place_ = 0;
  std::size_t rows_ = 0;
};

/// Writes such a file, as its extension says. It appears whole or not at all.
class ArrowFileWriter {
 public:
  explicit ArrowFileWriter(const std::filesystem::path& path);

  /// `types` are Arrow's names for those of the last columns, and the numbers come last. The others
  /// take the types of their namesakes in `source`, if that is an Arrow file, and else are strings.
  void begin(const std::vector<std::string>& names, const std::vector<std::string>& types,
             const std::filesystem::path& source);
  /// Takes what ArrowBlocks gave.
  void write(std::string_view blocks);
  void commit();

 private:
  void ask(const char* call, std::string_view payload) const;

  std::string name_;
  AtomicFile file_;
  std::int64_t number_;
  /// The next row group.
  std::string held_;
};

}  // namespace descent

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "descent/data/files/byte_source.hpp"
#include "descent/data/files/row_reader.hpp"

namespace descent {

/// Reads RFC 4180 a block at a time. Beyond the RFC, a line may end in LF or CR alone, a BOM and
/// blank lines are skipped, and spaces outside quotes at either end of a cell are dropped.
class CsvReader final : public RowReader {
 public:
  static constexpr std::size_t usual_block = std::size_t{1} << 18U;
  static constexpr std::size_t longest_record = std::size_t{1} << 26U;

  /// `name` is for messages.
  CsvReader(std::unique_ptr<ByteSource> source, std::string name, std::size_t block = usual_block);

  /// False at the end.
  bool next(Record& record) override;

 private:
  // These return false if the block ends before what they read does.
  bool read_record(Record& record);
  bool read_quoted(Record& record);
  bool read_line_end();

  void read_plain(Record& record);
  void skip_spaces();
  void undouble_quotes(Record& record);
  /// Keeps what lies after the cursor and reads on behind it.
  void refill();
  [[noreturn]] void fail(std::size_t line, std::string_view message) const;

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  /// A line feed always follows the bytes, so that a scan needs no other test for the end.
  std::vector<char> buffer_;
  const char* cursor_;
  const char* end_;
  bool exhausted_ = false;
  std::size_t line_ = 1;
  /// The cells of this record that hold doubled quotes.
  std::vector<std::size_t> escaped_;
};

}  // namespace descent

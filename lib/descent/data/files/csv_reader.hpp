#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "descent/data/files/byte_source.hpp"
#include "descent/data/files/row_reader.hpp"

namespace descent {

struct CsvDialect {
  /// A space stands for runs of spaces and tabs.
  char separator = ',';
  /// Takes a misplaced quote as text instead of failing, as a trial reading must.
  bool lenient = false;
};

/// Each of LF, CRLF and CR is one.
std::size_t count_line_ends(std::string_view text);

/// Reads RFC 4180 a block at a time. Beyond the RFC, a line may end in LF or CR alone, blank lines
/// are skipped, and spaces outside quotes at either end of a cell are dropped.
class CsvReader {
 public:
  /// `name` is for messages.
  CsvReader(std::unique_ptr<ByteSource> source, std::string name, CsvDialect dialect = {},
            std::size_t block = ByteSource::block);

  /// Skips lines, whatever quotes they hold, until this one is next.
  void skip_to_line(std::size_t line);
  /// False at the end.
  bool next(Record& record);

 private:
  // These return false if the block ends before what they read does.
  bool read_record(Record& record);
  bool read_quoted(Record& record);
  bool read_line_end();

  void read_plain(Record& record);
  const char* end_of_plain() const;
  bool is_padding(char letter) const { return letter == ' ' || letter == padding_tab_; }
  void skip_spaces();
  void undouble_quotes(Record& record);
  /// Keeps what lies after the cursor and reads on behind it.
  void refill();
  [[noreturn]] void fail(std::size_t line, std::string_view message) const;

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  CsvDialect dialect_;
  /// A tab, unless tabs separate.
  char padding_tab_;
  /// A tab too, if white space separates.
  char other_separator_;
  /// Line feeds always follow the bytes, so that a scan needs no other test for the end.
  std::vector<char> buffer_;
  const char* cursor_;
  const char* end_;
  bool exhausted_ = false;
  std::size_t line_ = 1;
  /// The cells of this record that hold doubled quotes.
  std::vector<std::size_t> escaped_;
};

}  // namespace descent

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "descent/data/files/row_reader.hpp"

namespace descent {

struct CsvDialect {
  /// A space stands for runs of spaces and tabs.
  char separator = ',';
  /// Takes a misplaced quote as text instead of failing, as a trial reading must.
  bool lenient = false;
  /// Gives a blank line as a row without cells, instead of skipping it.
  bool shows_blank_lines = false;

  /// Whether the letter ends a cell.
  bool parts(char letter) const {
    return letter == separator || (separator == ' ' && letter == '\t');
  }
  bool is_padding(char letter) const {
    return letter == ' ' || (letter == '\t' && separator != '\t');
  }
};

/// The place of the quote that closes the one at `opening`, or the text's size.
std::size_t closing_quote(std::string_view text, std::size_t opening);

/// Reads RFC 4180. Beyond the RFC, a line may end in LF or CR alone, blank lines are skipped, and
/// spaces outside quotes at either end of a cell are dropped.
class CsvParser {
 public:
  /// The piece is changed, and its text holds the cells. It and `name`, which is for messages, must
  /// outlive this.
  CsvParser(CsvPiece& piece, std::string_view name, CsvDialect dialect);

  /// False at the end.
  bool next(Record& record);

 private:
  /// The quick way, for a row without quotes. False, with the cursor unmoved, for any other.
  bool read_plain_cells(Record& record);
  void read_cells(Record& record);
  void read_plain(Record& record);
  void read_quoted(Record& record);
  void read_line_end();
  void skip_padding();
  std::string_view unpadded(const char* start, const char* end) const;
  std::string_view undoubled(std::string_view cell);
  [[noreturn]] void fail(std::string_view message) const;

  std::string_view name_;
  CsvDialect dialect_;
  /// Line feeds follow the text, so that a scan needs no other test for the end.
  char* text_;
  const char* cursor_;
  const char* end_;
  std::size_t line_;
};

}  // namespace descent

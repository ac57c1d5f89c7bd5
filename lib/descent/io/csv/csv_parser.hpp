#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// Whole rows of delimited text.
struct CsvPiece {
  std::string text;
  std::size_t first_line = 1;
};

struct CsvDialect {
  /// A space stands for runs of spaces and tabs.
  char separator = ',';
  /// Takes a misplaced quote as text instead of failing, as a trial reading must.
  bool lenient = false;
  /// Gives a blank line as a row without cells, instead of skipping it.
  bool shows_blank_lines = false;
  /// Whether `\"` and `\\` within quotes stand for a quote and a backslash.
  bool backslash_escapes = false;

  /// Whether the letter ends a cell.
  bool separates(char letter) const {
    return letter == separator || (separator == ' ' && letter == '\t');
  }
  bool is_padding(char letter) const {
    return letter == ' ' || (letter == '\t' && separator != '\t');
  }
};

/// The place of the quote that closes the one at `opening`, or the text's size.
std::size_t closing_quote(std::string_view text, std::size_t opening, bool backslash_escapes);

/// Reads RFC 4180. Beyond the RFC, a line may end in LF or CR alone, blank lines are skipped, and
/// spaces outside quotes at either end of a cell are dropped.
class CsvParser {
 public:
  /// The piece is changed, and its text holds the cells. It and `name`, which is for messages, must
  /// outlive this.
  CsvParser(CsvPiece& piece, std::string_view name, CsvDialect dialect);

  /// False at the end.
  bool next();
  const std::vector<std::string_view>& cells() const { return cells_; }
  /// Where the row starts.
  std::size_t line() const { return row_line_; }

 private:
  /// The quick way, for a row without quotes. False, with the cursor unmoved, for any other.
  bool read_plain_cells();
  void read_cells();
  void read_plain();
  void read_quoted();
  /// Moves past a closing quote, if the cell ends there.
  bool ends_cell(const char* closing);
  [[noreturn]] void refuse_quote(const char* opening, const char* closing) const;
  void read_line_end();
  void skip_padding();
  std::string_view unpadded(const char* start, const char* end) const;
  std::string_view unescaped(std::string_view cell);
  [[noreturn]] void fail(std::string_view message) const;

  std::string_view name_;
  CsvDialect dialect_;
  /// Line feeds follow the text, so that a scan needs no other test for the end.
  char* text_;
  const char* cursor_;
  const char* end_;
  std::size_t line_;
  std::size_t row_line_ = 0;
  std::vector<std::string_view> cells_;
};

}  // namespace descent

#pragma once

#include <exception>
#include <memory>
#include <string>

#include "descent/io/byte_source.hpp"
#include "descent/io/csv/csv_parser.hpp"

namespace descent {

/// Cuts delimited text into pieces of whole rows. It heeds only quotes and line ends, which is far
/// quicker than parsing, so one thread can cut what several parse.
class CsvCutter {
 public:
  /// `name` is for messages.
  CsvCutter(std::unique_ptr<ByteSource> source, std::string name, CsvDialect dialect);

  /// Skips lines, whatever quotes they hold, until this one is next.
  void skip_to_line(std::size_t line);
  /// Refills the piece with about `bytes` of text, and at least a row. False at the end.
  bool next(CsvPiece& piece, std::size_t bytes);

 private:
  /// A failure is kept until the rows before it are handed out.
  void read_up_to(std::size_t size, std::string& text);
  void read_more_of_row(std::string& text);
  /// 0 if the text holds no whole row.
  std::size_t end_of_rows(std::string_view text) const;
  bool opens_cell(std::string_view text, std::size_t quote) const;

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  CsvDialect dialect_;
  /// Read, but in no piece yet. It starts a row.
  std::string rest_;
  std::size_t line_ = 1;
  bool exhausted_ = false;
  std::exception_ptr failure_;
};

}  // namespace descent

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "descent/data/files/csv_cutter.hpp"

namespace descent {

/// Reads delimited text row by row: cuts a piece, parses it, and cuts the next.
class CsvReader {
 public:
  /// `name` is for messages.
  CsvReader(std::unique_ptr<ByteSource> source, std::string name, CsvDialect dialect = {},
            std::size_t piece_bytes = ByteSource::block);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  /// False at the end.
  bool next(Record& record);
  /// For use before the first row is read.
  CsvCutter& cutter() { return cutter_; }

 private:
  std::string name_;
  CsvDialect dialect_;
  std::size_t piece_bytes_;
  CsvCutter cutter_;
  CsvPiece piece_;
  std::optional<CsvParser> parser_;
};

}  // namespace descent

#include "descent/data/files/csv_reader.hpp"

#include <utility>

namespace descent {

CsvReader::CsvReader(std::unique_ptr<ByteSource> source, std::string name, CsvDialect dialect,
                     std::size_t piece_bytes)
    : name_(std::move(name)),
      dialect_(dialect),
      piece_bytes_(piece_bytes),
      cutter_(std::move(source), name_, dialect) {}

bool CsvReader::next(Record& record) {
  while (!parser_ || !parser_->next(record)) {
    if (!cutter_.next(piece_, piece_bytes_)) {
      return false;
    }
    parser_.emplace(piece_, name_, dialect_);
  }
  return true;
}

}  // namespace descent

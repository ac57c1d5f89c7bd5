#pragma once

#include <zlib.h>

#include "descent/io/table_file.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {

using Cells = TextRows;

/// The names and then the rows, without unnamed columns.
inline Cells cells_of(TableFile& file) {
  Cells cells;
  const auto add_row = [&](const auto& cell_at) {
    cells.emplace_back();
    for (std::size_t column = 0; column < file.names().size(); ++column) {
      if (!file.is_unnamed(column)) {
        cells.back().emplace_back(cell_at(column));
      }
    }
  };
  add_row([&](std::size_t column) { return file.names()[column]; });
  file.rewind();
  for (Chunk chunk = file.make_chunk(); file.fetch(chunk, 1000); chunk.throw_failure()) {
    file.split(chunk);
    for (std::size_t row = 0; row < chunk.rows(); ++row) {
      add_row([&](std::size_t column) { return chunk.text(row, column); });
    }
  }
  return cells;
}

inline Cells cells_of(const TableSource& source) {
  MemoryLog log;
  TableFile file(source, {{}, {}, log}, Passes::one);
  return cells_of(file);
}

struct Reading {
  Cells cells;
  std::string log;
  bool warned = false;
};

/// Saves the bytes as t.csv and reads them.
inline Reading read_saved(std::string_view bytes, const ReadOptions& options = {},
                          const Expected& expected = {}) {
  const Scratch scratch;
  MemoryLog log;
  Reading reading;
  TableFile file({scratch.write("t.csv", bytes)}, {options, expected, log}, Passes::many);
  reading.cells = cells_of(file);
  for (const MemoryLog::Line& line : log.lines()) {
    reading.log += line.message + "\n";
    reading.warned = reading.warned || line.warning;
  }
  return reading;
}

inline std::string refusal_of(std::string_view bytes) {
  return error_of([&] { read_saved(bytes); });
}

inline std::string gzipped(std::string_view bytes) {
  const Scratch scratch;
  gzFile file = gzopen((scratch / "t.gz").c_str(), "wb");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
  return scratch.read("t.gz");
}

inline std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  }
  return bytes;
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (; count > 0; --count) {
    all += text;
  }
  return all;
}

}  // namespace descent::test

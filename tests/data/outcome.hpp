#pragma once

// All that a user could see of a reading, as text to compare. The table fuzzer uses this too.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

#include "descent/core/error.hpp"
#include "descent/data/load.hpp"
#include "descent/data/row_stream.hpp"

namespace descent::test {

/// The table and the log, or the error.
inline std::string outcome_of_load(const DataOptions& options, Sharing sharing) {
  MemoryLog log;
  std::string outcome;
  try {
    const Table table = load_table(options, {}, log, sharing);
    outcome = fmt::format("{} rows, {:x}\n", table.rows(), table.fingerprint());
    for (const Column& column : table.columns()) {
      outcome += column.note + '\n';
    }
  } catch (const InputError& error) {
    outcome = error.what();
  }
  for (const MemoryLog::Line& line : log.lines()) {
    outcome += line.message.find("cache") == std::string::npos ? line.message + '\n' : "";
  }
  return outcome;
}

/// With a limit on its rows, a file is parsed row by row instead of in chunks, and in two passes.
inline std::string outcome_of_serial_load(DataOptions options) {
  options.read.most_rows = SIZE_MAX - 1;
  return outcome_of_load(options, {});
}

/// Each row's place, carried cells and cells, and then the log; or the error.
inline std::string outcome_of_stream(const Encoder& encoder, const TableSource& source,
                                     const StreamOptions& options) {
  MemoryLog log;
  std::string outcome;
  try {
    RowStream stream({&encoder, 1}, source, options, log);
    const auto note = [&](std::size_t lane) {
      for (std::size_t row = 0; row < stream.rows(lane); ++row) {
        outcome += fmt::format("\n{}=", stream.rows_before(lane) + row);
        for (std::size_t item = 0; item < options.carry.size(); ++item) {
          outcome += stream.carried(row, item, lane);
        }
        outcome += fmt::format(" {}", fmt::join(stream.table(lane).row(row), " "));
      }
    };
    stream.for_chunks({{Stage::Order::in_turn, note}});
    stream.report(log);
  } catch (const InputError& error) {
    return error.what();
  }
  for (const MemoryLog::Line& line : log.lines()) {
    outcome += '\n' + line.message;
  }
  return outcome;
}

}  // namespace descent::test

#pragma once

// All that a user could see of a reading, as text to compare. The table fuzzer uses this too.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

#include "descent/core/error.hpp"
#include "descent/table/load.hpp"
#include "descent/table/row_stream.hpp"

namespace descent::test {

/// One thread, and one chunk for all but a large file.
inline constexpr Parallelism at_once{1, std::size_t{1} << 22U};

/// The table, its schema and the log, or the error.
inline std::string outcome_of_load(const DataOptions& options, Parallelism parallelism) {
  MemoryLog log;
  std::string outcome;
  try {
    const Table table = load_table(options, {}, log, parallelism);
    outcome = fmt::format("{} rows, {:x}\n", table.rows(), table.fingerprint());
    for (const Column& column : table.columns()) {
      outcome += fmt::format("{} {} {}\n", column.note, column.unit, column.date.first_year);
    }
  } catch (const InputError& error) {
    outcome = error.what();
  }
  for (const MemoryLog::Line& line : log.lines()) {
    outcome += line.message.find("cache") == std::string::npos ? line.message + '\n' : "";
  }
  return outcome;
}

/// Each row's place, carried cells and cells, and then the log; or the error.
inline std::string outcome_of_stream(const Schema& schema, const TableSource& source,
                                     const StreamOptions& options) {
  MemoryLog log;
  std::string outcome;
  try {
    RowStream stream(schema, options, log);
    const auto note = [&](std::size_t index) {
      const RowStream::Lane& lane = stream.lane(index);
      for (std::size_t row = 0; row < lane.table.rows(); ++row) {
        outcome += fmt::format("\n{}=", lane.rows_before + row);
        for (std::size_t item = 0; item < options.carry.size(); ++item) {
          outcome += lane.carried[row * options.carry.size() + item];
        }
        outcome += fmt::format(" {}", fmt::join(lane.table.row(row), " "));
      }
    };
    stream.read({source}, {{Stage::Order::in_turn, note}});
  } catch (const InputError& error) {
    return error.what();
  }
  for (const MemoryLog::Line& line : log.lines()) {
    outcome += '\n' + line.message;
  }
  return outcome;
}

}  // namespace descent::test

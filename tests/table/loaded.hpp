#pragma once

#include <string>
#include <string_view>

#include "descent/table/load.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {

/// A training file whose target is `y`, with options to adjust before loading it.
struct CsvFixture {
  explicit CsvFixture(std::string_view csv) {
    options.train = {scratch.write("rows.csv", csv)};
    options.target = {"y"};
  }

  Table load(const Value& config = {}) { return load_table(options, config, log); }
  std::string error(const Value& config = {}) {
    return error_of([&] { load(config); });
  }

  std::string logged() const {
    std::string text;
    for (const MemoryLog::Line& line : log.lines()) {
      text += line.message + '\n';
    }
    return text;
  }

  Scratch scratch;
  DataOptions options;
  MemoryLog log;
};

/// The header, then `line(i)` for each i below `count`.
template <class Line>
std::string csv_of(std::string_view header, int count, const Line& line) {
  std::string csv = std::string(header) + '\n';
  for (int i = 0; i < count; ++i) {
    csv += line(i) + '\n';
  }
  return csv;
}

}  // namespace descent::test

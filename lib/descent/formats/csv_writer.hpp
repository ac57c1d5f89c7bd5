#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace descent {

/// Whether a text that a spreadsheet would run as a formula gets an apostrophe before it.
enum class Formulas : std::uint8_t { defuse, keep };

/// Builds RFC 4180 text, a cell at a time.
class CsvWriter {
 public:
  explicit CsvWriter(Formulas formulas = Formulas::defuse) : formulas_(formulas) {}

  /// A text that is just a signed number, such as the label `-1`, does not count as a formula.
  void text(std::string_view cell);
  /// Writes the fewest digits that read back as the same number. A number that is not finite leaves
  /// the cell empty.
  void number(double cell);
  void number(float cell);
  void end_row();

  /// What has been written since the last call.
  std::string take();

 private:
  void begin_cell();

  Formulas formulas_;
  std::string buffer_;
  bool row_is_begun_ = false;
};

}  // namespace descent

#pragma once

#include <vector>

#include "descent/data/converter.hpp"
#include "descent/data/evidence.hpp"

namespace descent {

/// Decides how a table that is read only once writes its numbers and dates: on its first rows, or
/// else as the training file did. What is decided stays, so a contrary cell is an error.
class SpellingJudge {
 public:
  /// The layout and the log must outlive it.
  SpellingJudge(const TableLayout& layout, DecimalClues clues, const DateOrders& given, Log& log);

  /// Gathers the evidence of one of the first rows.
  void witness(const RawRow& row);
  void decide();
  /// Lets a later row decide the decimal mark, if no cell has depended on it so far.
  void revisit(const RawRow& row);

  const FileSpelling& spelling() const { return spelling_; }

 private:
  void witness_numbers(const RawRow& row);
  void decide_mark();

  const TableLayout* layout_;
  DecimalClues clues_;
  Log* log_;
  std::vector<Evidence> evidence_;
  FileSpelling spelling_;
  bool mark_decided_;
};

}  // namespace descent

#pragma once

#include <span>
#include <vector>

namespace descent {

/// One row's prediction and truth, and what it is sorted into a bin by.
struct ScoredCase {
  double key = 0;
  double predicted = 0;
  double actual = 0;
};

/// The means of some rows with neighbouring keys.
struct CaseBin : ScoredCase {
  /// The standard deviation of their errors.
  double spread = 0;
  std::size_t rows = 0;
};

/// At most so many bins. A report is passed on, so each has at least five rows, and shows none of
/// them. Rows of one key stay together.
std::vector<CaseBin> bin_cases(std::vector<ScoredCase> rows, std::size_t max_bins);

}  // namespace descent

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/value.hpp"
#include "descent/features/generated/screen.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// A number for each combination of one to three columns' categories: the smoothed mean of an
/// output in its training rows, or the logarithm of their count. A combination of few rows is not
/// kept.
struct CrossFeature {
  /// Places among the categorical sources.
  std::vector<std::size_t> columns;
  /// Whose mean it is; empty for a count.
  std::optional<std::size_t> output{};
  /// The combinations that are kept, rising; see `key_of`.
  std::vector<std::int64_t> keys{};
  /// One for each key, and last that of any other combination. They are about standard.
  std::vector<float> values{};
  /// See Screen::Choice.
  double gain = 0;

  /// The codes, each plus 1, as the digits of one number. A code is below `radix - 1`.
  static constexpr std::int64_t radix = 1 << 20;
  std::int64_t key_of(const std::vector<CodeLookup>& sources, const float* cells) const;
  float value_of(std::int64_t key) const;

  /// Such as "target mean by shop and day".
  std::string name(const std::vector<CategoryEncoding>& sources) const;

  /// These append the keys and values to the floats, and take them off their front.
  Value to_value(std::vector<float>& floats) const;
  static CrossFeature from_value(const Value& value, std::span<const float>& floats);
};

struct FittedCrosses {
  std::vector<CrossFeature> features;
  /// For each of the rows that they were fitted on, each feature's value without that row's fold.
  std::vector<float> out_of_fold;
};

/// Those that the screen chooses among the columns, their pairs and some triples. Under a split by
/// time, a row's own values are from earlier rows only.
FittedCrosses fit_crosses(const RowSet& rows, const std::vector<CategoryEncoding>& sources,
                          Screen& screen, std::size_t most, const DataOptions& options);

}  // namespace descent

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/value.hpp"
#include "descent/features/generated/screen.hpp"
#include "descent/table/options.hpp"

namespace descent {

/// A feature that gives a number to each combination of the categories of one to three columns. The
/// number is the smoothed mean of an output over the combination's training rows, or the logarithm
/// of their count. Combinations with few rows are not kept.
struct CrossFeature {
  /// Indices into the categorical sources.
  std::vector<std::size_t> columns;
  /// The output whose mean this is. It is empty for a count.
  std::optional<std::size_t> output{};
  /// The combinations that are kept, rising; see `key_of`.
  std::vector<std::int64_t> keys{};
  /// The value for each key, followed by the value for any other combination. They are roughly
  /// standardized.
  std::vector<float> values{};
  /// See Screen::Choice.
  double gain = 0;

  /// A key has the columns' codes, each plus 1, as its digits in this base. A code is below
  /// `radix - 1`.
  static constexpr std::int64_t radix = 1 << 20;
  std::int64_t key_of(const std::vector<CodeLookup>& sources, const float* cells) const;
  float value_of(std::int64_t key) const;

  /// Such as "target mean by shop and day".
  std::string name(const std::vector<CategoryEncoding>& sources) const;

  /// `to_value` appends the keys and values to `floats`, and `from_value` takes them off its front.
  Value to_value(std::vector<float>& floats) const;
  static CrossFeature from_value(const Value& value, std::span<const float>& floats);
};

struct FittedCrosses {
  std::vector<CrossFeature> features;
  /// For each row that the features were fitted on, each feature's value as computed without that
  /// row's fold.
  std::vector<float> out_of_fold;
};

/// Returns the crosses that the screen chooses among the columns, their pairs and some triples.
/// Under a split by time, a row's values are computed from earlier rows only.
FittedCrosses fit_crosses(const RowSet& rows, const std::vector<CategoryEncoding>& sources,
                          Screen& screen, std::size_t most, const DataOptions& options);

}  // namespace descent

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "descent/core/value.hpp"
#include "descent/features/generated/screen.hpp"
#include "descent/features/quantiles.hpp"

namespace descent {

enum class Operator : std::uint8_t { difference, ratio, product };
std::vector<std::string> choice_names(Operator);

/// The difference, ratio or product of two numeric columns, as a normal score.
struct ArithmeticFeature {
  /// A result beyond this counts as missing, like one that is not a number.
  static constexpr double largest = 1e37;

  Operator op = Operator::difference;
  std::string left;
  std::string right;
  NormalScores scores{};
  /// See Screen::Choice.
  double gain = 0;

  /// What stands in for a missing result: the knot nearest to the median.
  float fill() const;
  /// Such as "income / debt".
  std::string name() const;
  /// Fills the matrix's only column. Allocates nothing.
  void encode(const Table& table, const Column& first, const Column& second,
              std::span<const std::uint32_t> rows, Matrix encoded) const;

  /// Returns the features that the screen chooses, with their scores fitted to `rows`. No feature
  /// uses a monotone column, since the network could use such a feature to go against the column's
  /// direction.
  static std::vector<ArithmeticFeature> fit(const RowSet& rows, Screen& screen, std::size_t most,
                                            const Directions& monotone);
  /// How many candidates `fit` screens in this table.
  static std::size_t count_candidates(const Table& table);

  /// `to_value` appends the knots and scores to `floats`, and `from_value` takes them off its
  /// front.
  Value to_value(std::vector<float>& floats) const;
  static ArithmeticFeature from_value(const Value& value, std::span<const float>& floats);
};

}  // namespace descent

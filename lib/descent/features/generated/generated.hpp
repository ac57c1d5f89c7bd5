#pragma once

#include <map>
#include <string>
#include <vector>

#include "descent/features/generated/arithmetic.hpp"
#include "descent/features/generated/crosses.hpp"

namespace descent {

/// The inputs that `data.generate` adds: first the arithmetic ones, then the crosses.
struct GeneratedFeatures {
  std::vector<ArithmeticFeature> arithmetic;
  /// The columns of the crosses. They keep these codes when a later training adds categories.
  std::vector<CategoryEncoding> sources;
  std::vector<CrossFeature> crosses;
  /// The crosses' out-of-fold values for the rows that they were fitted on. `places` gives each
  /// table row's index among those rows. Neither is saved.
  std::vector<float> out_of_fold;
  Rows places;

  std::size_t inputs() const { return arithmetic.size() + crosses.size(); }
  /// The name of each input. Crosses that differ only in the output that they average have the same
  /// name.
  std::vector<std::string> names() const;
  /// Each feature's gain, by name; see Screen::Choice.
  std::map<std::string, double> gains() const;

  /// `categories` are the encoder's.
  static GeneratedFeatures fit(const RowSet& rows, const std::vector<CategoryEncoding>& categories,
                               const DataOptions& options);

  /// `to_value` appends the features' tables to `floats`, and `from_value` takes them off its
  /// front.
  Value to_value(std::vector<float>& floats) const;
  static GeneratedFeatures from_value(const Value& value, std::span<const float>& floats);
};

/// Generated features that are bound to a table. The table and the features must outlive it.
class BoundFeatures {
 public:
  /// With `are_training_rows`, only the rows that the features were fitted on may be filled.
  BoundFeatures(const Table& table, const GeneratedFeatures& features, bool are_training_rows);

  std::size_t inputs() const { return features_->inputs(); }
  /// Allocates nothing.
  void fill(std::span<const std::uint32_t> rows, Matrix encoded) const;

 private:
  const Table* table_;
  const GeneratedFeatures* features_;
  bool is_out_of_fold_;
  std::vector<std::pair<const Column*, const Column*>> operands_;
  std::vector<CodeLookup> sources_;
};

}  // namespace descent

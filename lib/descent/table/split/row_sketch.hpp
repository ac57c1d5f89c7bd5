#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "descent/core/value.hpp"
#include "descent/table/split/duplicates.hpp"
#include "descent/table/split/strata.hpp"

namespace descent {

struct Split;

/// Tells whether a model trained on rows of another table. It stores the short hashes of about four
/// thousand of the model's training rows: those whose hash is below a limit. If a row of another
/// table has a hash below the limit, it is listed exactly if the model trained on it.
struct RowSketch {
  static constexpr unsigned hash_bits = 40;
  static constexpr std::uint64_t no_limit = std::uint64_t{1} << hash_bits;

  std::uint64_t limit = no_limit;
  /// How likely a new row is to equal a listed one by chance, as in a table of few distinct values.
  double chance = 0;
  /// Network `i` of the model held out fold `i % folds`.
  std::size_t folds = 1;
  /// Whether each network trained only on the folds before its own.
  bool is_backtest = false;
  /// Maps each short hash to the fold that held the row out, or to `training_part` if every network
  /// trained on the row.
  std::map<std::uint64_t, Part> rows{};

  static std::uint64_t shorten(std::uint64_t hash) { return hash >> (64 - hash_bits); }

  Value to_value() const;
  /// Throws InputError for what `to_value` could not have written.
  static RowSketch from_value(const Value& value);
};

/// The rows of a table from which the sketches of its models are made.
struct SketchedRows {
  std::uint64_t limit = RowSketch::no_limit;
  double chance = 0;
  /// Each pair is a short hash and its row.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> rows{};
  /// The sketch of the model that training starts from. The new model counts as having seen those
  /// rows too.
  RowSketch earlier{};

  /// Makes the sketch of a model that has networks for each of these splits.
  RowSketch sketch_for(const std::vector<const Split*>& splits) const;
};

/// `hashes` are those of `hash_rows`.
SketchedRows sketch_rows(const Table& table, std::span<const std::uint64_t> hashes,
                         const std::vector<Duplicate>& copies);

}  // namespace descent

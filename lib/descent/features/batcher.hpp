#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/batch.hpp"
#include "descent/core/thread_pool.hpp"
#include "descent/features/encoder.hpp"
#include "descent/table/table.hpp"

namespace descent {

/// What rows are encoded for. In training, a row must not see its own target in a target encoding.
enum class RowUse : std::uint8_t { prediction, training };

/// Encodes rows of a table into batches. The table and the encoder must outlive it.
class Batcher {
 public:
  /// Throws InputError if the table lacks one of the encoder's inputs. If the table has no targets,
  /// `fill` leaves a batch's targets as they are. A class that the encoder lacks is encoded as
  /// `unseen_category`.
  Batcher(const Table& table, const Encoder& encoder, RowUse use = RowUse::prediction);

  /// Replaces the table's targets by this matrix, which has a row for each of the table's rows. It
  /// must outlive the batcher.
  void use_targets(ConstMatrix targets);

  const Table& table() const { return *table_; }
  const RowShape& shape() const { return shape_; }
  /// Whether encoding a row takes much longer than copying it.
  bool is_costly() const;

  /// Encodes the rows into a batch with as many rows. It allocates nothing, and several threads may
  /// call it at once.
  void fill(std::span<const std::uint32_t> rows, const Batch& batch) const;
  void fill(std::span<const std::uint32_t> rows, const Batch& batch, ThreadPool& pool) const;

 private:
  /// Numeric columns that are neighbours both in the table and in the batch.
  struct Run {
    std::size_t slot = 0;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  /// Encodes numeric columns as (cell - shift) * factor, or as `fill` where they are missing.
  struct Scaler {
    std::vector<Run> runs;
    std::vector<float> shift;
    std::vector<float> factor;
    std::vector<float> fill;

    void add(const Column& column, const NumberEncoding& encoding);
    void apply(const float* cells, float* encoded) const;
  };

  struct Ranked {
    std::size_t input = 0;
    const NormalScores* scores = nullptr;
  };

  struct Date {
    const Column* column = nullptr;
    DateEncoding encoding;
  };

  struct Text {
    const Column* column = nullptr;
    const TextEncoding* encoding = nullptr;
  };

  void bind_targets(const Encoder& encoder);
  float weight_of(std::span<const float> cells) const;
  void fill_inputs(std::span<const float> cells, const Batch& batch, std::size_t row) const;
  void fill_targets(std::span<const float> cells, const Batch& batch, std::size_t row) const;

  const Table* table_;
  RowShape shape_;
  Scaler numbers_;
  std::vector<Ranked> ranked_;
  std::vector<std::size_t> flagged_slots_;
  /// Each pair is a slot, and the index of a form among its column's forms.
  std::vector<std::pair<std::size_t, std::size_t>> forms_;
  BoundFeatures generated_;
  std::size_t first_generated_;
  std::vector<Date> dates_;
  std::vector<Text> texts_;
  RowUse use_;
  std::vector<CodeLookup> categories_;
  ConstMatrix given_targets_;
  Scaler numeric_targets_;
  const OutputEncoding* output_;
  std::vector<const Column*> transformed_targets_;
  std::vector<CodeLookup> class_targets_;
  WeightEncoding weights_;
  const Column* weight_column_ = nullptr;
};

}  // namespace descent

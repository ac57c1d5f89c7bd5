#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/matrix.hpp"

namespace descent {

/// The code of a category that training never saw. It sets no input at all.
inline constexpr std::int32_t unseen_category = -1;

/// What an encoded row consists of. The encoder states it and the network is built to it.
struct RowShape {
  /// Scaled numbers: the numeric columns in the file's order, then the numbers derived from them.
  std::size_t numbers = 0;
  /// For each categorical column, how many codes it has.
  std::vector<std::size_t> categories;
  /// One class index, or one number for each target column.
  std::size_t targets = 0;
  /// The network's outputs: one for each class, target column or quantile.
  std::size_t outputs = 0;
};

/// Encoded rows, as views.
struct Batch {
  Matrix numbers;
  MatrixView<std::int32_t> codes;
  Matrix targets;
  /// How much each row counts in the loss.
  std::span<float> weights;
  /// Each row's place in its table. It keys the row's dropout mask.
  std::span<std::uint32_t> ids;

  std::size_t rows() const { return ids.size(); }

  Batch row_range(std::size_t first, std::size_t count) const {
    return {numbers.row_range(first, count), codes.row_range(first, count),
            targets.row_range(first, count), weights.subspan(first, count),
            ids.subspan(first, count)};
  }
};

/// The memory behind a Batch.
class BatchBuffer {
 public:
  BatchBuffer(const RowShape& shape, std::size_t max_rows)
      : shape_(shape),
        numbers_(max_rows * shape.numbers),
        codes_(max_rows * shape.categories.size()),
        targets_(max_rows * shape.targets),
        weights_(max_rows, 1),
        ids_(max_rows) {}

  Batch first(std::size_t rows) {
    const std::size_t columns = shape_.categories.size();
    return {.numbers = {numbers_.data(), rows, shape_.numbers, shape_.numbers},
            .codes = {codes_.data(), rows, columns, columns},
            .targets = {targets_.data(), rows, shape_.targets, shape_.targets},
            .weights = {weights_.data(), rows},
            .ids = {ids_.data(), rows}};
  }

 private:
  RowShape shape_;
  std::vector<float> numbers_;
  std::vector<std::int32_t> codes_;
  std::vector<float> targets_;
  std::vector<float> weights_;
  std::vector<std::uint32_t> ids_;
};

}  // namespace descent

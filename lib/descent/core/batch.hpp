#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/device.hpp"
#include "descent/core/matrix.hpp"

namespace descent {

/// The code of a category that training never saw. It activates none of the network's inputs.
inline constexpr std::int32_t unseen_category = -1;

/// Describes the numeric inputs in which a network's outputs must be monotone.
struct MonotoneShape {
  /// The indices of those inputs among a row's numbers.
  std::vector<std::int32_t> inputs{};
  /// For each of them, 1 if the prediction rises with it, and -1 if it falls.
  std::vector<float> input_signs{};
  /// For each output, 1 if it rises with the prediction. The logit of a negative class has -1.
  std::vector<float> output_signs{};
  /// Other numbers that are computed from those inputs, and that the network must not see.
  std::vector<std::size_t> derived{};

  bool operator==(const MonotoneShape&) const = default;
};

/// The layout of an encoded row. The encoder determines it, and the network is built to match.
struct RowShape {
  /// Scaled numbers: the numeric columns in the file's order, then the numbers derived from them.
  std::size_t numbers = 0;
  /// For each categorical column, how many codes it has.
  std::vector<std::size_t> categories;
  /// The number of targets in a row: one class index, or one number for each target column.
  std::size_t targets = 0;
  /// The network's outputs: one for each class, target column or quantile.
  std::size_t outputs = 0;
  MonotoneShape monotone{};
};

/// Encoded rows, as views.
struct Batch {
  Matrix numbers;
  MatrixView<std::int32_t> codes;
  Matrix targets;
  /// How much each row counts in the loss.
  std::span<float> weights;
  /// Each row's index in its table. The row's dropout mask is derived from it.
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
  /// On the CPU, the rows start with a weight of 1.
  BatchBuffer(const RowShape& shape, std::size_t max_rows, const Device& device = {})
      : shape_(shape),
        numbers_(max_rows * shape.numbers, device),
        codes_(max_rows * shape.categories.size(), device),
        targets_(max_rows * shape.targets, device),
        weights_(max_rows, device),
        ids_(max_rows, device) {
    std::fill_n(weights_.data(), device.is_cpu() ? max_rows : 0, 1);
  }

  Batch first(std::size_t rows) const {
    return {.numbers = numbers_.matrix(rows, shape_.numbers),
            .codes = codes_.matrix(rows, shape_.categories.size()),
            .targets = targets_.matrix(rows, shape_.targets),
            .weights = {weights_.data(), rows},
            .ids = {ids_.data(), rows}};
  }

 private:
  RowShape shape_;
  DeviceArray<float> numbers_;
  DeviceArray<std::int32_t> codes_;
  DeviceArray<float> targets_;
  DeviceArray<float> weights_;
  DeviceArray<std::uint32_t> ids_;
};

/// Calls `use(to_part, from_part)` for each of the five parts of two batches, as matrices.
template <class Use>
void for_each_part(const Batch& to, const Batch& from, const Use& use) {
  use(to.numbers, read_only(from.numbers));
  use(to.codes, read_only(from.codes));
  use(to.targets, read_only(from.targets));
  use(as_column(to.weights), read_only(as_column(from.weights)));
  use(as_column(to.ids), read_only(as_column(from.ids)));
}

/// Copies rows from one device to another. A part that has no columns in `to` is left out.
inline void copy_batch(const Batch& to, const Device& device, const Batch& from,
                       const Device& source) {
  for_each_part(to, from, [&](auto part, auto original) {
    device.copy(part.data, source, original.data, part.rows * part.cols * sizeof *part.data);
  });
}

}  // namespace descent

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/tensor.hpp"

namespace descent {

/// A matrix that is mostly zeros, stored by rows, and the two fits that texts need of it.
class SparseMatrix {
 public:
  struct Entry {
    std::uint32_t col;
    float value;
  };

  explicit SparseMatrix(std::size_t cols) : cols_(cols) {}

  /// Entries of one column add up.
  void add_row(std::span<const Entry> entries);
  std::size_t rows() const { return starts_.size() - 1; }

  /// X M, and X^T M.
  Tensor times(const Tensor& dense) const;
  Tensor transposed_times(const Tensor& dense) const;

  /// [cols, count]: about its first right singular vectors, by subspace iteration. Those beyond its
  /// rank are zeros.
  Tensor principal_directions(std::size_t count) const;

  /// [cols, problems]: for each column c of the arguments, the w that minimizes
  /// sum over rows r of counts(r, c) * (X_r w - sums(r, c) / counts(r, c))^2 + penalty * |w|^2,
  /// by conjugate gradients.
  Tensor ridge_weights(const Tensor& counts, const Tensor& sums, float penalty) const;

 private:
  std::span<const Entry> row(std::size_t index) const {
    return std::span(entries_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }
  /// X^T (factors * (X M)) in one pass over X, where * goes element by element. Without factors,
  /// it is X^T X M.
  Tensor gram_times(ConstMatrix dense, ConstMatrix factors = {}) const;

  std::size_t cols_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace descent

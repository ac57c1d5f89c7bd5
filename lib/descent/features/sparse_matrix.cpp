#include "descent/features/sparse_matrix.hpp"

#include <utility>

#include "descent/core/denormals.hpp"
#include "descent/core/initializer.hpp"
#include "descent/kernels/vectorised.hpp"
#include "descent/linalg/solvers.hpp"

namespace descent {
namespace {

inline void add_multiple(float* to, float factor, const float* from, std::size_t size) {
  DESCENT_INDEPENDENT
  for (std::size_t i = 0; i < size; ++i) {
    to[i] += factor * from[i];
  }
}

}  // namespace

void SparseMatrix::add_row(std::span<const Entry> entries) {
  entries_.insert(entries_.end(), entries.begin(), entries.end());
  starts_.push_back(entries_.size());
}

Tensor SparseMatrix::times(const Tensor& dense) const {
  Tensor result = Tensor::zeros({rows(), dense.cols()});
  kernels::vectorised([this, from = dense.matrix(), to = result.matrix()] {
    for (std::size_t row = 0; row < rows(); ++row) {
      for (std::size_t i = starts_[row]; i < starts_[row + 1]; ++i) {
        add_multiple(&to(row, 0), entries_[i].value, &from(entries_[i].col, 0), from.cols);
      }
    }
  });
  return result;
}

Tensor SparseMatrix::transposed_times(const Tensor& dense) const {
  Tensor result = Tensor::zeros({cols_, dense.cols()});
  kernels::vectorised([this, from = dense.matrix(), to = result.matrix()] {
    for (std::size_t row = 0; row < rows(); ++row) {
      for (std::size_t i = starts_[row]; i < starts_[row + 1]; ++i) {
        add_multiple(&to(entries_[i].col, 0), entries_[i].value, &from(row, 0), from.cols);
      }
    }
  });
  return result;
}

Tensor SparseMatrix::principal_directions(std::size_t count) const {
  constexpr int iterations = 6;
  Tensor directions = Tensor::zeros({cols_, count});
  Initializer(init::Normal{.stddev = 1}).fill(directions, Random(0, "principal directions"));
  for (int iteration = 0; count > 0 && iteration < iterations; ++iteration) {
    directions = transposed_times(times(directions));
    orthonormalize_columns(directions.matrix());
  }
  return directions;
}

Tensor SparseMatrix::ridge_weights(const Tensor& counts, const Tensor& sums, float penalty) const {
  constexpr int max_steps = 20;
  const FlushDenormals flush;
  Tensor weights = Tensor::zeros({cols_, sums.cols()});
  const Tensor direction = weights.clone();
  // All problems are solved as one system, so that each pass over the matrix serves them all. For
  // each, its matrix is X^T diag(counts) X + penalty.
  const auto multiply = [&](std::span<const float> vector, std::span<float> image) {
    std::ranges::copy(vector, direction.data());
    const Tensor fitted = times(direction);
    std::ranges::transform(fitted.values(), counts.values(), fitted.data(), std::multiplies());
    const Tensor back = transposed_times(fitted);
    std::ranges::transform(back.values(), vector, image.begin(),
                           [=](float x, float w) { return x + penalty * w; });
  };
  if (sums.cols() > 0) {
    const Tensor right_side = transposed_times(sums);
    solve_positive_definite(multiply, right_side.values(), max_steps, weights.values());
  }
  return weights;
}

}  // namespace descent

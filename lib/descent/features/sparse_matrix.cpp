#include "descent/features/sparse_matrix.hpp"

#include <utility>

#include "descent/core/denormals.hpp"
#include "descent/core/initializer.hpp"
#include "descent/kernels/orthonormalize.hpp"
#include "descent/kernels/product.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent {
namespace {

inline void add_multiple(float* to, float factor, const float* from, std::size_t size) {
  DESCENT_INDEPENDENT
  for (std::size_t i = 0; i < size; ++i) {
    to[i] += factor * from[i];
  }
}

Tensor transpose_of(const Tensor& matrix) {
  Tensor transposed = Tensor::zeros({matrix.cols(), matrix.rows()});
  kernels::transpose(matrix.matrix(), transposed.matrix());
  return transposed;
}

/// Calls `use(column, element of each...)` for all elements of matrices of one shape.
template <class Use, class... Others>
void for_cells(const Use& use, const Tensor& first, const Others&... others) {
  for (std::size_t start = 0; start < first.size(); start += first.cols()) {
    for (std::size_t col = 0; col < first.cols(); ++col) {
      use(col, first[start + col], others[start + col]...);
    }
  }
}

std::vector<double> column_products(const Tensor& a, const Tensor& b) {
  std::vector<double> sums(a.cols());
  for_cells([&](std::size_t col, double x, double y) { sums[col] += x * y; }, a, b);
  return sums;
}

std::vector<float> ratios_of(const std::vector<double>& above, const std::vector<double>& below) {
  std::vector<float> ratios;
  for (std::size_t i = 0; i < above.size(); ++i) {
    ratios.push_back(below[i] > 0 ? static_cast<float>(above[i] / below[i]) : 0);
  }
  return ratios;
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
    const Tensor by_rows = transpose_of(transposed_times(times(directions)));
    kernels::orthonormalize_rows(by_rows.matrix());
    directions = transpose_of(by_rows);
  }
  return directions;
}

Tensor SparseMatrix::ridge_weights(const Tensor& counts, const Tensor& sums, float penalty) const {
  constexpr int iterations = 20;
  const FlushDenormals flush;
  Tensor weights = Tensor::zeros({cols_, sums.cols()});
  const Tensor residual = transposed_times(sums);
  const Tensor direction = residual.clone();
  std::vector<double> squares = column_products(residual, residual);
  for (int iteration = 0; sums.cols() > 0 && iteration < iterations; ++iteration) {
    // (X^T diag(counts) X + penalty) times the direction.
    const Tensor fitted = times(direction);
    for_cells([](std::size_t, float& x, float count) { x *= count; }, fitted, counts);
    const Tensor image = transposed_times(fitted);
    for_cells([=](std::size_t, float& x, float d) { x += penalty * d; }, image, direction);

    const std::vector<float> steps = ratios_of(squares, column_products(direction, image));
    const auto move = [&](std::size_t col, float& w, float& r, float d, float image_of_d) {
      w += steps[col] * d;
      r -= steps[col] * image_of_d;
    };
    for_cells(move, weights, residual, direction, image);
    const std::vector<double> before = std::exchange(squares, column_products(residual, residual));
    const std::vector<float> kept = ratios_of(squares, before);
    for_cells([&](std::size_t col, float& d, float r) { d = r + kept[col] * d; }, direction,
              residual);
  }
  return weights;
}

}  // namespace descent

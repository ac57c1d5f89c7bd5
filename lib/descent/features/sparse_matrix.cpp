#include "descent/features/sparse_matrix.hpp"

#include <array>
#include <utility>

#include "descent/core/denormals.hpp"
#include "descent/core/initializer.hpp"
#include "descent/kernels/vectorised.hpp"
#include "descent/linalg/solvers.hpp"

namespace descent {
namespace {

using Entries = std::span<const SparseMatrix::Entry>;

/// Some columns of a dense matrix's row, which fill one vector register.
template <std::size_t Width>
struct alignas(Width * sizeof(float)) Strip {
  std::array<float, Width> numbers{};

  void add_multiple(float factor, const Strip& other) {
    kernels::for_short_range(Width,
                             [&](std::size_t i) { numbers[i] += factor * other.numbers[i]; });
  }
};

template <std::size_t Width>
std::vector<Strip<Width>> strips_of(ConstMatrix matrix, std::size_t first, std::size_t cols) {
  std::vector<Strip<Width>> strips(matrix.rows);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    std::copy_n(&matrix(row, first), cols, strips[row].numbers.begin());
  }
  return strips;
}

template <class Strip>
Strip gather(Entries entries, const Strip* from) {
  Strip sum;
  for (const auto [col, value] : entries) {
    sum.add_multiple(value, from[col]);
  }
  return sum;
}

template <class Strip>
void scatter(Entries entries, const Strip& given, Strip* to) {
  // A copy stays in a register, as no store to `to` can change it.
  const Strip source = given;
  for (const auto [col, value] : entries) {
    to[col].add_multiple(value, source);
  }
}

/// Computes a product of `rows` rows, a strip of columns at a time. `work(from, other, to)` gets
/// that strip of `dense`, of `other` and of the result.
template <std::size_t Width = 16, class Work>
Tensor by_strips(std::size_t rows, ConstMatrix dense, ConstMatrix other, const Work& work) {
  if constexpr (Width > 8) {
    if (dense.cols <= 8) {
      return by_strips<8>(rows, dense, other, work);
    }
  }
  Tensor result = Tensor::zeros({rows, dense.cols});
  for (std::size_t first = 0; first < dense.cols; first += Width) {
    const std::size_t cols = std::min(Width, dense.cols - first);
    const auto from = strips_of<Width>(dense, first, cols);
    const auto others = strips_of<Width>(other, first, cols);
    std::vector<Strip<Width>> to(rows);
    kernels::vectorised([&] { work(from.data(), others.data(), to.data()); });
    for (std::size_t row = 0; row < rows; ++row) {
      std::copy_n(to[row].numbers.begin(), cols, &result.matrix()(row, first));
    }
  }
  return result;
}

}  // namespace

void SparseMatrix::add_row(std::span<const Entry> entries) {
  entries_.insert(entries_.end(), entries.begin(), entries.end());
  starts_.push_back(entries_.size());
}

Tensor SparseMatrix::times(const Tensor& dense) const {
  return by_strips(rows(), dense.matrix(), {}, [this](const auto* from, const auto*, auto* to) {
    for (std::size_t index = 0; index < rows(); ++index) {
      to[index] = gather(row(index), from);
    }
  });
}

Tensor SparseMatrix::transposed_times(const Tensor& dense) const {
  return by_strips(cols_, dense.matrix(), {}, [this](const auto* from, const auto*, auto* to) {
    for (std::size_t index = 0; index < rows(); ++index) {
      scatter(row(index), from[index], to);
    }
  });
}

Tensor SparseMatrix::gram_times(ConstMatrix dense, ConstMatrix factors) const {
  return by_strips(cols_, dense, factors, [&](const auto* from, const auto* scales, auto* to) {
    for (std::size_t index = 0; index < rows(); ++index) {
      auto sum = gather(row(index), from);
      if (factors.rows > 0) {
        std::ranges::transform(sum.numbers, scales[index].numbers, sum.numbers.begin(),
                               std::multiplies());
      }
      scatter(row(index), sum, to);
    }
  });
}

Tensor SparseMatrix::principal_directions(std::size_t count) const {
  constexpr int iterations = 6;
  Tensor directions = Tensor::zeros({cols_, count});
  Initializer(init::Normal{.stddev = 1}).fill(directions, Random(0, "principal directions"));
  for (int iteration = 0; count > 0 && iteration < iterations; ++iteration) {
    directions = gram_times(directions.matrix());
    orthonormalize_columns(directions.matrix());
  }
  return directions;
}

Tensor SparseMatrix::ridge_weights(const Tensor& counts, const Tensor& sums, float penalty) const {
  constexpr int max_steps = 20;
  const FlushDenormals flush;
  Tensor weights = Tensor::zeros({cols_, sums.cols()});

  // All problems are solved as one system, so that each pass over the matrix serves them all. For
  // each, its matrix is X^T diag(counts) X + penalty.
  const auto multiply = [&](std::span<const float> vector, std::span<float> image) {
    const Tensor back =
        gram_times({vector.data(), cols_, sums.cols(), sums.cols()}, counts.matrix());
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

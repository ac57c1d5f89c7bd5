#include "descent/model/explain/quadrature.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace descent {
namespace {

/// The weights w are to minimize w^T G w - 2 b^T w.
struct Quadratic {
  /// G, row by row.
  std::vector<double> gram;
  std::vector<double> targets;
};

/// The kernel has four terms. A linear one asks for a mean of zero. A Gaussian one asks for the
/// spread of all rows. A large constant asks for a sum of 1, and a ridge for even weights.
Quadratic quadratic_of(MatrixView<const double> deviations) {
  constexpr double gaussian_share = 0.5;
  constexpr double constant = 1e4;
  constexpr double ridge = 0.05;
  const std::size_t size = deviations.rows;
  const auto dot = [&](std::size_t i, std::size_t j) {
    return std::inner_product(deviations.row(i).begin(), deviations.row(i).end(),
                              deviations.row(j).begin(), 0.0);
  };
  std::vector<double> squares(size);
  for (std::size_t i = 0; i < size; ++i) {
    squares[i] = dot(i, i);
  }
  const double variance =
      std::max(std::reduce(squares.begin(), squares.end()) / static_cast<double>(size), 1e-300);
  Quadratic quadratic{std::vector<double>(size * size), std::vector(size, constant)};
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      const double product = dot(i, j);
      const double gaussian =
          gaussian_share * std::exp((2 * product - squares[i] - squares[j]) / (2 * variance));
      quadratic.gram[i * size + j] =
          product / variance + gaussian + constant + (i == j ? ridge : 0);
      quadratic.targets[i] += gaussian / static_cast<double>(size);
    }
  }
  return quadratic;
}

}  // namespace

// A Cholesky factorization of G, which takes as its next pivot the row that gains the most.
std::vector<WeightedRow> choose_rows(MatrixView<const double> deviations, std::size_t count) {
  const std::size_t size = deviations.rows;
  auto [gram, residuals] = quadratic_of(deviations);
  std::vector<double> diagonal(size);
  for (std::size_t i = 0; i < size; ++i) {
    diagonal[i] = gram[i * size + i];
  }
  const auto gain_of = [&, &left = residuals](std::size_t i) {
    return left[i] > 0 ? left[i] * left[i] / diagonal[i] : 0;
  };
  std::vector<std::size_t> open(size);
  std::iota(open.begin(), open.end(), 0);
  std::vector<WeightedRow> chosen;
  std::vector<std::vector<double>> factor;
  while (chosen.size() < std::min(count, size)) {
    const std::size_t pivot = std::ranges::max(open, {}, gain_of);
    if (!chosen.empty() && gain_of(pivot) == 0) {
      break;
    }
    std::erase(open, pivot);
    const double root = std::sqrt(diagonal[pivot]);
    chosen.push_back({pivot, residuals[pivot] / root});
    std::vector<double> column(size);
    for (std::size_t i = 0; i < size; ++i) {
      column[i] = gram[pivot * size + i];
      for (const std::vector<double>& earlier : factor) {
        column[i] -= earlier[pivot] * earlier[i];
      }
      column[i] /= root;
      diagonal[i] -= column[i] * column[i];
      residuals[i] -= column[i] * chosen.back().weight;
    }
    factor.push_back(std::move(column));
  }
  double sum = 0;
  for (std::size_t k = chosen.size(); k-- > 0;) {
    for (std::size_t later = k + 1; later < chosen.size(); ++later) {
      chosen[k].weight -= factor[k][chosen[later].row] * chosen[later].weight;
    }
    sum += chosen[k].weight /= factor[k][chosen[k].row];
  }
  for (WeightedRow& row : chosen) {
    row.weight /= sum;
  }
  return chosen;
}

}  // namespace descent

#include "descent/linalg/solvers.hpp"

#include <cmath>
#include <vector>

#include "descent/core/random.hpp"
#include "descent/core/tensor.hpp"
#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("conjugate gradients solve a positive definite system") {
  // The matrix is [[4, 1], [1, 3]].
  const auto multiply = [](std::span<const float> x, std::span<float> image) {
    image[0] = 4 * x[0] + x[1];
    image[1] = x[0] + 3 * x[1];
  };
  std::vector<float> solution(2);
  solve_positive_definite(multiply, std::vector<float>{1, 2}, 10, solution);
  CHECK(solution[0] == doctest::Approx(1.0 / 11));
  CHECK(solution[1] == doctest::Approx(7.0 / 11));
}

TEST_CASE("a ridge regression's gradient vanishes at its weights") {
  constexpr std::size_t rows = 40;
  constexpr double penalty = 0.3;
  Random random(0, "ridge");
  std::vector<double> features(5 * rows);
  std::vector<double> residuals(rows);
  std::ranges::generate(features, [&] { return random.normal(); });
  std::ranges::generate(residuals, [&] { return random.normal(); });
  const std::vector<double> weights = ridge_regression(features, residuals, penalty);
  for (std::size_t i = 0; i < features.size(); ++i) {
    residuals[i % rows] -= features[i] * weights.at(i / rows);
  }
  for (std::size_t col = 0; col < weights.size(); ++col) {
    double gradient = penalty * weights[col];
    for (std::size_t row = 0; row < rows; ++row) {
      gradient -= features[col * rows + row] * residuals[row];
    }
    CHECK(std::abs(gradient) < 1e-4);
  }
}

TEST_CASE("orthonormal columns are those of Gram-Schmidt, and zeros beyond the rank") {
  const Tensor columns = Tensor::of({3, 3}, {-3, 0, -3, 4, 0, 4, 0, -2, -2});
  orthonormalize_columns(columns.matrix());
  const std::vector<float> expected{-0.6F, 0, 0, 0.8F, 0, 0, 0, -1, 0};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(std::abs(columns[i] - expected[i]) < 1e-6);
  }
}

}  // namespace descent::test

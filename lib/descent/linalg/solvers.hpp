#pragma once

#include <functional>
#include <span>
#include <vector>

#include "descent/core/matrix.hpp"

// Eigen's solvers, behind plain types.
namespace descent {

/// Writes A x into its second argument.
using LinearMap = std::function<void(std::span<const float>, std::span<float>)>;

/// Solves A x = b for a symmetric, positive definite A, by at most so many steps of conjugate
/// gradients.
void solve_positive_definite(const LinearMap& map, std::span<const float> right_side, int max_steps,
                             std::span<float> solution);

/// The w that minimizes |X w - y|^2 + penalty |w|^2. `features` has the columns of X, one after the
/// other.
std::vector<double> ridge_regression(std::span<const double> features,
                                     std::span<const double> targets, double penalty);

/// The variance of each of those weights, if the targets have independent noise of variance 1. It
/// is large for a feature that the others nearly span. There must be at most a few thousand
/// features.
std::vector<double> ridge_variances(std::span<const double> features, std::size_t rows,
                                    double penalty);

/// Replaces a matrix by the Q of its QR decomposition, in which R has a positive diagonal. A column
/// that the earlier ones span becomes zeros.
void orthonormalize_columns(Matrix matrix);

}  // namespace descent

#include "descent/linalg/solvers.hpp"

// A program may compile Eigen for another instruction set. In a namespace of their own, our copies
// of its templates cannot be mixed up with those by the linker.
#define Eigen descent_eigen  // NOLINT(readability-identifier-naming)
// The sizes of its blocks, and so the order of its sums, must not follow the machine's caches.
#define EIGEN_NO_CPUID
#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/QR>

namespace descent {
namespace {

template <class Scalar>
using ColumnVector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

/// A square matrix that is known only by its products with vectors, which is all that Eigen's
/// conjugate gradients ask of one.
template <class Scalar, class Multiply>
struct ImplicitMatrix {
  Eigen::Index size;
  Multiply multiply;

  Eigen::Index cols() const { return size; }
  template <class Vector>
  ColumnVector<Scalar> operator*(const Vector& vector) const {
    return multiply(ColumnVector<Scalar>(vector));
  }
};

template <class Scalar, class Multiply>
ColumnVector<Scalar> conjugate_gradients(const Multiply& multiply,
                                         const ColumnVector<Scalar>& right_side, Eigen::Index steps,
                                         Scalar tolerance) {
  ColumnVector<Scalar> solution = ColumnVector<Scalar>::Zero(right_side.size());
  Eigen::internal::conjugate_gradient(ImplicitMatrix<Scalar, Multiply>{right_side.size(), multiply},
                                      right_side, solution, Eigen::IdentityPreconditioner(), steps,
                                      tolerance);
  return solution;
}

}  // namespace

void solve_positive_definite(const LinearMap& map, std::span<const float> right_side, int max_steps,
                             std::span<float> solution) {
  const auto multiply = [&](const Eigen::VectorXf& vector) {
    Eigen::VectorXf image(vector.size());
    map({vector.data(), right_side.size()}, {image.data(), right_side.size()});
    return image;
  };
  Eigen::VectorXf::Map(solution.data(), std::ssize(solution)) = conjugate_gradients<float>(
      multiply, Eigen::VectorXf::Map(right_side.data(), std::ssize(right_side)), max_steps, 1e-6F);
}

std::vector<double> ridge_regression(std::span<const double> features,
                                     std::span<const double> targets, double penalty) {
  constexpr int max_steps = 60;
  const auto x = Eigen::MatrixXd::Map(features.data(), std::ssize(targets),
                                      std::ssize(features) / std::ssize(targets));
  const auto multiply = [&](const Eigen::VectorXd& w) -> Eigen::VectorXd {
    return x.transpose() * (x * w) + penalty * w;
  };
  const Eigen::VectorXd weights = conjugate_gradients<double>(
      multiply, x.transpose() * Eigen::VectorXd::Map(targets.data(), std::ssize(targets)),
      max_steps, 1e-6);
  return {weights.begin(), weights.end()};
}

std::vector<double> ridge_variances(std::span<const double> features, std::size_t rows,
                                    double penalty) {
  const auto count = static_cast<Eigen::Index>(features.size() / rows);
  const auto x = Eigen::MatrixXd::Map(features.data(), static_cast<Eigen::Index>(rows), count);
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(count, count);
  // With A = X^T X and B = (A + penalty)^-1, the covariance is B A B = B - penalty B B.
  const Eigen::MatrixXd inverse = (x.transpose() * x + penalty * identity).llt().solve(identity);
  const Eigen::VectorXd variances = inverse.diagonal() - penalty * inverse.rowwise().squaredNorm();
  return {variances.begin(), variances.end()};
}

void orthonormalize_columns(Matrix matrix) {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  auto columns = RowMajor::Map(matrix.data, static_cast<Eigen::Index>(matrix.rows),
                               static_cast<Eigen::Index>(matrix.cols),
                               Eigen::OuterStride<>(static_cast<Eigen::Index>(matrix.stride)));
  const Eigen::HouseholderQR<Eigen::MatrixXd> qr(columns.cast<double>());
  const Eigen::MatrixXd q =
      qr.householderQ() * Eigen::MatrixXd::Identity(columns.rows(), columns.cols());
  for (Eigen::Index col = 0; col < columns.cols(); ++col) {
    const double diagonal = col < columns.rows() ? qr.matrixQR()(col, col) : 0;
    const bool is_spanned = std::abs(diagonal) <= 1e-6 * columns.col(col).cast<double>().norm();
    columns.col(col) = (q.col(col) * (is_spanned ? 0 : std::copysign(1, diagonal))).cast<float>();
  }
}

}  // namespace descent

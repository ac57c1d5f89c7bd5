#include "descent/descent.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Argument>
concept Wrappable = requires { wrap(std::declval<Argument>()); };
static_assert(Wrappable<Eigen::MatrixXf&> && Wrappable<Eigen::ArrayXf&> && Wrappable<TensorMap&>);
static_assert(!Wrappable<Eigen::MatrixXf> && !Wrappable<const Eigen::MatrixXf&>);
static_assert(!Wrappable<const Eigen::MatrixXf> && !Wrappable<Eigen::MatrixXd&>);

void train_with_row_limits(const Tensor& weights) {
  const Variable w{"w", weights};
  Optimizer optimizer(Recipe{.optimizer = Adam{.learning_rate = 0.1},
                             .regularizer = regularizer::GroupLasso{.coefficient = 0.1},
                             .constraint = {constraint::MaxNorm{.threshold = 2}}},
                      {w});
  for (int step = 0; step < 3; ++step) {
    optimizer.minimize(autodiff::loss([&](autodiff::Tape& tape) {
      return -sum(logsumexp(tape.watch(w))) - 3 * tape.watch(w)(1, 2);
    }));
  }
}

}  // namespace

TEST_CASE("a wrap and a view share the caller's floats in either layout") {
  Eigen::MatrixXf by_columns{{1, 2, 3}, {4, 5, 6}};
  RowMajor by_rows{{1, 2, 3}, {4, 5, 6}};
  for (const Tensor& tensor : {wrap(by_columns), wrap(by_rows), copy_of(by_columns)}) {
    CHECK(tensor.shape() == Shape{2, 3});
    CHECK(tensor(0, 2) == 3);
    CHECK(view(tensor)(1, 0) == 4);
    view(tensor)(0, 1) += 10;
  }
  CHECK(by_columns(0, 1) == 12);
  CHECK(by_rows(0, 1) == 12);
}

TEST_CASE("a column vector has one axis, and a block is wrapped only if it has no gaps") {
  Eigen::MatrixXf matrix{{1, 2, 3}, {4, 5, 6}};
  auto column = matrix.col(1);
  auto row = matrix.row(1);
  auto corner = matrix.block(0, 0, 1, 2);
  CHECK(wrap(column).shape() == Shape{2});
  CHECK(wrap(column)[1] == 5);
  check_mentions(error_of([&] { wrap(row); }), {"gaps", "copy_of"});
  check_mentions(error_of([&] { wrap(corner); }), {"gaps", "copy_of"});
  CHECK(copy_of(row).shape() == Shape{1, 3});
  CHECK(copy_of(row)[2] == 6);
}

TEST_CASE("the layout does not change what a row is") {
  Eigen::MatrixXf by_columns{{0.1F, 0.2F, 0.3F}, {4, 5, 6}};
  RowMajor by_rows{{0.1F, 0.2F, 0.3F}, {4, 5, 6}};
  train_with_row_limits(wrap(by_columns));
  train_with_row_limits(wrap(by_rows));
  CHECK((by_columns == by_rows));
  CHECK(std::hypot(by_rows(0, 0), by_rows(0, 1), by_rows(0, 2)) < 1);
  CHECK(std::hypot(by_rows(1, 0), by_rows(1, 1), by_rows(1, 2)) == doctest::Approx(2));
}

}  // namespace descent::test

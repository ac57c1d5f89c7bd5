#pragma once

#include <Eigen/Core>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "descent/core/error.hpp"
#include "descent/core/tensor.hpp"

namespace descent::autodiff {

using Index = Eigen::Index;
/// Every value on a tape is a matrix of doubles; a scalar is 1 by 1.
using Values = Eigen::MatrixXd;

/// Takes the loss's gradient with respect to an operation's result, and adds to the loss's gradient
/// with respect to one operand.
using Pullback = std::function<void(const Values& upstream, Values& gradient)>;

namespace detail {

struct Edge {
  std::size_t operand;
  Pullback pullback;
};

struct Step {
  Index rows;
  Index cols;
  std::vector<Edge> edges;
};

/// In the order of computing, so each step's operands stand before it.
using Steps = std::vector<Step>;

}  // namespace detail

/// A computed matrix. If it depends on a watched variable, the tape records how. Otherwise it is a
/// constant. Numbers and Eigen matrices convert to constants wherever an expression is expected.
class Expression {
 public:
  struct Operand;

  Expression(double number) : Expression(Values(Values::Constant(1, 1, number))) {}
  Expression(Values values) : values_(std::make_shared<const Values>(std::move(values))) {}
  template <class Dense>
  Expression(const Eigen::DenseBase<Dense>& dense)
      : Expression(Values(dense.derived().matrix().template cast<double>())) {}

  /// Creates the result of an operation. Every built-in function uses this, and so can yours.
  static Expression derived(Values values, std::vector<Operand> operands);

  const Values& values() const { return *values_; }
  Index rows() const { return values_->rows(); }
  Index cols() const { return values_->cols(); }
  /// "[3, 1]".
  std::string describe_shape() const {
    return format_shape({static_cast<std::size_t>(rows()), static_cast<std::size_t>(cols())});
  }

  /// The number in a 1 by 1 expression.
  double scalar() const {
    if (values_->size() != 1) {
      throw InputError("expected a single number, got the shape " + describe_shape() +
                       "; reduce it with sum or mean");
    }
    return values_->coeff(0);
  }

  Expression block(Index top, Index left, Index height, Index width) const;
  Expression row(Index index) const { return block(index, 0, 1, cols()); }
  Expression col(Index index) const { return block(0, index, rows(), 1); }
  Expression operator()(Index row, Index col) const { return block(row, col, 1, 1); }
  /// An element of a single row or column.
  Expression operator()(Index index) const {
    if (rows() != 1 && cols() != 1) {
      throw InputError("one index needs a single row or column, got the shape " + describe_shape());
    }
    return rows() == 1 ? col(index) : row(index);
  }

 private:
  friend class Tape;

  void record(const std::shared_ptr<detail::Steps>& steps, std::vector<detail::Edge> edges) {
    steps->push_back({rows(), cols(), std::move(edges)});
    steps_ = steps;
    position_ = steps->size() - 1;
  }

  /// Returns the steps of the tape that this expression is on. They must be `expected`, unless that
  /// is null.
  std::shared_ptr<detail::Steps> steps(const std::shared_ptr<detail::Steps>& expected) const {
    auto own = steps_.lock();
    if (!own || (expected && own != expected)) {
      throw InputError(
          "an expression from another tape was used; compute it again, or take its values()");
    }
    return own;
  }

  bool is_constant() const { return position_ == nowhere; }

  static constexpr std::size_t nowhere = SIZE_MAX;

  std::shared_ptr<const Values> values_;
  /// Weak, because the steps' pullbacks hold expressions.
  std::weak_ptr<detail::Steps> steps_;
  std::size_t position_ = nowhere;
};

struct Expression::Operand {
  Expression expression;
  Pullback pullback;
};

inline Expression Expression::derived(Values values, std::vector<Operand> operands) {
  std::shared_ptr<detail::Steps> shared;
  std::vector<detail::Edge> edges;
  for (Operand& operand : operands) {
    if (!operand.expression.is_constant()) {
      shared = operand.expression.steps(shared);
      edges.push_back({operand.expression.position_, std::move(operand.pullback)});
    }
  }
  Expression result(std::move(values));
  if (shared) {
    result.record(shared, std::move(edges));
  }
  return result;
}

inline Expression Expression::block(Index top, Index left, Index height, Index width) const {
  using std::to_string;
  if (top < 0 || left < 0 || height < 0 || width < 0 || height > rows() - top ||
      width > cols() - left) {
    throw InputError("a block [" + to_string(height) + ", " + to_string(width) + "] at row " +
                     to_string(top) + ", column " + to_string(left) +
                     " does not lie within the shape " + describe_shape());
  }
  const auto pullback = [=](const Values& upstream, Values& gradient) {
    gradient.block(top, left, height, width) += upstream;
  };
  return derived(values_->block(top, left, height, width), {{*this, pullback}});
}

}  // namespace descent::autodiff

#pragma once

#include "descent/autodiff/expression.hpp"

namespace descent::autodiff {

inline Expression transpose(const Expression& x) {
  const auto pullback = [](const Values& upstream, Values& gradient) {
    gradient += upstream.transpose();
  };
  return Expression::derived(x.values().transpose(), {{x, pullback}});
}

/// The matrix product. Eigen's product is slow to compile, so this is a template, and only its
/// callers pay for it. Transposes are copied, so that one form of product serves for the result and
/// both gradients.
template <class Dense = Values>
Expression matmul(const Expression& a, const Expression& b) {
  if (a.cols() != b.rows()) {
    throw InputError("matmul: expected the shapes [n, k] and [k, m], got " + a.describe_shape() +
                     " and " + b.describe_shape());
  }
  static constexpr auto add_product = [](const Dense& left, const Dense& right, Dense& total) {
    total.noalias() += left * right;
  };
  const auto to_a = [b](const Values& upstream, Values& gradient) {
    add_product(upstream, b.values().transpose(), gradient);
  };
  const auto to_b = [a](const Values& upstream, Values& gradient) {
    add_product(a.values().transpose(), upstream, gradient);
  };
  Values product = Values::Constant(a.rows(), b.cols(), 0);
  add_product(a.values(), b.values(), product);
  return Expression::derived(std::move(product), {{a, to_a}, {b, to_b}});
}

}  // namespace descent::autodiff

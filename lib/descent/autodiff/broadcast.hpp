#pragma once

#include <string_view>

#include "descent/autodiff/expression.hpp"

// The loops behind all elementwise functions. They take function pointers, not template arguments,
// so that a user compiles them once.
namespace descent::autodiff::detail {

using Unary = double (*)(double x);
using Binary = double (*)(double a, double b);

/// An axis of extent 1 repeats.
template <class Dense>
decltype(auto) repeated(Dense& dense, Index row, Index col) {
  return dense(dense.rows() == 1 ? 0 : row, dense.cols() == 1 ? 0 : col);
}

/// The chain rule. An upstream gradient of 0 gives 0, so an infinite derivative at an unused
/// element does no harm.
inline double chain(double upstream, double slope) { return upstream == 0 ? 0 : upstream * slope; }

inline Expression map_elements(const Expression& x, Unary function, Unary slope) {
  Values result(x.rows(), x.cols());
  for (Index i = 0; i < result.size(); ++i) {
    result(i) = function(x.values()(i));
  }
  const auto pullback = [x, slope](const Values& upstream, Values& gradient) {
    for (Index i = 0; i < upstream.size(); ++i) {
      gradient(i) += chain(upstream(i), slope(x.values()(i)));
    }
  };
  return Expression::derived(std::move(result), {{x, pullback}});
}

inline Pullback broadcast_pullback(const Expression& a, const Expression& b, Binary slope) {
  return [a, b, slope](const Values& upstream, Values& gradient) {
    for (Index col = 0; col < upstream.cols(); ++col) {
      for (Index row = 0; row < upstream.rows(); ++row) {
        const double local = slope(repeated(a.values(), row, col), repeated(b.values(), row, col));
        repeated(gradient, row, col) += chain(upstream(row, col), local);
      }
    }
  };
}

inline Expression broadcast(std::string_view name, const Expression& a, const Expression& b,
                            Binary function, Binary slope_by_a, Binary slope_by_b) {
  const auto joint_extent = [&](Index of_a, Index of_b) {
    if (of_a != of_b && of_a != 1 && of_b != 1) {
      throw InputError(std::string(name) +
                       ": expected each axis to be equal or 1, got the shapes " +
                       a.describe_shape() + " and " + b.describe_shape());
    }
    return of_a == 1 ? of_b : of_a;
  };
  Values result(joint_extent(a.rows(), b.rows()), joint_extent(a.cols(), b.cols()));
  for (Index col = 0; col < result.cols(); ++col) {
    for (Index row = 0; row < result.rows(); ++row) {
      result(row, col) = function(repeated(a.values(), row, col), repeated(b.values(), row, col));
    }
  }
  return Expression::derived(std::move(result), {{a, broadcast_pullback(a, b, slope_by_a)},
                                                 {b, broadcast_pullback(a, b, slope_by_b)}});
}

}  // namespace descent::autodiff::detail

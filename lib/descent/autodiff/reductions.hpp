#pragma once

#include <limits>

#include "descent/autodiff/elementwise.hpp"

namespace descent::autodiff {
namespace detail {

/// Sums over each axis whose new extent is 1: the reverse of broadcasting.
inline Expression sum_to(const Expression& x, Index rows, Index cols) {
  Values sums = Values::Constant(rows, cols, 0);
  for (Index col = 0; col < x.cols(); ++col) {
    for (Index row = 0; row < x.rows(); ++row) {
      repeated(sums, row, col) += x.values()(row, col);
    }
  }
  const auto pullback = [](const Values& upstream, Values& gradient) {
    for (Index col = 0; col < gradient.cols(); ++col) {
      for (Index row = 0; row < gradient.rows(); ++row) {
        gradient(row, col) += repeated(upstream, row, col);
      }
    }
  };
  return Expression::derived(std::move(sums), {{x, pullback}});
}

inline double count_for_mean(const Expression& x, Index count) {
  if (count == 0) {
    throw InputError("a mean needs at least one element, got the shape " + x.describe_shape());
  }
  return static_cast<double>(count);
}

/// Each row's largest finite element. It is a constant, as a shift changes no softmax.
inline Expression row_peaks(const Expression& x) {
  Values peaks = Values::Constant(x.rows(), 1, std::numeric_limits<double>::lowest());
  for (Index col = 0; col < x.cols(); ++col) {
    for (Index row = 0; row < x.rows(); ++row) {
      if (const double element = x.values()(row, col); std::isfinite(element)) {
        peaks(row) = std::max(peaks(row), element);
      }
    }
  }
  return peaks;
}

}  // namespace detail

inline Expression sum(const Expression& x) { return detail::sum_to(x, 1, 1); }
/// A column with the sum of each row.
inline Expression row_sums(const Expression& x) { return detail::sum_to(x, x.rows(), 1); }
/// A row with the sum of each column.
inline Expression col_sums(const Expression& x) { return detail::sum_to(x, 1, x.cols()); }

inline Expression mean(const Expression& x) {
  return sum(x) / detail::count_for_mean(x, x.values().size());
}
inline Expression row_means(const Expression& x) {
  return row_sums(x) / detail::count_for_mean(x, x.cols());
}
inline Expression col_means(const Expression& x) {
  return col_sums(x) / detail::count_for_mean(x, x.rows());
}

/// A column with log(sum(exp(row))) of each row, without overflow.
inline Expression logsumexp(const Expression& x) {
  const Expression peaks = detail::row_peaks(x);
  return log(row_sums(exp(x - peaks))) + peaks;
}

/// The log-softmax of each row.
inline Expression log_softmax(const Expression& x) {
  const Expression shifted = x - detail::row_peaks(x);
  return shifted - log(row_sums(exp(shifted)));
}

}  // namespace descent::autodiff

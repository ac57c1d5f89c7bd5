#pragma once

#include <algorithm>
#include <cmath>

#include "descent/autodiff/broadcast.hpp"

// Each function is defined by its value, followed by its derivative with respect to each operand.
// Two operands broadcast as in NumPy: an axis of extent 1 repeats to match the other's.
namespace descent::autodiff {
namespace detail {

inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }

/// 1 if a > b, and 0 if a < b. A tie shares the gradient evenly.
inline double share_of_larger(double a, double b) {
  if (a == b) {
    return 0.5;
  }
  return a > b ? 1 : 0;
}

}  // namespace detail

inline Expression operator+(const Expression& left, const Expression& right) {
  return detail::broadcast(
      "+", left, right, [](double a, double b) { return a + b; },
      [](double, double) { return 1.0; }, [](double, double) { return 1.0; });
}

inline Expression operator-(const Expression& left, const Expression& right) {
  return detail::broadcast(
      "-", left, right, [](double a, double b) { return a - b; },
      [](double, double) { return 1.0; }, [](double, double) { return -1.0; });
}

inline Expression operator*(const Expression& left, const Expression& right) {
  return detail::broadcast(
      "*", left, right, [](double a, double b) { return a * b; },
      [](double, double b) { return b; }, [](double a, double) { return a; });
}

/// With an Eigen matrix, `*` would look like the matrix product, so it is not allowed. Use `matmul`
/// or `.array()`.
template <class Dense>
void operator*(const Eigen::MatrixBase<Dense>&, const Expression&) = delete;
template <class Dense>
void operator*(const Expression&, const Eigen::MatrixBase<Dense>&) = delete;

inline Expression operator/(const Expression& left, const Expression& right) {
  return detail::broadcast(
      "/", left, right, [](double a, double b) { return a / b; },
      [](double, double b) { return 1 / b; }, [](double a, double b) { return -a / b / b; });
}

inline Expression operator-(const Expression& x) { return x * -1.0; }

inline Expression& operator+=(Expression& x, const Expression& other) { return x = x + other; }
inline Expression& operator-=(Expression& x, const Expression& other) { return x = x - other; }

inline Expression pow(const Expression& base, const Expression& exponent) {
  return detail::broadcast(
      "pow", base, exponent, [](double a, double b) { return std::pow(a, b); },
      [](double a, double b) { return b == 0 ? 0 : b * std::pow(a, b - 1); },
      [](double a, double b) { return a == 0 ? 0 : std::pow(a, b) * std::log(a); });
}

/// The result is NaN if either operand is NaN.
inline Expression maximum(const Expression& left, const Expression& right) {
  return detail::broadcast(
      "maximum", left, right, [](double a, double b) { return a > b || std::isnan(a) ? a : b; },
      detail::share_of_larger, [](double a, double b) { return detail::share_of_larger(b, a); });
}

inline Expression minimum(const Expression& left, const Expression& right) {
  return detail::broadcast(
      "minimum", left, right, [](double a, double b) { return a < b || std::isnan(a) ? a : b; },
      [](double a, double b) { return detail::share_of_larger(b, a); }, detail::share_of_larger);
}

inline Expression exp(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::exp(x); }, [](double x) { return std::exp(x); });
}

inline Expression log(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::log(x); }, [](double x) { return 1 / x; });
}

inline Expression log1p(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::log1p(x); }, [](double x) { return 1 / (1 + x); });
}

inline Expression sqrt(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::sqrt(x); }, [](double x) { return 0.5 / std::sqrt(x); });
}

inline Expression square(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return x * x; }, [](double x) { return 2 * x; });
}

/// The slope at 0 is 0.
inline Expression abs(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::abs(x); },
      [](double x) { return x == 0 ? 0 : std::copysign(1.0, x); });
}

inline Expression sin(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::sin(x); }, [](double x) { return std::cos(x); });
}

inline Expression cos(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::cos(x); }, [](double x) { return -std::sin(x); });
}

inline Expression tanh(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::tanh(x); },
      [](double x) { return 1 / std::pow(std::cosh(x), 2); });
}

inline Expression sigmoid(const Expression& input) {
  return detail::map_elements(input, detail::logistic,
                              [](double x) { return detail::logistic(x) * detail::logistic(-x); });
}

/// log(1 + exp(x)), without overflow.
inline Expression softplus(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); },
      detail::logistic);
}

/// The slope at 0 is 0.
inline Expression relu(const Expression& input) {
  return detail::map_elements(
      input, [](double x) { return x < 0 ? 0 : x; }, [](double x) { return x > 0 ? 1.0 : 0.0; });
}

}  // namespace descent::autodiff

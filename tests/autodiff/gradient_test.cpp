#include "descent/autodiff/linear.hpp"
#include "descent/autodiff/reductions.hpp"
#include "descent/autodiff/tape.hpp"
#include "support/checks.hpp"

namespace descent::autodiff {
namespace {

using UnaryOperation = Expression (*)(const Expression&);
using BinaryOperation = Expression (*)(const Expression&, const Expression&);

/// Distinct numbers between `low` and `low` + 2, away from ties and kinks.
Variable scattered(const std::string& name, const Shape& shape, double low) {
  const Tensor tensor = Tensor::zeros(shape);
  for (std::size_t i = 0; i < tensor.size(); ++i) {
    const double turn = 0.618 * static_cast<double>(i + 1) + 0.137 * name.front();
    tensor[i] = static_cast<float>(low + 2 * (turn - std::floor(turn)));
  }
  return {name, tensor};
}

double central_difference(Objective& objective, float& element) {
  const float middle = element;
  const float above = middle + 1e-4F;
  const float below = middle - 1e-4F;
  Gradients none;
  element = above;
  const double high = objective.evaluate(none);
  element = below;
  const double low = objective.evaluate(none);
  element = middle;
  return (high - low) / (double{above} - below);
}

/// Each element of the result gets a weight of its own, so that a misplaced gradient shows.
void check_gradients(const Variables& variables, const Loss::Function& function) {
  Loss weighted([&](Tape& tape) {
    const Expression result = function(tape);
    const Shape shape{static_cast<std::size_t>(result.rows()),
                      static_cast<std::size_t>(result.cols())};
    return sum(result * tape.watch(scattered("weights", shape, 0.5)));
  });
  for (const Variable& variable : variables) {
    Gradients gradients{{variable.name, Tensor::zeros(variable.value.shape())}};
    weighted.evaluate(gradients);
    REQUIRE(gradients.size() == 1);
    for (std::size_t i = 0; i < variable.value.size(); ++i) {
      const double expected = central_difference(weighted, variable.value[i]);
      CHECK(gradients[0].value[i] == doctest::Approx(expected).epsilon(1e-6));
    }
  }
}

struct UnaryCase {
  std::string name;
  UnaryOperation operation;
  double (*expected)(double);
  double low = -1;
};

struct BinaryCase {
  std::string name;
  BinaryOperation operation;
  double (*expected)(double, double);
};

void check_broadcast(const BinaryCase& binary, const Shape& left, const Shape& right) {
  INFO(binary.name, " ", format_shape(left), " ", format_shape(right));
  const Variable a = scattered("a", left, 0.5);
  const Variable b = scattered("b", right, 0.5);
  const auto function = [&](Tape& tape) { return binary.operation(tape.watch(a), tape.watch(b)); };
  Tape tape;
  const Expression result = function(tape);
  REQUIRE(result.rows() == std::max(left[0], right[0]));
  REQUIRE(result.cols() == std::max(left[1], right[1]));
  for (Index row = 0; row < result.rows(); ++row) {
    for (Index col = 0; col < result.cols(); ++col) {
      CHECK(result.values()(row, col) == binary.expected(a.value(row % left[0], col % left[1]),
                                                         b.value(row % right[0], col % right[1])));
    }
  }
  check_gradients({a, b}, function);
}

}  // namespace

TEST_CASE("functions of one element have the right values and gradients") {
  const std::vector<UnaryCase> cases{
      {"negate", operator-, [](double x) { return -x; }},
      {"exp", exp, std::exp},
      {"log", log, std::log, 0.5},
      {"log1p", log1p, std::log1p, -0.5},
      {"sqrt", sqrt, std::sqrt, 0.5},
      {"square", square, [](double x) { return x * x; }},
      {"abs", abs, std::fabs},
      {"sin", sin, std::sin},
      {"cos", cos, std::cos},
      {"tanh", tanh, std::tanh},
      {"sigmoid", sigmoid, [](double x) { return (1 + std::tanh(x / 2)) / 2; }},
      {"softplus", softplus, [](double x) { return std::log(1 + std::exp(x)); }},
      {"relu", relu, [](double x) { return std::max(x, 0.0); }}};
  for (const UnaryCase& unary : cases) {
    INFO(unary.name);
    for (const double x : {unary.low + 0.25, unary.low + 1.75}) {
      CHECK(unary.operation(x).scalar() == doctest::Approx(unary.expected(x)).epsilon(1e-14));
    }
    const Variable a = scattered("a", {2, 3}, unary.low);
    check_gradients({a}, [&](Tape& tape) { return unary.operation(tape.watch(a)); });
  }
}

TEST_CASE("functions of two elements have the right values and gradients in every broadcast") {
  const std::vector<BinaryCase> cases{{"+", operator+, [](double a, double b) { return a + b; }},
                                      {"-", operator-, [](double a, double b) { return a - b; }},
                                      {"*", operator*, [](double a, double b) { return a * b; }},
                                      {"/", operator/, [](double a, double b) { return a / b; }},
                                      {"pow", pow, std::pow},
                                      {"minimum", minimum, std::fmin},
                                      {"maximum", maximum, std::fmax}};
  const std::vector<Shape> shapes{{2, 3}, {2, 1}, {1, 3}, {1, 1}};
  for (const BinaryCase& binary : cases) {
    for (const Shape& left : shapes) {
      for (const Shape& right : shapes) {
        check_broadcast(binary, left, right);
      }
    }
  }
}

TEST_CASE("reductions and parts of a matrix have the right gradients") {
  const std::vector<UnaryOperation> operations{
      sum,
      row_sums,
      col_sums,
      mean,
      row_means,
      col_means,
      logsumexp,
      log_softmax,
      transpose,
      [](const Expression& x) { return x.row(x.rows() - 1); },
      [](const Expression& x) { return x.col(x.cols() - 1); },
      [](const Expression& x) { return x(0, x.cols() - 1) * x(0, 0); },
      [](const Expression& x) {
        return x.block(x.rows() / 2, x.cols() / 2, 1, (x.cols() + 1) / 2);
      }};
  for (std::size_t i = 0; i < operations.size(); ++i) {
    for (const Shape& shape : {Shape{3, 4}, Shape{1, 4}, Shape{3}, Shape{}}) {
      INFO("operation ", i, " on ", format_shape(shape));
      const Variable a = scattered("a", shape, -1);
      // The later use of `a` has left a gradient by then, which the operation must add to.
      check_gradients({a}, [&](Tape& tape) {
        const Expression result = operations[i](tape.watch(a));
        return result + sum(square(tape.watch(a)));
      });
    }
  }
}

TEST_CASE("products, and values that are used twice, have the right gradients") {
  const Variable a = scattered("a", {2, 3}, -1);
  const Variable b = scattered("b", {3, 4}, -1);
  check_gradients({a, b}, [&](Tape& tape) { return matmul(tape.watch(a), tape.watch(b)); });
  check_gradients({a, b}, [&](Tape& tape) {
    Expression hidden = tanh(matmul(tape.watch(a), tape.watch(b)));
    hidden += hidden * hidden;
    hidden -= sum(tape.watch(a));
    return matmul(hidden, transpose(hidden));
  });
}

}  // namespace descent::autodiff

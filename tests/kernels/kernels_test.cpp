#include <Eigen/Core>

#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numbers>

#include "descent/core/random.hpp"
#include "descent/kernels/activation.hpp"
#include "descent/kernels/elementwise.hpp"
#include "descent/kernels/exponential.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/kernels/product.hpp"
#include "descent/kernels/total.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

using kernels::Activation;

constexpr float untouched = 12345;

/// Random numbers, with a margin after each row that no kernel may write to.
class Padded {
 public:
  Padded(std::size_t rows, std::size_t cols, Random& random)
      : floats_(rows * (cols + 3), untouched), view_{floats_.data(), rows, cols, cols + 3} {
    for (std::size_t row = 0; row < rows; ++row) {
      for (float& number : view_.row(row)) {
        number = static_cast<float>(random.normal());
      }
    }
  }

  Matrix view() const { return view_; }

  Eigen::MatrixXd doubles() const {
    Eigen::MatrixXd copy(view_.rows, view_.cols);
    for (Eigen::Index i = 0; i < copy.size(); ++i) {
      copy(i) = view_(i % view_.rows, i / view_.rows);
    }
    return copy;
  }

  bool margins_intact() const {
    return static_cast<std::size_t>(std::ranges::count(floats_, untouched)) == view_.rows * 3;
  }

 private:
  std::vector<float> floats_;
  Matrix view_;
};

void on_every_instruction_set(const std::function<void()>& check) {
  const auto names = kernels::available_instruction_sets();
  for (const std::string& name : names) {
    CAPTURE(name);
    kernels::use_instruction_set(name);
    REQUIRE(kernels::instruction_set() == name);
    check();
  }
  kernels::use_instruction_set(names.front());
}

/// The bits of `form` say: left transposed, right transposed; then 4 is a bias, 8 accumulates,
/// 16 rectifies and 32 gates.
void check_product(std::size_t rows, std::size_t terms, std::size_t cols, std::size_t form) {
  INFO(rows, "x", terms, "x", cols, " form ", form);
  Random random(static_cast<std::int64_t>(form), "product");
  const bool flip_left = (form & 1U) != 0;
  const bool flip_right = (form & 2U) != 0;
  const Padded left(flip_left ? terms : rows, flip_left ? rows : terms, random);
  const Padded right(flip_right ? cols : terms, flip_right ? terms : cols, random);
  const Padded bias(1, cols, random);
  const Padded result(rows, cols, random);

  const Eigen::MatrixXd a =
      flip_left ? Eigen::MatrixXd(left.doubles().transpose()) : left.doubles();
  const Eigen::MatrixXd b =
      flip_right ? Eigen::MatrixXd(right.doubles().transpose()) : right.doubles();
  Eigen::MatrixXd expected = a.lazyProduct(b);
  kernels::Product product{flip_left ? kernels::transposed(left.view()) : left.view(),
                           flip_right ? kernels::transposed(right.view()) : right.view(),
                           result.view()};
  if ((form & 4U) != 0) {
    product.bias = bias.view().data;
    expected.rowwise() += bias.doubles().row(0);
  } else if ((form & 8U) != 0) {
    product.accumulate = true;
    expected += result.doubles();
  }
  const Padded gate(rows, cols, random);
  if ((form & 16U) != 0) {
    product.rectify = true;
    expected = expected.cwiseMax(0);
  } else if ((form & 32U) != 0) {
    product.gate = gate.view();
    expected = (gate.doubles().array() > 0).select(expected, 0);
  }
  kernels::multiply(product);
  const double error = (result.doubles() - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  CHECK(error < 1e-6 * static_cast<double>(terms + 1));
  CHECK(result.margins_intact());
}

/// Checks against factors that are rounded to bfloat16, where the processor does that.
void check_bf16_product(std::size_t rows, std::size_t terms, std::size_t cols, std::size_t form) {
  INFO(rows, "x", terms, "x", cols, " form ", form);
  Random random(static_cast<std::int64_t>(form), "bf16");
  const bool flip_left = (form & 1U) != 0;
  const bool flip_right = (form & 2U) != 0;
  const Padded left(flip_left ? terms : rows, flip_left ? rows : terms, random);
  const Padded right(flip_right ? cols : terms, flip_right ? terms : cols, random);
  const Padded result(rows, cols, random);
  kernels::multiply({.left = flip_left ? kernels::transposed(left.view()) : left.view(),
                     .right = flip_right ? kernels::transposed(right.view()) : right.view(),
                     .result = result.view(),
                     .allows_bf16 = true});
  const auto factor = [](const Padded& given, bool is_flipped) {
    const Eigen::MatrixXd own = given.doubles().unaryExpr([](double x) -> double {
      const auto exact = static_cast<float>(x);
      return kernels::has_fast_bf16() ? static_cast<float>(Eigen::bfloat16(exact)) : exact;
    });
    return is_flipped ? Eigen::MatrixXd(own.transpose()) : own;
  };
  const Eigen::MatrixXd expected = factor(left, flip_left).lazyProduct(factor(right, flip_right));
  CHECK((result.doubles() - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() <
        1e-6 * static_cast<double>(terms + 1));
  CHECK(result.margins_intact());
}

const std::map<Activation, double (*)(double)> exact_activations{
    {Activation::relu, [](double x) { return std::max(x, 0.0); }},
    {Activation::tanh, [](double x) { return std::tanh(x); }},
    {Activation::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
    {Activation::gelu, [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }},
    {Activation::silu, [](double x) { return x / (1 + std::exp(-x)); }},
    {Activation::leaky_relu, [](double x) { return x > 0 ? x : 0.01 * x; }},
    {Activation::linear, [](double x) { return x; }},
    {Activation::selu,
     [](double x) {
       return 1.0507009873554805 * (x > 0 ? x : 1.6732632423543772 * std::expm1(x));
     }},
};

/// A slope of 0 stands for none.
void check_activation(Activation activation, double (*exact)(double), float slope) {
  CAPTURE(choice_names(activation).at(static_cast<std::size_t>(activation)));
  CAPTURE(slope);
  std::vector<float> inputs{-1e4F, -100, -20, -1e-3F, 1e-3F, 20, 100, 1e4F};
  for (int i = 0; i < 131; ++i) {
    inputs.push_back(-6.03F + 0.1F * static_cast<float>(i));
  }
  inputs.push_back(std::numeric_limits<float>::quiet_NaN());
  const std::size_t size = inputs.size();
  std::vector<float> derivatives = inputs;
  std::vector<float> values(size);
  std::vector<float> slopes(size, slope);
  std::vector<float> by_slopes(size);
  const auto view = [size](std::vector<float>& row) { return Matrix{row.data(), 1, size, size}; };
  kernels::activate(activation, {.input = view(derivatives),
                                 .output = view(values),
                                 .slopes = slope != 0 ? view(slopes) : Matrix(),
                                 .by_slopes = view(by_slopes)});

  const auto sloped = [=](double x) { return exact(x) + slope * (x - exact(x)); };
  for (std::size_t i = 0; i + 1 < size; ++i) {
    const double x = inputs[i];
    CAPTURE(x);
    CHECK(values[i] == doctest::Approx(sloped(x)).epsilon(1e-6));
    const double derivative = (sloped(x + 1e-5) - sloped(x - 1e-5)) / 2e-5;
    CHECK(2 * derivatives[i] == doctest::Approx(2 * derivative).epsilon(4e-6));
    CHECK(by_slopes[i] == doctest::Approx(slope != 0 ? x - exact(x) : 0).epsilon(4e-6));
  }
  CHECK(std::isnan(values.back()));
}

void check_sparse_product(std::size_t rows, std::size_t terms, std::size_t cols, bool flips,
                          Random& random) {
  const Padded left(flips ? terms : rows, flips ? rows : terms, random);
  for (std::size_t row = 0; row < left.view().rows; ++row) {
    std::ranges::replace_if(left.view().row(row), [](float x) { return x < 0; }, 0);
  }
  const Padded right(terms, cols, random);
  const Padded gate(rows, cols, random);
  const Padded dense(rows, cols, random);
  const Padded sparse(rows, cols, random);
  kernels::Product product{flips ? kernels::transposed(left.view()) : left.view(), right.view(),
                           dense.view(), gate.view().data};
  product.gate = flips ? gate.view() : Matrix();
  kernels::multiply(product);
  product.result = sparse.view();
  product.left_is_sparse = true;
  ThreadPool pool(3);
  kernels::multiply(product, pool);
  CHECK((sparse.doubles() == dense.doubles()));
  CHECK(sparse.margins_intact());
  if (terms > 0) {
    left.view()(0, 0) = NAN;
    kernels::multiply({.left = product.left,
                       .right = product.right,
                       .result = product.result,
                       .left_is_sparse = true});
    CHECK(std::isnan(sparse.view()(0, 0)));
  }
}

}  // namespace

TEST_CASE("product: bf16 rounds the factors, and sums in float32") {
  for (std::size_t form = 0; form < 4; ++form) {
    for (const auto& [rows, terms, cols] : std::vector<std::array<std::size_t, 3>>{
             {1, 1, 32}, {7, 33, 65}, {64, 128, 64}, {50, 785, 100}}) {
      check_bf16_product(rows, terms, cols, form);
    }
  }
}

TEST_CASE("products agree with Eigen in double at awkward sizes") {
  const std::vector<std::array<std::size_t, 3>> sizes{
      {1, 1, 1},   {2, 0, 3},    {3, 5, 2},   {5, 4, 8},   {6, 7, 16},  {7, 9, 17},
      {8, 3, 33},  {13, 8, 7},   {4, 257, 9}, {2, 519, 5}, {271, 2, 3}, {9, 11, 49},
      {7, 6, 131}, {19, 256, 2}, {9, 131, 1}, {3, 23, 55}};
  on_every_instruction_set([&] {
    for (const auto& [rows, terms, cols] : sizes) {
      for (unsigned form = 0; form < 12; ++form) {
        check_product(rows, terms, cols, form + 16 * ((form + rows) % 3));
      }
    }
  });
}

TEST_CASE("a transposed copy is exact at awkward sizes") {
  on_every_instruction_set([] {
    Random random(0, "transpose");
    for (const std::size_t rows : {1, 4, 7, 16, 39}) {
      for (const std::size_t cols : {1, 4, 11}) {
        const Padded from(rows, cols, random);
        const Padded to(cols, rows, random);
        kernels::transpose(from.view(), to.view());
        CHECK((to.doubles() == from.doubles().transpose()));
        CHECK(to.margins_intact());
      }
    }
  });
}

TEST_CASE("a product has the same bits for any pool, and for a row alone") {
  Random random(0, "thread pools");
  const Padded left(301, 290, random);
  for (const std::size_t cols : {2, 5, 70}) {
    const Padded right(cols, 290, random);
    const Padded alone(301, cols, random);
    const Padded shared(301, cols, random);
    kernels::multiply({left.view(), kernels::transposed(right.view()), alone.view()});
    for (const std::size_t threads : {2, 7}) {
      ThreadPool pool(threads);
      kernels::multiply({left.view(), kernels::transposed(right.view()), shared.view()}, pool);
      CHECK((shared.doubles() == alone.doubles()));
    }
    kernels::multiply({left.view().row_range(17, 1), kernels::transposed(right.view()),
                       shared.view().row_range(17, 1)});
    CHECK((shared.doubles() == alone.doubles()));
  }
}

TEST_CASE("a right factor without gaps between its rows gives the same bits") {
  on_every_instruction_set([] {
    Random random(0, "in place");
    const Padded left(9, 300, random);
    for (const std::size_t cols : {4, 8, 16, 24, 32, 40, 64}) {
      const Padded right(300, cols, random);
      const Eigen::MatrixXf compact = right.doubles().transpose().cast<float>();
      const Padded copied(9, cols, random);
      const Padded in_place(9, cols, random);
      kernels::multiply({left.view(), right.view(), copied.view()});
      for (const bool is_sparse : {false, true}) {
        kernels::multiply({.left = left.view(),
                           .right = ConstMatrix{compact.data(), 300, cols, cols},
                           .result = in_place.view(),
                           .left_is_sparse = is_sparse});
        CHECK((in_place.doubles() == copied.doubles()));
      }
    }
  });
}

TEST_CASE("a pool finds an infinity in any block") {
  ThreadPool pool(3);
  std::vector<float> numbers(30'000, 1);
  CHECK(kernels::all_finite(numbers, pool));
  for (const std::size_t place : {0, 8191, 8192, 29'999}) {
    numbers[place] = INFINITY;
    CHECK_FALSE(kernels::all_finite(numbers, pool));
    numbers[place] = 1;
  }
}

TEST_CASE("skipping a sparse factor's zeros changes no bit, and hides no NaN") {
  on_every_instruction_set([] {
    Random random(0, "sparse");
    for (const auto& [rows, terms, cols] : std::vector<std::array<std::size_t, 3>>{
             {1, 64, 64}, {13, 7, 33}, {271, 131, 45}, {21, 200, 140}, {9, 0, 57}}) {
      for (const bool flips : {false, true}) {
        check_sparse_product(rows, terms, cols, flips, random);
      }
    }
  });
}

TEST_CASE("activations agree with their formulas, and their slopes with finite differences") {
  on_every_instruction_set([] {
    for (const auto& [activation, exact] : exact_activations) {
      check_activation(activation, exact, 0);
      check_activation(activation, exact, 0.25F);
    }
  });
}

TEST_CASE("exp is accurate, zero far below, and keeps NaN") {
  double worst = 0;
  for (float x = -1e-6F; x > -80; x *= 1.001F) {
    worst = std::max(worst, std::abs(kernels::exp_of_negative(x) / std::exp(double{x}) - 1));
  }
  CHECK(worst < 2e-7);
  CHECK(kernels::exp_of_negative(0) == 1);
  CHECK(kernels::exp_of_negative(-2e4F) == 0);
  CHECK(kernels::exp_of_negative(-INFINITY) == 0);
  CHECK(std::isnan(kernels::exp_of_negative(NAN)));
}

TEST_CASE("reductions agree with Eigen") {
  on_every_instruction_set([] {
    Random random(0, "reductions");
    for (const std::size_t cols : {1, 15, 16, 77}) {
      const Padded matrix(5, cols, random);
      const Padded sums(1, cols, random);
      const Eigen::MatrixXd expected = sums.doubles() + matrix.doubles().colwise().sum();
      kernels::add_column_sums(5, cols, sums.view().data, matrix.view());
      CHECK((sums.doubles() - expected).norm() < 1e-5);

      const std::span<float> row = matrix.view().row(0);
      CHECK(kernels::Total().add_squares({}, row.size(), row.data()).value() ==
            doctest::Approx(matrix.doubles().row(0).squaredNorm()).epsilon(1e-12));
      for (float& number : row) {
        number = std::numeric_limits<float>::max();
        CHECK(kernels::all_finite(row));
        number = -std::numeric_limits<float>::infinity();
        CHECK_FALSE(kernels::all_finite(row));
        number = std::numeric_limits<float>::quiet_NaN();
        CHECK_FALSE(kernels::all_finite(row));
        number = 0;
      }
    }
  });
}

TEST_CASE("an element loop visits each element once") {
  on_every_instruction_set([] {
    ThreadPool pool(3);
    std::vector<float> sums(20'011, 1);
    const std::vector<float> terms(sums.size(), 2);
    const auto add = [](float& sum, float term) { sum += term; };
    kernels::for_each_element(pool, sums.size(), add, sums.data(), terms.data());
    CHECK(std::ranges::count(sums, 3) == 20'011);
  });
}

TEST_CASE("an instruction set that the machine lacks is refused") {
  check_mentions(error_of([] { kernels::use_instruction_set("mmx"); }),
                 {"'mmx'", kernels::instruction_set()});
}

}  // namespace descent::test

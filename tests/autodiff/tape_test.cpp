#include "descent/autodiff/tape.hpp"

#include "descent/autodiff/linear.hpp"
#include "descent/autodiff/reductions.hpp"
#include "support/checks.hpp"

namespace descent::autodiff {
namespace {

using test::check_mentions;
using test::error_of;
using Numbers = std::vector<double>;

template <class Left, class Right>
concept Multipliable = requires(Left left, Right right) { left* right; };
static_assert(Multipliable<Eigen::ArrayXf, Expression> && Multipliable<Expression, int>);
static_assert(!Multipliable<Eigen::MatrixXf, Expression> && !Multipliable<Expression, Values>);

Numbers by_rows(const Expression& x) {
  const Values flipped = x.values().transpose();
  return {flipped.data(), flipped.data() + flipped.size()};
}

Numbers gradient_at(const std::vector<float>& point, Expression (*function)(const Expression&)) {
  const Variable x{"x", Tensor::of({point.size()}, point)};
  Gradients gradients{{"x", Tensor::zeros(x.value.shape())}};
  loss([&](Tape& tape) { return sum(function(tape.watch(x))); }).evaluate(gradients);
  return by_rows(view(gradients.at(0).value));
}

}  // namespace

TEST_CASE("products, parts and reductions have the right values") {
  const Expression x = Values{{1, 2, 3}, {4, 5, 9}};
  CHECK(by_rows(matmul(x, transpose(x))) == Numbers{14, 41, 41, 122});
  CHECK(by_rows(x.block(0, 1, 2, 2)) == Numbers{2, 3, 5, 9});
  CHECK(x.row(1)(2).scalar() == 9);
  CHECK(x.col(1)(1).scalar() == 5);
  CHECK(x(1, 0).scalar() == 4);
  CHECK(mean(x).scalar() == 4);
  CHECK(by_rows(row_means(x)) == Numbers{2, 6});
  CHECK(by_rows(col_means(x)) == Numbers{2.5, 3.5, 6});
  const double first = std::log(std::exp(1) + std::exp(2) + std::exp(3));
  CHECK(logsumexp(x)(0).scalar() == doctest::Approx(first).epsilon(1e-14));
  CHECK(log_softmax(x)(0, 1).scalar() == doctest::Approx(2 - first).epsilon(1e-14));
}

TEST_CASE("numbers and Eigen matrices are constants on either side") {
  const auto function = [](const Expression& x) {
    const Eigen::ArrayXf scale{{2, 3}};
    return 1 - scale * x / 2 + (x - scale.matrix()) * scale;
  };
  CHECK(gradient_at({5, 7}, function) == Numbers{1, 1.5});
}

TEST_CASE("large inputs, kinks and unused elements give finite gradients") {
  CHECK(gradient_at({-1e4, 1e4}, softplus) == Numbers{0, 1});
  CHECK(gradient_at({-1e4, 1e4}, sigmoid) == Numbers{0, 0});
  CHECK(gradient_at({-1e4, 1e4}, [](const Expression& x) { return logsumexp(transpose(x)); }) ==
        Numbers{0, 1});
  CHECK(gradient_at({0}, abs) == Numbers{0});
  CHECK(gradient_at({0}, relu) == Numbers{0});
  CHECK(gradient_at({3}, [](const Expression& x) { return maximum(x, x); }) == Numbers{1});
  CHECK(gradient_at({3}, [](const Expression& x) { return maximum(x, 3); }) == Numbers{0.5});
  CHECK(gradient_at({3}, [](const Expression& x) { return minimum(3, x); }) == Numbers{0.5});
  CHECK(gradient_at({2}, [](const Expression& x) { return pow(0, x); }) == Numbers{0});
  CHECK(gradient_at({0, -2}, [](const Expression& x) { return pow(x, 0) + pow(x, 2); }) ==
        Numbers{0, -4});
  CHECK(gradient_at({0, 4}, [](const Expression& x) { return sqrt(x)(1); }) == Numbers{0, 0.25});
}

TEST_CASE("large and masked logits give exact values") {
  const Expression logits = Values{{-1e4, 1e4, -HUGE_VAL}};
  CHECK(by_rows(softplus(logits)) == Numbers{0, 1e4, 0});
  CHECK(by_rows(logsumexp(logits)) == Numbers{1e4});
  CHECK(by_rows(log_softmax(logits)) == Numbers{-2e4, 0, -HUGE_VAL});
}

TEST_CASE("a NaN is never hidden") {
  const Expression nan = std::nan("");
  for (const Expression& result : {relu(nan), maximum(nan, 0), maximum(0, nan), minimum(nan, 0),
                                   minimum(0, nan), softplus(nan), logsumexp(nan)}) {
    CHECK(std::isnan(result.scalar()));
  }
}

TEST_CASE("only the variables that the loss uses get a gradient") {
  const Variable used{"used", Tensor::of({}, {3})};
  const Variable idle{"idle", Tensor::of({}, {4})};
  Gradients gradients{
      {"idle", Tensor::zeros({})}, {"used", Tensor::zeros({})}, {"unseen", Tensor::zeros({})}};
  Loss squared([&](Tape& tape) {
    exp(tape.watch(idle));
    return square(tape.watch(used));
  });
  CHECK(squared.evaluate(gradients) == 9);
  REQUIRE(gradients.size() == 1);
  CHECK(gradients[0].name == "used");
  CHECK(gradients[0].value[0] == 6);
  CHECK(loss([](Tape&) { return 2.0; }).evaluate(gradients) == 2);
  CHECK(gradients.empty());
}

TEST_CASE("a long chain needs no deep stack") {
  const auto chain = [](const Expression& x) {
    Expression total = 0;
    for (int i = 0; i < 30000; ++i) {
      total += x;
    }
    return total;
  };
  CHECK(gradient_at({1}, chain) == Numbers{30000});
}

TEST_CASE("a wrong shape is named") {
  const Expression x = Values{{1, 2, 3}, {4, 5, 6}};
  check_mentions(error_of([&] { x + transpose(x); }), {"+", "equal or 1", "[2, 3] and [3, 2]"});
  check_mentions(error_of([&] { matmul(x, x); }), {"[n, k] and [k, m]", "[2, 3] and [2, 3]"});
  check_mentions(error_of([&] { x.row(2); }), {"row 2", "[2, 3]"});
  check_mentions(error_of([&] { x(0, -1); }), {"column -1", "[2, 3]"});
  check_mentions(error_of([&] { x(0); }), {"single row or column", "[2, 3]"});
  check_mentions(error_of([&] { mean(x.block(0, 0, 0, 3)); }), {"at least one", "[0, 3]"});
  Gradients none;
  check_mentions(error_of([&] { Tape().differentiate(x, none); }), {"[2, 3]", "sum or mean"});
}

TEST_CASE("tapes and variables cannot be mixed up") {
  const Variable x{"x", Tensor::zeros({})};
  Tape tape;
  Tape other;
  const Expression stale = Tape().watch(x);
  Gradients gradients{{"x", Tensor::zeros({2})}};
  check_mentions(error_of([&] { stale + 1; }), {"another tape"});
  check_mentions(error_of([&] { tape.watch(x) + other.watch(x); }), {"another tape"});
  check_mentions(error_of([&] { tape.differentiate(other.watch(x), gradients); }),
                 {"another tape"});
  check_mentions(error_of([&] { tape.differentiate(tape.watch(x), gradients); }), {"[]", "[2]"});
  check_mentions(error_of([&] { tape.watch({"x", Tensor::zeros({})}); }), {"two different", "'x'"});
}

}  // namespace descent::autodiff

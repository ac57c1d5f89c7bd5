#include "descent/report/loss_plot.hpp"

#include <cmath>

#include "descent/core/text.hpp"
#include "descent/report/axis.hpp"
#include "descent/report/markup.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

std::string labels_of(const Axis& axis) {
  std::vector<std::string> labels;
  labels.reserve(axis.ticks.size());
  for (const Tick& tick : axis.ticks) {
    labels.push_back(tick.label);
  }
  return join(labels, " ");
}

}  // namespace

TEST_CASE("ticks are round numbers") {
  CHECK(labels_of(counting_axis(3)) == "1 2 3");
  CHECK(labels_of(counting_axis(20)) == "1 5 10 15 20");
  CHECK(labels_of(value_axis(std::vector{0.13, 0.95})) == "0.0 0.2 0.4 0.6 0.8 1.0");
  const Axis wide = value_axis(std::vector{0.002, 0.0, 7.0, HUGE_VAL});
  CHECK(labels_of(wide) == "0.001 0.01 0.1 1 10");
  CHECK(wide.fraction(0.1) == doctest::Approx(0.5));
}

TEST_CASE("markup is escaped, and what XML cannot hold is replaced") {
  CHECK(escape_markup("<é&\"'>") == "&lt;é&amp;&quot;&#39;&gt;");
  CHECK(escape_markup("\x01z\xE9z\xC0\x80") == "\uFFFDz\uFFFDz\uFFFD\uFFFD");
}

TEST_CASE("the plot has labels, both curves and the best epoch") {
  check_mentions(loss_svg({"a<b", {1, 0.5, 0}, {1, 0.25, 0.5}, 2}),
                 {">a&lt;b<", ">Epoch<", ">Loss<", ">Training<", ">Validation<",
                  "M88.0 84.0h0L426.0 252.0L764.0 420.0", R"(cx="426.0" cy="336.0" r="5")",
                  "Best: epoch 2, loss 0.25"});
  CHECK_FALSE(contains(loss_svg({"", {1, 2}, {}, 0}), "Validation"));
}

TEST_CASE("no losses give a broken coordinate") {
  const double nan = std::nan("");
  const std::vector<std::vector<double>> cases{
      {}, {0}, {3}, {nan}, {1, nan, HUGE_VAL, 2}, {5e-324, 1e308}, {-1e308, 1e308}, {1, 1 + 1e-15}};
  for (const auto& losses : cases) {
    const std::string svg = loss_svg({"", losses, losses, 2});
    CHECK_FALSE(contains(svg, "nan"));
    CHECK_FALSE(contains(svg, "inf"));
    CHECK(svg.ends_with("</svg>\n"));
  }
}

TEST_CASE("a long run makes a small file that keeps its spike") {
  std::vector<double> losses(100'000, 0);
  losses[50'000] = 1;
  const std::string svg = loss_svg({"", losses, {}, 0});
  CHECK(svg.size() < 30'000);
  CHECK(contains(svg, "L426.0 84.0"));
}

}  // namespace descent::test

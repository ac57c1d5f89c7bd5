
#include <cmath>

#include "descent/core/text.hpp"
#include "descent/report/axis.hpp"
#include "descent/report/chart_markup.hpp"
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
  CHECK(labels_of(value_axis(std::vector{1.0, 3.0})) == "1 2 3");
  CHECK(labels_of(value_axis(std::vector{1.0, 20.0})) == "5 10 15 20");
  CHECK(labels_of(value_axis(std::vector{0.13, 0.95})) == "0.2 0.4 0.6 0.8");
  const Axis wide = value_axis(std::vector{0.001, 0.0, 10.0, HUGE_VAL});
  CHECK(labels_of(wide) == "0.001 0.01 0.1 1 10");
  CHECK(wide.fraction(0.1) == doctest::Approx(0.5));
  const auto between = [](double first_day, double last_day) {
    return labels_of(
        value_axis(std::vector{86'400 * first_day, 86'400 * last_day}, Scale::time, 4));
  };
  CHECK(between(19'700, 20'100) == "2024-01 2024-07 2025-01");
  CHECK(between(0.3, 1.1) == "12:00 18:00 1970-01-02");
  CHECK(between(-4000, 4000) == "1960 1970 1980");
}

TEST_CASE("markup is escaped, and what XML cannot hold is replaced") {
  CHECK(escape_markup("<é&\"'>") == "&lt;é&amp;&quot;&#39;&gt;");
  CHECK(escape_markup("\x01z\xE9z\xC0\x80") == "\uFFFDz\uFFFDz\uFFFD\uFFFD");
}

TEST_CASE("the plot has labels, both curves and the best epoch") {
  Chart chart = loss_chart({1, 0.5, 0}, {1, 0.25, 0.5}, 2);
  chart.title = "a<b";
  // Each axis reaches 3% beyond its values, in a box of 676 by 336.
  check_mentions(chart_svg(chart), {">a&lt;b<", ">epoch<", ">loss<", ">training<", ">validation<",
                                    "M19 10h0L338 168L657 326", "best: epoch 2, loss 0.25"});
  CHECK_FALSE(contains(chart_svg(loss_chart({1, 2}, {}, 0)), "validation"));
}

TEST_CASE("no losses give a broken coordinate") {
  const double nan = std::nan("");
  const std::vector<std::vector<double>> cases{
      {}, {0}, {3}, {nan}, {1, nan, HUGE_VAL, 2}, {5e-324, 1e308}, {-1e308, 1e308}, {1, 1 + 1e-15}};
  for (const auto& losses : cases) {
    const std::string svg = chart_svg(loss_chart(losses, losses, 2));
    CHECK_FALSE(contains(svg, "nan"));
    CHECK_FALSE(contains(svg, "inf"));
    CHECK(svg.ends_with("</svg>\n"));
  }
}

TEST_CASE("a long run makes a small file that keeps its spike") {
  std::vector<double> losses(100'000, 0);
  losses[50'000] = 1;
  const std::string svg = chart_svg(loss_chart(losses, {}, 0));
  CHECK(svg.size() < 30'000);
  CHECK(contains(svg, "L338 10L"));
}

}  // namespace descent::test

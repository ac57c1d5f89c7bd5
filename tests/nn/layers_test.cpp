#include <array>
#include <cmath>
#include <numeric>

#include "descent/nn/knot_choice.hpp"
#include "descent/nn/network.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

using Numbers = std::vector<float>;

Numbers knots_for(Numbers sample, std::size_t bins) {
  Numbers knots(bins + 1);
  nn::choose_knots({sample.data(), sample.size(), 1, 1}, {knots.data(), 1, bins + 1, bins + 1});
  return knots;
}

/// The first output for each of the numbers, with the named weights set and the others as they
/// start.
Numbers outputs_of(const Architecture& architecture, const std::map<std::string, Numbers>& weights,
                   const Numbers& numbers) {
  const RowShape shape{.numbers = 1, .categories = {}, .targets = 1, .outputs = 1};
  Network network(architecture, shape);
  const Variables variables = network.make_variables(0);
  for (const auto& [name, values] : weights) {
    const Tensor& tensor = std::ranges::find(variables, name, &Variable::name)->value;
    tensor.assign(Tensor::of(tensor.shape(), values));
  }
  network.bind(variables, numbers.size(), Network::Use::inference);
  BatchBuffer buffer(shape, numbers.size());
  const Batch batch = buffer.first(numbers.size());
  std::ranges::copy(numbers, batch.numbers.data);
  const Matrix outputs = network.forward({.batch = batch});
  Numbers first;
  for (std::size_t row = 0; row < outputs.rows; ++row) {
    first.push_back(outputs(row, 0));
  }
  return first;
}

}  // namespace

TEST_CASE("knots cut at quantiles, and a dominant value takes only one bin") {
  Numbers even(101);
  std::iota(even.begin(), even.end(), 0.0F);
  CHECK(knots_for(even, 4) == Numbers{0, 26, 51, 76, 100});
  even.insert(even.end(), 10'000, 0.0F);
  CHECK(knots_for(even, 5) == Numbers{0, 25, 50, 75, 100, 100});
  CHECK(knots_for({3, 1, 3, 3, 2}, 4) == Numbers{1, 2, 3, 3, 3});
  CHECK(knots_for({0, 0}, 2) == Numbers{0, 1, 1});
}

TEST_CASE("a piecewise-linear embedding interpolates between its knots and is linear beyond") {
  const Architecture polyline{
      .hidden = {}, .number_embedding = embedding::PiecewiseLinear{.bins = 3, .width = 1}};
  // The corners are 0, 6 and 3, less their mean; the third bin is padding.
  const Numbers outputs = outputs_of(polyline,
                                     {{"number_embedding.knots", {0, 2, 3, 3}},
                                      {"number_embedding.weight", {6, -3, 1000}},
                                      {"number_embedding.linear", {10}},
                                      {"output.weight", {1}}},
                                     {-1, 0, 1, 2, 2.5, 3, 4});
  CHECK(outputs == Numbers{-13, -3, 10, 23, 26.5, 30, 40});
}

TEST_CASE("a periodic embedding counts its frequencies and phases in turns") {
  const Architecture waves{.hidden = {},
                           .number_embedding = embedding::Periodic{.frequencies = 1, .width = 1}};
  const Numbers inputs{0, 0.3F, -1.7F, 100.125F};
  const Numbers outputs = outputs_of(waves,
                                     {{"number_embedding.frequency", {2}},
                                      {"number_embedding.phase", {0.25}},
                                      {"number_embedding.weight", {3}},
                                      {"number_embedding.linear", {0}},
                                      {"output.weight", {1}}},
                                     inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    CHECK(outputs[i] == doctest::Approx(3 * std::cos(4 * std::numbers::pi * inputs[i])));
  }
}

TEST_CASE("in training each row draws a head by its id, and otherwise the chosen one serves all") {
  constexpr std::size_t rows = 300;
  const RowShape shape{.numbers = 1, .categories = {}, .targets = 1, .outputs = 1};
  Network network({.hidden = {1}, .heads = 3}, shape);
  const Variables variables = network.make_variables(0);
  for (const Variable& variable : variables) {
    variable.value.fill(variable.name.ends_with("bias") ? 0 : 1);
    if (variable.name.starts_with("head_")) {
      variable.value.assign(Tensor::of({3, 1}, {1, 2, 3}));
    }
  }
  network.bind(variables, rows, Network::Use::training);
  BatchBuffer buffer(shape, rows);
  const Batch batch = buffer.first(rows);
  std::fill_n(batch.numbers.data, rows, 1.0F);
  std::iota(batch.ids.begin(), batch.ids.end(), 0U);

  const Matrix outputs = network.forward({.batch = batch, .noise = Random(0, "step")});
  std::map<float, int> counts;
  for (std::size_t row = 0; row < rows; ++row) {
    ++counts[outputs(row, 0)];
  }
  // Only squares: both scales took the same head.
  CHECK(counts.size() == 3);
  CHECK(std::min({counts[1], counts[4], counts[9]}) > 70);
  const float in_batch = outputs(17, 0);
  CHECK(network.forward({.batch = batch.row_range(17, 1), .noise = Random(0, "step")})(0, 0) ==
        in_batch);
  network.use_head(2);
  CHECK(network.forward({.batch = batch})(5, 0) == 9);
}

TEST_CASE("layer norm, a learned slope and a residual block give what their equations say") {
  // The units are x and -x, so they standardise to the sign of x.
  const Numbers normed = outputs_of(
      {.hidden = {2}, .layer_norm = true},
      {{"dense1.weight", {1, -1}}, {"norm1.bias", {2, 0}}, {"output.weight", {1, 0}}}, {7, -70});
  CHECK(normed[0] == doctest::Approx(3));
  CHECK(normed[1] == doctest::Approx(1));
  CHECK(outputs_of({.hidden = {1}, .learned_slope = true},
                   {{"dense1.weight", {1}}, {"activation1.slope", {0.25}}, {"output.weight", {1}}},
                   {2, -2}) == Numbers{2, -0.5});
  CHECK(outputs_of({.hidden = {1, 1}, .residual = true},
                   {{"dense1.weight", {1}}, {"dense2.weight", {10}}, {"output.weight", {1}}},
                   {2}) == Numbers{22});
}

}  // namespace descent::test

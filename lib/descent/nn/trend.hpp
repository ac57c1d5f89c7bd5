#pragma once

#include "descent/nn/layer.hpp"

// A network says little about numbers beyond those that it was trained on. With these two layers
// around it, it sees such a number as the end of its range, and a straight line goes on from there:
//
//     y = network(clamp(x, low, high)) + slope * (x - clamp(x, low, high))
//
// The line in turn ends as far from the range as that is wide.
namespace descent::nn {

class Clamp final : public Layer {
 public:
  /// [inputs, 2]: low and high.
  static constexpr std::string_view range_name = "trend.range";

  Clamp(Storage& storage, std::size_t inputs);

  Matrix forward(Matrix input, const Pass& pass) override;
  /// This is always the first layer, so it gives no gradient back.
  Matrix backward(Matrix, const Pass&, bool) override { return {}; }
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  friend class Trend;

  const Weight& range_;
  const Buffer& output_;
  /// For each input, how far it lies below its range (negative), and how far above.
  const Buffer& excess_;
  Graph::Node described_excess_;
};

class Trend final : public Layer {
 public:
  /// [outputs, 2 * inputs]: for each input, below its range and above it.
  static constexpr std::string_view slope_name = "trend.slope";

  Trend(Storage& storage, const Clamp& clamp, std::size_t outputs);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass&, bool) override { return gradient; }
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  const Clamp& clamp_;
  const Weight& slope_;
};

}  // namespace descent::nn

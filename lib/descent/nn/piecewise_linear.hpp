#pragma once

#include "descent/nn/embeddings.hpp"
#include "descent/nn/layer.hpp"

namespace descent::nn {

/// Embeds each input x by a learned polyline (Gorishniy, Rubachev and Babenko, 2022):
///
///     y = x * linear + sum over bins b of weight[b] * (how much of bin b lies below x) - mean
///
/// where `mean` is that sum's mean over the knots. The sum is taken once for each knot, so a row
/// only interpolates between two rows of a table, however many bins there are.
class PiecewiseLinear final : public Layer {
 public:
  /// [inputs, bins + 1]. A row rises, and then repeats its last knot if it has no more.
  static constexpr std::string_view knots_name = "number_embedding.knots";

  PiecewiseLinear(Storage& storage, std::size_t inputs, const embedding::PiecewiseLinear& options);

  std::size_t width() const { return output_.width; }

  Matrix forward(Matrix input, const Pass& pass) override;
  /// No trained layer comes before it, so it gives no gradient back.
  Matrix backward(Matrix gradient, const Pass& pass, bool) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  /// For each input in turn, a row for each of its knots.
  Matrix tables() const { return {tables_.data, knots_.value.size(), width_, width_}; }
  /// A column of how many different knots each input has.
  Matrix counts() const { return {counts_.data, counts_.size, 1, 1}; }
  void fill_tables(const kernels::Executor& executor) const;

  std::size_t width_;
  const Weight& knots_;
  const Weight& weight_;
  const Weight& linear_;
  /// The polylines' corners, and in the backward pass their gradients.
  const Scratch& tables_;
  const Scratch& counts_;
  const Buffer& bins_;
  const Buffer& shares_;
  const Buffer& output_;
  ConstMatrix input_;
};

}  // namespace descent::nn

#pragma once

#include "descent/nn/layer.hpp"

namespace descent::nn {

/// y = (x - mean) / sqrt(variance + epsilon) * weight + bias, for each column (Ioffe and Szegedy,
/// 2015). In training, the mean and the variance are the batch's, and running averages follow them.
/// Those serve instead in inference, for a batch of one row, and if the layer is frozen.
class BatchNorm final : public Layer {
 public:
  static constexpr float epsilon = 1e-5F;

  /// Whether a weight of this name is one of the running averages.
  static bool is_statistic(std::string_view name) {
    return name.ends_with(".running_mean") || name.ends_with(".running_var");
  }

  BatchNorm(Storage& storage, const std::string& name, std::size_t width);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  bool uses_batch(std::size_t rows) const { return rows > 1 && (weight_.trained || bias_.trained); }
  /// Puts the columns' means of `term(matrices(row, col)...)` into `means`.
  template <class Term, class... Matrices>
  static void average(const Scratch& means, const Pass& pass, Term term, Matrices... matrices);
  void measure(ConstMatrix input, const Pass& pass);
  void take_running_statistics(const kernels::Executor& executor);

  const Weight& weight_;
  const Weight& bias_;
  const Weight& running_mean_;
  const Weight& running_variance_;
  const Scratch& means_;
  /// 1 / sqrt(variance + epsilon).
  const Scratch& factors_;
  const Scratch& stretches_;
  const Buffer& output_;
  /// The input, standardised in place.
  ConstMatrix standard_;
};

}  // namespace descent::nn

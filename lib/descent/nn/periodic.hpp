#pragma once

#include "descent/nn/embeddings.hpp"
#include "descent/nn/layer.hpp"

namespace descent::nn {

/// Embeds each input x by learned waves (Gorishniy, Rubachev and Babenko, 2022):
///
///     y = x * linear + sum over waves k of weight[k] * sin(2 pi (frequency[k] * x + phase[k]))
class Periodic final : public Layer {
 public:
  Periodic(Storage& storage, std::size_t inputs, const embedding::Periodic& options);

  std::size_t width() const { return output_.width; }

  Matrix forward(Matrix input, const Pass& pass) override;
  /// This is always the first layer, so it gives no gradient back.
  Matrix backward(Matrix gradient, const Pass& pass, bool) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  /// The column's part of a buffer with one number for each wave.
  Matrix waves_in(const Buffer& buffer, std::size_t column) const;
  /// sin(2 pi (frequency * x + phase + lead)).
  void fill_waves(std::size_t column, float lead, Matrix waves) const;
  /// The column's [waves, width] part of `weight_`'s value or gradient.
  Matrix mixing_in(const Tensor& tensor, std::size_t column) const;
  void add_wave_gradients(std::size_t column, ConstMatrix gradient);

  std::size_t waves_;
  std::size_t width_;
  const Weight& frequency_;
  const Weight& phase_;
  const Weight& weight_;
  const Weight& linear_;
  const Buffer& sines_;
  const Buffer& sine_gradients_;
  const Buffer& output_;
  ConstMatrix input_;
};

}  // namespace descent::nn

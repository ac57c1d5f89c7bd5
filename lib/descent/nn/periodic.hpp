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
  /// Sets `sines_` to sin(2 pi (frequency * x + phase + lead)).
  void fill_waves(float lead, const Pass& pass) const;
  /// One product for each input. `product` is the first input's, and in each of its matrices the
  /// next input's part begins so many elements later.
  void multiply_each(const kernels::Product& product, std::size_t left_step, std::size_t right_step,
                     std::size_t result_step, const Pass& pass) const;
  /// The first input's [waves, width] part of `weight_`'s value or gradient.
  Matrix first_mixing(const Tensor& tensor) const {
    return {tensor.address(), waves_, width_, width_};
  }
  void add_wave_gradients(ConstMatrix first_gradient, const Pass& pass);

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

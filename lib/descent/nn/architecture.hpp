#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "descent/core/initializer.hpp"
#include "descent/kernels/activation.hpp"
#include "descent/nn/embeddings.hpp"
#include "descent/nn/layer_type.hpp"

namespace descent {

/// The operations that follow a hidden layer's matrix product.
struct LayerOptions {
  kernels::Activation activation = kernels::Activation::relu;
  double dropout = 0;
  bool layer_norm = false;
  bool batch_norm = false;
  bool residual = false;
  bool learned_slope = false;
};

/// An item of `hidden`: a width, and the options in which the layer differs from the model's.
struct HiddenLayer {
  HiddenLayer(std::int64_t units = 1) : width(units) {}

  std::int64_t width;
  std::optional<kernels::Activation> activation;
  std::optional<double> dropout;
  std::optional<bool> layer_norm;
  std::optional<bool> batch_norm;
  std::optional<bool> residual;
  std::optional<bool> learned_slope;
  LayerType type;

  void declare(Options& options);
};

/// A config gives a hidden layer as a map, or as just its width.
template <>
struct Codec<HiddenLayer> {
  static void read(const Value& value, HiddenLayer& target, const Place& place);
  static Value write(HiddenLayer source);
  static Value schema(HiddenLayer fallback);
};

/// What a network is made of.
struct Architecture {
  std::vector<HiddenLayer> hidden{128, 128};
  kernels::Activation activation = kernels::Activation::relu;
  double dropout = 0;
  Initializer init{};
  NumberEmbedding number_embedding{};
  std::optional<CategoryEmbedding> category_embedding{};
  bool input_scale = false;
  bool layer_norm = false;
  bool batch_norm = false;
  bool residual = false;
  bool learned_slope = false;
  std::int64_t heads = 1;
  bool extrapolate = false;

  void declare(Options& options);
  /// Whether a categorical column with so many codes is embedded, and not one-hot.
  bool embeds(std::size_t codes) const {
    return category_embedding && std::cmp_greater_equal(codes, category_embedding->min_categories);
  }
  /// The options in effect for the hidden layer at this index. `residual` is set only if the layer
  /// is as wide as the hidden layer before it.
  LayerOptions options_of(std::size_t layer) const;
  bool any_layer_has(bool LayerOptions::* option) const;
};

}  // namespace descent

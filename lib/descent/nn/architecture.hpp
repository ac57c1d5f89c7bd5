#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "descent/core/initializer.hpp"
#include "descent/kernels/activation.hpp"
#include "descent/nn/embeddings.hpp"

namespace descent {

/// What a network is made of.
struct Architecture {
  std::vector<std::int64_t> hidden{128, 128};
  kernels::Activation activation = kernels::Activation::relu;
  double dropout = 0;
  Initializer init{};
  NumberEmbedding number_embedding{};
  std::optional<CategoryEmbedding> category_embedding{};
  bool input_scale = false;
  bool layer_norm = false;
  bool residual = false;
  bool learned_slope = false;
  std::int64_t heads = 1;
  bool extrapolate = false;

  void declare(Options& options);
  /// Whether a categorical column with so many codes is embedded, and not one-hot.
  bool embeds(std::size_t codes) const {
    return category_embedding && std::cmp_greater_equal(codes, category_embedding->min_categories);
  }
  /// Whether the hidden layer at this index adds its input to its output.
  bool is_residual(std::size_t layer) const {
    return residual && layer > 0 && hidden[layer] == hidden[layer - 1];
  }
};

}  // namespace descent

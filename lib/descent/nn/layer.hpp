#pragma once

#include <algorithm>
#include <optional>

#include "descent/core/batch.hpp"
#include "descent/core/random.hpp"
#include "descent/core/team.hpp"
#include "descent/nn/storage.hpp"

namespace descent::nn {

/// One trip of a batch through the network, forward and perhaps back.
struct Pass {
  const Batch& batch;
  Team& team = Team::solo();
  /// The step's stream of dropout masks. Without one, nothing is dropped.
  std::optional<Random> noise = std::nullopt;
  /// Add to the weights' gradients instead of replacing them.
  bool accumulate = false;

  /// The weight's gradient, ready to be added to.
  const Tensor& sum_for(const Weight& weight) const {
    if (!accumulate) {
      weight.gradient.fill(0);
    }
    return weight.gradient;
  }

  /// Shares `work(first, count)` over the batch's rows, in blocks that are worth a hand-over.
  template <class Work>
  void for_row_blocks(std::size_t width, const Work& work) const {
    constexpr std::size_t least_elements = 8192;
    team.run_blocks(batch.rows(), least_elements / std::max<std::size_t>(width, 1) + 1, work);
  }
};

/// Rows in, rows out. A layer may work in place on the matrix that it is handed, in either
/// direction.
class Layer {
 public:
  virtual ~Layer() = default;

  virtual Matrix forward(Matrix input, const Pass& pass) = 0;

  /// From the loss's gradient by the last output: sets the gradients of the trained weights and, if
  /// `wants_input_gradient`, returns the gradient by the last input.
  virtual Matrix backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) = 0;
};

}  // namespace descent::nn

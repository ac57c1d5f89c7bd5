#include "descent/nn/periodic.hpp"

#include <numbers>

#include "descent/kernels/activation.hpp"
#include "descent/kernels/product.hpp"
#include "descent/kernels/reduction.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent::nn {

Periodic::Periodic(Storage& storage, std::size_t inputs, const embedding::Periodic& options)
    : waves_(options.frequencies),
      width_(options.width),
      frequency_(storage.add_weight("number_embedding.frequency", {inputs, waves_},
                                    init::Normal{.stddev = options.sigma})),
      phase_(storage.add_weight("number_embedding.phase", {inputs, waves_},
                                init::Uniform{.low = -0.5, .high = 0.5})),
      weight_(storage.add_weight("number_embedding.weight", {inputs, waves_, width_},
                                 uniform_for_fan(waves_))),
      linear_(
          storage.add_weight("number_embedding.linear", {inputs, width_}, uniform_for_fan(width_))),
      sines_(storage.add_buffer(inputs * waves_)),
      sine_gradients_(storage.add_training_buffer(inputs * waves_)),
      output_(storage.add_buffer(inputs * width_)) {}

Matrix Periodic::waves_in(const Buffer& buffer, std::size_t column) const {
  return buffer.rows(input_.rows).col_range(column * waves_, waves_);
}

Matrix Periodic::mixing_in(const Tensor& tensor, std::size_t column) const {
  return {&tensor(column, 0), waves_, width_, width_};
}

void Periodic::fill_waves(std::size_t column, float lead, Matrix waves) const {
  const float* frequency = &frequency_.value(column, 0);
  const float* phase = &phase_.value(column, 0);
  kernels::vectorised([=, input = input_] {
    for (std::size_t row = 0; row < waves.rows; ++row) {
      const float x = input(row, column);
      DESCENT_INDEPENDENT
      for (std::size_t k = 0; k < waves.cols; ++k) {
        waves(row, k) = frequency[k] * x + phase[k] + lead;
      }
    }
  });
  kernels::sine_of_turns(waves);
}

Matrix Periodic::forward(Matrix input, const Pass& pass) {
  input_ = input;
  const Matrix output = output_.rows(input.rows);
  pass.for_columns(input.cols, [&](std::size_t column) {
    const Matrix sines = waves_in(sines_, column);
    const Matrix own = output.col_range(column * width_, width_);
    fill_waves(column, 0, sines);
    kernels::multiply(
        {input.col_range(column, 1), linear_.value.matrix().row_range(column, 1), own});
    kernels::multiply({.left = sines,
                       .right = mixing_in(weight_.value, column),
                       .result = own,
                       .accumulate = true});
  });
  return output;
}

void Periodic::add_wave_gradients(std::size_t column, ConstMatrix gradient) {
  const Matrix by_turns = waves_in(sine_gradients_, column);
  kernels::multiply({gradient, kernels::transposed(mixing_in(weight_.value, column)), by_turns});
  // The sines are no longer needed, and a cosine is a sine a quarter of a turn ahead.
  const Matrix cosines = waves_in(sines_, column);
  fill_waves(column, 0.25F, cosines);
  for (std::size_t row = 0; row < by_turns.rows; ++row) {
    for (std::size_t k = 0; k < waves_; ++k) {
      by_turns(row, k) *= 2 * std::numbers::pi_v<float> * cosines(row, k);
    }
  }
  if (frequency_.trained) {
    kernels::multiply({.left = kernels::transposed(input_.col_range(column, 1)),
                       .right = by_turns,
                       .result = frequency_.gradient.matrix().row_range(column, 1),
                       .accumulate = true});
  }
  if (phase_.trained) {
    kernels::add_column_sums(by_turns.rows, waves_, &phase_.gradient(column, 0), by_turns);
  }
}

Matrix Periodic::backward(Matrix gradient, const Pass& pass, bool) {
  pass.start_sums(frequency_, phase_, weight_, linear_);
  pass.for_columns(input_.cols, [&](std::size_t column) {
    const ConstMatrix own = gradient.col_range(column * width_, width_);
    if (linear_.trained) {
      kernels::multiply({.left = kernels::transposed(input_.col_range(column, 1)),
                         .right = own,
                         .result = linear_.gradient.matrix().row_range(column, 1),
                         .accumulate = true});
    }
    if (weight_.trained) {
      kernels::multiply({.left = kernels::transposed(waves_in(sines_, column)),
                         .right = own,
                         .result = mixing_in(weight_.gradient, column),
                         .accumulate = true});
    }
    add_wave_gradients(column, own);
  });
  return {};
}

Graph::Node Periodic::describe(const Graph::Node& input, Graph& graph) {
  const Graph::Node x = graph.reshape(input, {linear_.shape.front(), 1});
  const Graph::Node unshifted = graph.multiply(x, graph.weight(frequency_));
  const Graph::Node sines = graph.sine_of_turns(graph.add(unshifted, graph.weight(phase_)));
  const Graph::Node mixed = graph.product_by_column(sines, graph.weight(weight_));
  return graph.reshape(graph.add(mixed, graph.multiply(x, graph.weight(linear_))), {width()});
}

}  // namespace descent::nn

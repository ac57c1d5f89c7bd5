#include "descent/nn/periodic.hpp"

#include <numbers>

namespace descent::nn {

struct FillTurns {
  float lead;

  DESCENT_HOST_DEVICE void operator()(std::size_t row, std::size_t column, Matrix turns,
                                      ConstMatrix input, ConstMatrix frequency,
                                      ConstMatrix phase) const {
    const float x = input(row, column);
    float* own = &turns(row, column * phase.cols);
    DESCENT_INDEPENDENT
    for (std::size_t k = 0; k < phase.cols; ++k) {
      own[k] = frequency(column, k) * x + phase(column, k) + lead;
    }
  }
};

struct ChainThroughSine {
  DESCENT_HOST_DEVICE void operator()(float& gradient, float cosine) const {
    gradient *= 2 * std::numbers::pi_v<float> * cosine;
  }
};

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

void Periodic::fill_waves(float lead, const Pass& pass) const {
  const Matrix waves = sines_.rows(input_.rows);
  pass.executor.for_cells(input_.rows, input_.cols, FillTurns{lead}, waves, input_,
                          read_only(frequency_.value.matrix()), read_only(phase_.value.matrix()));
  pass.executor.sine_of_turns(waves);
}

void Periodic::multiply_each(const kernels::Product& product, std::size_t left_step,
                             std::size_t right_step, std::size_t result_step,
                             const Pass& pass) const {
  pass.executor.multiply(product, {input_.cols, left_step, right_step, result_step});
}

Matrix Periodic::forward(Matrix input, const Pass& pass) {
  input_ = input;
  const Matrix output = output_.rows(input.rows);
  const Matrix first_output = output.col_range(0, width_);
  fill_waves(0, pass);
  multiply_each({input.col_range(0, 1), linear_.value.matrix().row_range(0, 1), first_output}, 1,
                width_, width_, pass);
  multiply_each({.left = sines_.rows(input.rows).col_range(0, waves_),
                 .right = first_mixing(weight_.value),
                 .result = first_output,
                 .accumulate = true},
                waves_, waves_ * width_, width_, pass);
  return output;
}

void Periodic::add_wave_gradients(ConstMatrix first_gradient, const Pass& pass) {
  const Matrix by_turns = sine_gradients_.rows(input_.rows);
  multiply_each({first_gradient, kernels::transposed(first_mixing(weight_.value)),
                 by_turns.col_range(0, waves_)},
                width_, waves_ * width_, waves_, pass);
  // The sines are no longer needed, and a cosine is a sine a quarter of a turn ahead.
  fill_waves(0.25F, pass);
  pass.for_elements(ChainThroughSine(), by_turns, sines_.rows(input_.rows));
  if (frequency_.trained) {
    multiply_each({.left = kernels::transposed(input_.col_range(0, 1)),
                   .right = by_turns.col_range(0, waves_),
                   .result = frequency_.gradient.matrix().row_range(0, 1),
                   .accumulate = pass.accumulate},
                  1, waves_, waves_, pass);
  }
  pass.sum_over_rows(phase_, kernels::Itself(), by_turns);
}

Matrix Periodic::backward(Matrix gradient, const Pass& pass, bool) {
  const ConstMatrix first_gradient = gradient.col_range(0, width_);
  if (linear_.trained) {
    multiply_each({.left = kernels::transposed(input_.col_range(0, 1)),
                   .right = first_gradient,
                   .result = linear_.gradient.matrix().row_range(0, 1),
                   .accumulate = pass.accumulate},
                  1, width_, width_, pass);
  }
  if (weight_.trained) {
    multiply_each({.left = kernels::transposed(sines_.rows(input_.rows).col_range(0, waves_)),
                   .right = first_gradient,
                   .result = first_mixing(weight_.gradient),
                   .accumulate = pass.accumulate},
                  waves_, width_, waves_ * width_, pass);
  }
  add_wave_gradients(first_gradient, pass);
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

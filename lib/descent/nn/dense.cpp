#include "descent/nn/dense.hpp"

#include <cmath>
#include <utility>

#include "descent/kernels/product.hpp"

namespace descent::nn {

struct SetToAtLeast {
  float least;

  DESCENT_HOST_DEVICE void operator()(float& y, float x) const { y = x < least ? least : x; }
};

/// A layer with fewer outputs takes dot products with its weights as they are stored.
constexpr std::size_t min_kept_outputs = 16;

Dense::Dense(Storage& storage, const std::string& name, const DenseInputs& inputs,
             std::size_t outputs, const Initializer& init)
    : numbers_(inputs.numbers),
      input_is_rectified_(inputs.rectified),
      one_hot_(storage, inputs.categories, outputs),
      weight_(storage.add_weight(name + ".weight", {outputs, numbers_ + one_hot_.codes()}, init)),
      bias_(storage.add_weight(name + ".bias", {outputs}, init::Constant{})),
      output_(storage.add_buffer(outputs)),
      input_gradient_(storage.add_training_buffer(numbers_)),
      by_input_(storage.add_inference_scratch(
          outputs >= min_kept_outputs ? numbers_ * stride_for(outputs) : 0)) {}

Matrix Dense::number_columns(const Tensor& weights) const {
  return weights.matrix().col_range(0, numbers_);
}

Matrix Dense::code_columns(const Tensor& weights) const {
  return weights.matrix().col_range(numbers_, one_hot_.codes());
}

kernels::Factor Dense::right_factor(std::size_t rows, const Pass& pass) {
  // A product transposes the weights as it goes, which for a few rows is most of its work.
  constexpr std::size_t few_rows = 32;
  const ConstMatrix weights = number_columns(weight_.value);
  is_transposed_ = is_transposed_ && pass.repeats_weights;
  if (by_input_.data == nullptr || !pass.repeats_weights || rows > few_rows) {
    return kernels::transposed(weights);
  }
  const Matrix kept{by_input_.data, numbers_, weights.rows, stride_for(weights.rows)};
  if (!std::exchange(is_transposed_, true)) {
    pass.executor.transpose(weights, kept);
  }
  return kept;
}

Matrix Dense::sum(Matrix input, const Pass& pass, bool rectifies) {
  input_ = input;
  const Matrix output = output_.rows(input.rows);
  kernels::Product product{input, right_factor(input.rows, pass), output};
  product.rectify = rectifies;
  product.left_is_sparse = input_is_rectified_;
  product.allows_bf16 = pass.allows_bf16;
  if (one_hot_.codes() > 0) {
    one_hot_.gather(code_columns(weight_.value), bias_.in_every_row(), output, pass);
    product.accumulate = true;
  } else {
    product.bias = bias_.value.address();
  }
  pass.executor.multiply(product);
  return output;
}

Matrix Dense::finish(ConstMatrix sums, const Pass& pass) const {
  const Matrix output = output_.rows(sums.rows);
  pass.for_elements(SetToAtLeast{rectifies_ ? 0 : -INFINITY}, output, sums);
  return output;
}

Matrix Dense::backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) {
  pass.sum_over_rows(bias_, kernels::Itself(), gradient);
  if (weight_.trained) {  // dW = dy^T x
    pass.executor.multiply({.left = kernels::transposed(gradient),
                            .right = input_,
                            .result = number_columns(weight_.gradient),
                            .accumulate = pass.accumulate,
                            .left_is_sparse = rectifies_,
                            .allows_bf16 = pass.allows_bf16});
    if (one_hot_.codes() > 0) {
      one_hot_.scatter(gradient, code_columns(weight_.gradient), pass);
    }
  }
  const Matrix input_gradient = input_gradient_.rows(gradient.rows);
  if (wants_input_gradient) {  // dx = dy W
    pass.executor.multiply({.left = gradient,
                            .right = number_columns(weight_.value),
                            .result = input_gradient,
                            .gate = input_is_rectified_ ? input_ : ConstMatrix(),
                            .left_is_sparse = rectifies_,
                            .allows_bf16 = pass.allows_bf16});
  }
  return input_gradient;
}

Graph::Node Dense::describe(const Graph::Node& input, Graph& graph) {
  Graph::Node sums = graph.weight(bias_);
  for (const Graph::Node& picked :
       one_hot_.describe(weight_.name, code_columns(weight_.value), graph)) {
    sums = graph.add(sums, picked);
  }
  if (numbers_ > 0) {
    sums = graph.affine(input, graph.matrix(weight_.name, number_columns(weight_.value)), sums);
  }
  return rectifies_ ? graph.activate(kernels::Activation::relu, sums) : sums;
}

}  // namespace descent::nn

#include "descent/nn/dense.hpp"

#include "descent/kernels/product.hpp"

namespace descent::nn {

Dense::Dense(Storage& storage, const std::string& name, std::size_t inputs, std::size_t outputs,
             const Initializer& init)
    : weight_(storage.add_weight(name + ".weight", {outputs, inputs}, init)),
      bias_(storage.add_weight(name + ".bias", {outputs}, init::Constant{})),
      output_(storage.add_buffer(outputs)),
      input_gradient_(storage.add_training_buffer(inputs)) {}

Matrix Dense::forward(Matrix input, const Pass& pass) {
  input_ = input;
  const Matrix output = output_.rows(input.rows);
  kernels::multiply({.left = input,
                     .right = kernels::transposed(weight_.value.matrix()),
                     .result = output,
                     .bias = bias_.value.data()},
                    pass.team);
  return output;
}

Matrix Dense::backward(Matrix gradient, const Pass& pass, bool wants_input_gradient) {
  if (weight_.trained) {  // dW = dy^T x
    kernels::multiply({.left = kernels::transposed(gradient),
                       .right = input_,
                       .result = weight_.gradient.matrix(),
                       .accumulate = pass.accumulate},
                      pass.team);
  }
  pass.sum_over_rows(bias_, [](float dy) { return dy; }, gradient);
  const Matrix input_gradient = input_gradient_.rows(gradient.rows);
  if (wants_input_gradient) {  // dx = dy W
    kernels::multiply({gradient, weight_.value.matrix(), input_gradient}, pass.team);
  }
  return input_gradient;
}

}  // namespace descent::nn

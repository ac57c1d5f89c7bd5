#include "descent/nn/activation.hpp"

namespace descent::nn {

Activation::Activation(Storage& storage, kernels::Activation function, std::size_t width)
    : function_(function),
      output_(function == kernels::Activation::relu ? nullptr : &storage.add_buffer(width)) {}

Matrix Activation::forward(Matrix input, const Pass& pass) {
  input_ = input;
  const Matrix output = output_ != nullptr ? output_->rows(input.rows) : input;
  pass.for_row_blocks(input.cols, [&](std::size_t first, std::size_t count) {
    kernels::activate(function_, input.row_range(first, count), output.row_range(first, count));
  });
  return output;
}

Matrix Activation::backward(Matrix gradient, const Pass& pass, bool) {
  pass.for_row_blocks(gradient.cols, [&](std::size_t first, std::size_t count) {
    kernels::scale_by_slope(function_, input_.row_range(first, count),
                            gradient.row_range(first, count));
  });
  return gradient;
}

}  // namespace descent::nn

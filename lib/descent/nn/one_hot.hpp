#pragma once

#include "descent/nn/code_columns.hpp"
#include "descent/nn/layer.hpp"

namespace descent::nn {

/// Appends to its input an indicator for each code of each of the batch's categorical columns.
class OneHot final : public Layer {
 public:
  OneHot(Storage& storage, std::size_t inputs, CodeColumns columns);

  std::size_t width() const { return output_.width; }

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass&, bool) override {
    return gradient.col_range(0, inputs_);
  }

 private:
  std::size_t inputs_;
  CodeColumns columns_;
  const Buffer& output_;
};

}  // namespace descent::nn

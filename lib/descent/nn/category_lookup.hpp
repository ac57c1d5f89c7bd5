#pragma once

#include "descent/nn/code_columns.hpp"
#include "descent/nn/layer.hpp"

namespace descent::nn {

/// Appends to its input a learned vector for each column's category, and zeros for an unseen one.
class CategoryLookup final : public Layer {
 public:
  CategoryLookup(Storage& storage, std::size_t inputs, CodeColumns columns, std::size_t width);

  std::size_t width() const { return output_.width; }

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  std::size_t inputs_;
  CodeColumns columns_;
  const Weight& weight_;
  const Buffer& output_;
};

}  // namespace descent::nn

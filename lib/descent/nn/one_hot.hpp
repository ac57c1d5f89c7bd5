#pragma once

#include "descent/nn/code_columns.hpp"
#include "descent/nn/pass.hpp"

namespace descent::nn {

/// The part of a dense layer whose inputs are one-hot categories. Multiplying by a one-hot vector
/// just picks a column of the weights, so those vectors are never built.
class OneHot {
 public:
  OneHot(Storage& storage, CodeColumns columns, std::size_t units);

  std::size_t codes() const { return columns_.codes(); }

  /// Sets each output row to the bias plus the columns of `weights` that the row's codes pick.
  /// `weights` is [units, codes].
  void gather(ConstMatrix weights, ConstMatrix bias, Matrix output, const Pass& pass) const;
  /// Computes the gradient with respect to the weights from the gradient with respect to the
  /// output.
  void scatter(ConstMatrix gradient, Matrix weight_gradient, const Pass& pass) const;
  /// What `gather` adds to the bias, column by column.
  std::vector<Graph::Node> describe(const std::string& name, ConstMatrix weights,
                                    Graph& graph) const;

 private:
  /// [codes, units]: the weights or their gradient, with each code's numbers side by side.
  Matrix by_code() const { return {scratch_.data, codes(), units_, stride_for(units_)}; }

  CodeColumns columns_;
  std::size_t units_;
  const Scratch& scratch_;
};

}  // namespace descent::nn

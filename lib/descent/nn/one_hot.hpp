#pragma once

#include "descent/nn/code_columns.hpp"
#include "descent/nn/pass.hpp"

namespace descent::nn {

/// The part of a dense layer whose inputs are indicators of categories. To multiply by one is to
/// pick a column of the weights, so the indicators are never made.
class OneHot {
 public:
  OneHot(Storage& storage, CodeColumns columns, std::size_t units);

  std::size_t codes() const { return columns_.codes(); }

  /// output = bias + each row's columns of `weights`, which is [units, codes].
  void gather(ConstMatrix weights, ConstMatrix bias, Matrix output, const Pass& pass) const;
  /// The gradient by `weights`, from that by `output`.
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

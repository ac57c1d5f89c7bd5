#pragma once

#include <optional>

#include "descent/core/batch.hpp"
#include "descent/core/random.hpp"
#include "descent/kernels/elements.hpp"
#include "descent/kernels/executor.hpp"
#include "descent/nn/storage.hpp"

namespace descent::nn {

/// One trip of a batch through the network, forward and perhaps back. A layer touches numbers only
/// through the executor's loops, since they may lie on a GPU.
struct Pass {
  const Batch& batch;
  /// For the device of the batch and the network.
  kernels::Executor executor{};
  /// The step's stream of dropout masks. Without one, nothing is dropped.
  std::optional<Random> noise = std::nullopt;
  /// Add to the weights' gradients instead of replacing them.
  bool accumulate = false;
  /// The batch's share in the running statistics of batch normalization; 0 leaves them alone.
  float statistics_share = 0.1F;
  /// The last pass was a forward one with these weights, so what was derived from them still holds.
  bool repeats_weights = false;

  /// The executor's loop of this name.
  template <class Element, class... Matrices>
  void for_elements(Element element, Matrix result, Matrices... others) const {
    executor.for_elements(element, result, others...);
  }

  /// The executor's loop of this name, over the batch's rows.
  template <kernels::Cut By = kernels::Cut::rows, class Work, class... Operands>
  void for_rows(std::size_t width, Work work, Operands... operands) const {
    executor.for_rows<By>(batch.rows(), width, work, operands...);
  }

  /// If the weight is trained, its gradient gets each column's sum of `term(matrices(row,
  /// col)...)`.
  template <class Term, class... Matrices>
  void sum_over_rows(const Weight& weight, Term term, Matrices... matrices) const {
    executor.sum_columns(batch.rows(), {weight.gradient.address(), weight.gradient.size()},
                         accumulate, term, matrices...);
  }

  /// A column of each row's place in its table.
  MatrixView<const std::uint32_t> ids() const { return as_column(batch.ids); }
};

}  // namespace descent::nn

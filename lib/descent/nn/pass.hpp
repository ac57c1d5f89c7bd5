#pragma once

#include <optional>

#include "descent/core/batch.hpp"
#include "descent/core/random.hpp"
#include "descent/kernels/elements.hpp"
#include "descent/kernels/executor.hpp"
#include "descent/nn/storage.hpp"

namespace descent::nn {

/// The context of one forward pass of a batch, and of the backward pass that may follow. A layer
/// must access numbers only through the executor's loops, since they may be on a GPU.
struct Pass {
  const Batch& batch;
  /// Runs loops on the device that holds the batch and the network.
  kernels::Executor executor{};
  /// The random stream for this step's dropout masks. If it is empty, nothing is dropped.
  std::optional<Random> noise = std::nullopt;
  /// Whether the backward pass adds to the weights' gradients instead of replacing them.
  bool accumulate = false;
  /// The weight of this batch in the running statistics of batch normalization. With 0 they are not
  /// updated.
  float statistics_share = 0.1F;
  /// Whether the previous pass was a forward pass with the same weights. A layer may then reuse
  /// what it derived from them.
  bool repeats_weights = false;
  /// Whether the factors of large products may be rounded to bfloat16.
  bool allows_bf16 = false;

  /// Calls Executor::for_elements.
  template <class Element, class... Matrices>
  void for_elements(Element element, Matrix result, Matrices... others) const {
    executor.for_elements(element, result, others...);
  }

  /// Calls Executor::for_rows for the batch's rows.
  template <kernels::Cut By = kernels::Cut::rows, class Work, class... Operands>
  void for_rows(std::size_t width, Work work, Operands... operands) const {
    executor.for_rows<By>(batch.rows(), width, work, operands...);
  }

  /// Computes a weight's gradient: for each column, the sum of `term(matrices(row, col)...)` over
  /// the batch's rows. It does nothing if the weight is not trained.
  template <class Term, class... Matrices>
  void sum_over_rows(const Weight& weight, Term term, Matrices... matrices) const {
    executor.sum_columns(batch.rows(), {weight.gradient.address(), weight.gradient.size()},
                         accumulate, term, matrices...);
  }

  /// Each row's index in its table, as a matrix of one column.
  MatrixView<const std::uint32_t> ids() const { return as_column(batch.ids); }
};

}  // namespace descent::nn

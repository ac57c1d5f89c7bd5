#pragma once

#include <vector>

#include "descent/core/variable.hpp"

namespace descent::detail {

/// Copies of just the rows that a row-sparse gradient lists, of the variable and of its slots. The
/// dense update runs on them and they are written back, so no rule needs sparse code.
class SparseRows {
 public:
  /// Throws unless the gradient's rows and shape fit the variable.
  static void check(const Variable& variable, const Gradient& gradient);

  SparseRows(const Tensor& value, const std::vector<NamedTensor>& slots, const Gradient& gradient);

  const Tensor& value() const { return value_; }
  /// Repeated rows are summed.
  const Tensor& gradient() const { return gradient_; }
  const std::vector<NamedTensor>& slots() const { return slots_; }

  void write_back(const Tensor& value, const std::vector<NamedTensor>& slots) const;

 private:
  Tensor gather(const Tensor& whole) const;
  void scatter(const Tensor& part, const Tensor& whole) const;

  std::vector<std::size_t> rows_;
  Tensor value_;
  Tensor gradient_;
  std::vector<NamedTensor> slots_;
};

}  // namespace descent::detail

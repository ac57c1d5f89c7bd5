#include "descent/optim/sparse_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent::detail {
namespace {

Shape with_rows(Shape shape, std::size_t rows) {
  shape.front() = rows;
  return shape;
}

const std::vector<std::size_t>& listed_rows(const Gradient& gradient) {
  if (!gradient.rows) {
    throw Error("a dense gradient lists no rows");
  }
  return *gradient.rows;
}

}  // namespace

void SparseRows::check(const Variable& variable, const Gradient& gradient) {
  const std::string name = quote(variable.name);
  if (!variable.value.device().is_cpu() || !gradient.value.device().is_cpu()) {
    throw InputError(fmt::format(
        "the gradient of {} is row-sparse, which works only on the CPU; pass a dense one", name));
  }
  if (variable.value.shape().empty()) {
    throw InputError(fmt::format("{} is a scalar, so its gradient cannot be row-sparse", name));
  }
  const std::vector<std::size_t>& rows = listed_rows(gradient);
  const Shape expected = with_rows(variable.value.shape(), rows.size());
  if (gradient.value.shape() != expected) {
    throw InputError(
        fmt::format("the gradient of {} lists {} rows, so it needs the shape {}, not {}", name,
                    rows.size(), format_shape(expected), format_shape(gradient.value.shape())));
  }
  for (const std::size_t row : rows) {
    if (row >= variable.value.rows()) {
      throw InputError(fmt::format("the gradient of {} lists row {}, but there are only {} rows",
                                   name, row, variable.value.rows()));
    }
  }
}

SparseRows::SparseRows(const Tensor& value, const std::vector<NamedTensor>& slots,
                       const Gradient& gradient)
    : rows_(listed_rows(gradient)) {
  std::ranges::sort(rows_);
  rows_.erase(std::ranges::unique(rows_).begin(), rows_.end());

  value_ = gather(value);
  for (const auto& [name, slot] : slots) {
    slots_.push_back({name, slot.shape() == value.shape() ? gather(slot) : slot});
  }
  gradient_ = Tensor::zeros(value_.shape());
  const std::vector<std::size_t>& listed = listed_rows(gradient);
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const auto place = std::ranges::lower_bound(rows_, listed[i]) - rows_.begin();
    for (std::size_t col = 0; col < value.cols(); ++col) {
      gradient_(place, col) += gradient.value(i, col);
    }
  }
}

void SparseRows::write_back(const Tensor& value, const std::vector<NamedTensor>& slots) const {
  scatter(value_, value);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].tensor.shape() == value.shape()) {
      scatter(slots_[i].tensor, slots[i].tensor);
    }
  }
}

Tensor SparseRows::gather(const Tensor& whole) const {
  Tensor part = Tensor::zeros(with_rows(whole.shape(), rows_.size()));
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    for (std::size_t col = 0; col < whole.cols(); ++col) {
      part(i, col) = whole(rows_[i], col);
    }
  }
  return part;
}

void SparseRows::scatter(const Tensor& part, const Tensor& whole) const {
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    for (std::size_t col = 0; col < whole.cols(); ++col) {
      whole(rows_[i], col) = part(i, col);
    }
  }
}

}  // namespace descent::detail

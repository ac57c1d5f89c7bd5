#include "descent/optim/accumulator.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/elementwise.hpp"

namespace descent {
namespace {

Tensor in_layout_of(const Tensor& model, const Tensor& tensor) {
  if (tensor.layout() == model.layout()) {
    return tensor;
  }
  Tensor copy = model.clone();
  copy.assign(tensor);
  return copy;
}

}  // namespace

void GradientAccumulator::add(const Gradients& gradients, double rows) {
  if (!std::isfinite(rows) || rows < 0) {
    throw InputError(fmt::format("a batch cannot have {} rows", rows));
  }
  for (const Gradient& gradient : gradients) {
    const auto sum = sums_.find(gradient.name);
    if (gradient.rows) {
      throw InputError(
          fmt::format("the gradient of {} is row-sparse; only dense ones can be averaged",
                      quote(gradient.name)));
    }
    if (sum != sums_.end() && sum->second.is_begun &&
        sum->second.total.shape() != gradient.value.shape()) {
      throw InputError(fmt::format("the gradient of {} had the shape {}, and now has {}",
                                   quote(gradient.name), format_shape(sum->second.total.shape()),
                                   format_shape(gradient.value.shape())));
    }
  }
  if (rows == 0) {
    return;
  }
  rows_ += rows;
  for (const Gradient& gradient : gradients) {
    Sum& sum = sums_[gradient.name];
    if (sum.total.shape() != gradient.value.shape()) {
      sum.total = gradient.value.clone();
    }
    const auto add_part = [weight = static_cast<float>(rows), is_begun = sum.is_begun](float& total,
                                                                                       float part) {
      total = (is_begun ? total : 0) + weight * part;
    };
    kernels::for_each_element(Team::solo(), sum.total.size(), add_part, sum.total.data(),
                              in_layout_of(sum.total, gradient.value).data());
    sum.is_begun = true;
  }
}

const Gradients& GradientAccumulator::take_mean() {
  mean_.clear();
  for (auto& [name, sum] : sums_) {
    if (std::exchange(sum.is_begun, false)) {
      const auto divide = [rows = static_cast<float>(rows_)](float& total) { total /= rows; };
      kernels::for_each_element(Team::solo(), sum.total.size(), divide, sum.total.data());
      mean_.push_back({name, sum.total});
    }
  }
  rows_ = 0;
  return mean_;
}

}  // namespace descent

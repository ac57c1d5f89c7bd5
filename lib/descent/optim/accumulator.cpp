#include "descent/optim/accumulator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/elements.hpp"
#include "descent/kernels/executor.hpp"

namespace descent {

struct AddWeighted {
  bool continues;
  float rows;

  DESCENT_HOST_DEVICE void operator()(float& total, float g) const {
    total = (continues ? total : 0) + rows * g;
  }
};

void check_rows(double rows) {
  if (!std::isfinite(rows) || rows < 0) {
    throw InputError(fmt::format("a batch cannot have {} rows", rows));
  }
}

void GradientAccumulator::check(const Gradient& gradient) const {
  if (gradient.rows) {
    throw InputError(fmt::format(
        "the gradient of {} is row-sparse; only dense ones can be averaged", quote(gradient.name)));
  }
  const auto place = places_.find(gradient.name);
  if (place == places_.end() || !is_begun_[place->second]) {
    return;
  }
  if (const Shape& shape = sums_[place->second].value.shape(); shape != gradient.value.shape()) {
    throw InputError(fmt::format("the gradient of {} had the shape {}, and now has {}",
                                 quote(gradient.name), format_shape(shape),
                                 format_shape(gradient.value.shape())));
  }
}

void GradientAccumulator::add(std::span<const Gradient> gradients, double rows) {
  check_rows(rows);
  if (rows == 0) {
    return;
  }
  for (const Gradient& gradient : gradients) {
    check(gradient);
  }
  rows_ += rows;
  for (const Gradient& gradient : gradients) {
    add_one(gradient, static_cast<float>(rows));
  }
}

void GradientAccumulator::add_one(const Gradient& gradient, float rows) {
  const auto [entry, is_new] = places_.try_emplace(gradient.name, sums_.size());
  if (is_new) {
    sums_.push_back({gradient.name, Tensor()});
    is_begun_.push_back(false);
  }
  Tensor& sum = sums_[entry->second].value;
  if (sum.shape() != gradient.value.shape()) {
    sum = Tensor::zeros(gradient.value.shape(), gradient.value.layout(), device_);
  }
  const auto add_part = [&](const Tensor& part) {
    kernels::Executor(device_).map(sum.size(), AddWeighted{is_begun_[entry->second], rows},
                                   kernels::writes(sum), kernels::reads(part));
  };
  if (gradient.value.layout() == sum.layout() && gradient.value.device() == device_) {
    add_part(gradient.value);
  } else {
    const Tensor like_sum = Tensor::zeros_like(sum);
    like_sum.assign(gradient.value);
    add_part(like_sum);
  }
  is_begun_[entry->second] = true;
}

const Gradients& GradientAccumulator::take_mean() {
  const bool has_all = std::ranges::count(is_begun_, false) == 0;
  const kernels::DivideBy divide{static_cast<float>(rows_)};
  partial_.clear();
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    if (is_begun_[i]) {
      kernels::Executor(device_).map(sums_[i].value.size(), divide,
                                     kernels::writes(sums_[i].value));
    }
    if (is_begun_[i] && !has_all) {
      partial_.push_back(sums_[i]);
    }
  }
  discard();
  return has_all ? sums_ : partial_;
}

void GradientAccumulator::discard() {
  is_begun_.assign(is_begun_.size(), false);
  rows_ = 0;
}

}  // namespace descent

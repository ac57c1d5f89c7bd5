#include "descent/report/tensor_probe.hpp"

#include <algorithm>
#include <cmath>

#include "descent/core/error.hpp"
#include "descent/kernels/total.hpp"
#include "descent/report/chart.hpp"

namespace descent {
namespace {

double euclidean_norm(const Tensor& tensor) { return std::sqrt(kernels::sum_of_squares(tensor)); }

template <class Sample>
void keep_at_stride(std::vector<Sample>& samples, const std::vector<std::int64_t>& steps,
                    std::int64_t stride) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] % stride == 0) {
      samples[kept++] = samples[i];
    }
  }
  samples.resize(kept);
}

void restore_samples(std::vector<double>& samples, const Value& saved, std::size_t tensor,
                     std::size_t count) {
  const std::vector<double> numbers = tensor < saved.entries().size()
                                          ? numbers_in(saved.entries()[tensor].value)
                                          : std::vector<double>();
  if (numbers.size() < count) {
    throw InputError("a tensor lacks samples");
  }
  samples.assign(numbers.data(), numbers.data() + count);
}

}  // namespace

TensorProbe::TensorProbe(const Variables& variables, const Gradients& gradients)
    : stride_(variables.front().value.device().is_cpu() ? min_stride : min_gpu_stride) {
  steps_.reserve(max_samples);
  auto gradient = gradients.begin();
  for (const Variable& variable : variables) {
    if (gradient != gradients.end() && gradient->name == variable.name) {
      tensors_.push_back(
          {variable.name, variable.value, gradient++->value, variable.value.clone()});
      tensors_.back().gradient_norms.reserve(max_samples);
      tensors_.back().update_ratios.reserve(max_samples);
    }
  }
}

void TensorProbe::Watched::measure() {
  const double weight_norm = euclidean_norm(earlier);
  kernels::Executor(value.device())
      .map(value.size(), kernels::AddMultiple{-1}, kernels::writes(earlier), kernels::reads(value));
  gradient_norms.push_back(euclidean_norm(gradient));
  update_ratios.push_back(euclidean_norm(earlier) / weight_norm);
}

void TensorProbe::before(std::int64_t step) {
  if (!samples(step)) {
    return;
  }
  for (const Watched& tensor : tensors_) {
    tensor.earlier.assign(tensor.value);
  }
}

void TensorProbe::after(std::int64_t step) {
  if (!samples(step)) {
    return;
  }
  steps_.push_back(step);
  std::ranges::for_each(tensors_, &Watched::measure);
  while (steps_.size() >= max_samples) {
    thin_out();
  }
}

void TensorProbe::thin_out() {
  stride_ *= 2;
  for (Watched& tensor : tensors_) {
    keep_at_stride(tensor.gradient_norms, steps_, stride_);
    keep_at_stride(tensor.update_ratios, steps_, stride_);
  }
  keep_at_stride(steps_, steps_, stride_);
}

Value TensorProbe::to_value() const {
  Value norms = Value::map();
  Value ratios = Value::map();
  for (const Watched& tensor : tensors_) {
    norms.entries().push_back({tensor.name, Value::list_of(tensor.gradient_norms)});
    ratios.entries().push_back({tensor.name, Value::list_of(tensor.update_ratios)});
  }
  Value value = Value::map({{"stride", stride_}, {"steps", Value::list_of(steps_)}});
  value.set("gradient_norm", std::move(norms));
  value.set("update_ratio", std::move(ratios));
  return value;
}

void TensorProbe::restore(const Value& saved, std::int64_t step) {
  stride_ = std::max(stride_, saved.at("stride").integer());
  for (const Value& sampled : saved.at("steps").items()) {
    if (sampled.integer() < step) {
      steps_.push_back(sampled.integer());
    }
  }
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    restore_samples(tensors_[i].gradient_norms, saved.at("gradient_norm"), i, steps_.size());
    restore_samples(tensors_[i].update_ratios, saved.at("update_ratio"), i, steps_.size());
  }
}

}  // namespace descent

#include "descent/nn/storage.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent::nn {

std::size_t stride_for(std::size_t width) {
  constexpr std::size_t line = 16;
  return (((width + line - 1) / line) | 1U) * line;
}

double Weight::size() const {
  double elements = 1;
  for (const std::size_t extent : shape) {
    elements *= static_cast<double>(extent);
  }
  return elements;
}

Initializer uniform_for_fan(std::size_t fan) {
  const double bound = 1 / std::sqrt(fan);
  return init::Uniform{.low = -bound, .high = bound};
}

Weight& Storage::add_weight(std::string name, Shape shape, Initializer init) {
  weights_.push_back({std::move(name), std::move(shape), std::move(init)});
  return weights_.back();
}

Weight& Storage::add_fitted(std::string name, Shape shape, double start) {
  Weight& weight = add_weight(std::move(name), std::move(shape), init::Constant{start});
  weight.fitted = true;
  return weight;
}

const Scratch& Storage::add_scratch(std::size_t size) {
  scratches_.push_back({.size = size});
  return scratches_.back();
}

const Scratch& Storage::add_inference_scratch(std::size_t size) {
  return scratches_.emplace_back(Scratch{.size = size, .for_inference = true});
}

const Buffer& Storage::add_buffer(std::size_t width) {
  buffers_.push_back({.width = width});
  return buffers_.back();
}

const Buffer& Storage::add_training_buffer(std::size_t width) {
  buffers_.push_back({.width = width, .for_training = true});
  return buffers_.back();
}

double Storage::bytes_per_row() const {
  double floats = 0;
  for (const Buffer& buffer : buffers_) {
    floats += static_cast<double>(stride_for(buffer.width));
  }
  return floats * sizeof(float);
}

double Storage::scratch_bytes() const {
  double floats = 0;
  for (const Scratch& scratch : scratches_) {
    floats += static_cast<double>(scratch.size);
  }
  return floats * sizeof(float);
}

void Storage::bind(const Variables& variables, std::size_t max_rows, bool training) {
  bind_weights(variables, training);
  const Device& device = weights_.front().value.device();
  allocate_buffers(max_rows, training, device);
  scratch_memory_.clear();
  for (Scratch& scratch : scratches_) {
    const bool is_used =
        !scratch.for_inference || (!training && device.is_cpu() && scratch.size > 0);
    scratch.data =
        is_used
            ? scratch_memory_.emplace_back(Tensor::zeros({scratch.size}, Layout::row_major, device))
                  .address()
            : nullptr;
  }
  for (auto& [bytes, memory] : constants_) {
    memory = device.allocate(bytes.size());
    device.copy(memory.get(), Device(), bytes.data(), bytes.size());
  }
}

void Storage::bind_weights(const Variables& variables, bool training) {
  std::unordered_map<std::string_view, const Variable*> by_name;
  for (const Variable& variable : variables) {
    by_name[variable.name] = &variable;
  }
  gradients_.clear();
  for (Weight& weight : weights_) {
    const Variable* variable = by_name[weight.name];
    if (variable == nullptr || variable->value.shape() != weight.shape ||
        variable->value.layout() != Layout::row_major) {
      throw InputError(fmt::format("the network needs a row-major tensor {} of the shape {}",
                                   quote(weight.name), format_shape(weight.shape)));
    }
    weight.value = variable->value;
    weight.trained = training && variable->trainable && !weight.fitted;
    weight.gradient = weight.trained ? Tensor::zeros_like(weight.value) : Tensor();
    if (weight.trained) {
      gradients_.push_back({weight.name, weight.gradient});
    }
  }
}

void Storage::allocate_buffers(std::size_t max_rows, bool training, const Device& device) {
  std::size_t floats_per_row = 0;
  for (Buffer& buffer : buffers_) {
    buffer.stride = training || !buffer.for_training ? stride_for(buffer.width) : 0;
    floats_per_row += buffer.stride;
  }
  buffer_memory_ = Tensor::zeros({max_rows, floats_per_row}, Layout::row_major, device);
  float* next = buffer_memory_.address();
  for (Buffer& buffer : buffers_) {
    buffer.data = next;
    next += max_rows * buffer.stride;
  }
}

}  // namespace descent::nn

#pragma once

#include <deque>
#include <string>

#include "descent/core/initializer.hpp"
#include "descent/core/variable.hpp"

namespace descent::nn {

/// A learned tensor. A layer describes it; Storage::bind gives it memory.
struct Weight {
  std::string name;
  Shape shape;
  Initializer init;
  /// Whether the weight is computed from the training rows, and not updated by the optimizer.
  bool fitted = false;

  Tensor value{};
  /// Empty unless `trained`.
  Tensor gradient{};
  bool trained = false;

  /// The number of elements. It is a double because a weight that is not yet allocated may be
  /// larger than any machine can hold.
  double size() const;
  /// The value as a matrix whose rows are all the same.
  ConstMatrix in_every_row() const { return {value.address(), 1, value.size(), 0}; }
};

/// Draws uniformly between -1 / sqrt(fan) and 1 / sqrt(fan).
Initializer uniform_for_fan(std::size_t fan);

/// Working memory of a layer, whose size does not depend on the batch size.
struct Scratch {
  std::size_t size = 0;
  bool for_inference = false;
  float* data = nullptr;

  /// As a matrix whose rows are all the same.
  ConstMatrix in_every_row() const { return {data, 1, size, 0}; }
};

/// Constant data that a layer supplies when it is built, and later reads on its device.
struct Constants {
  std::vector<std::byte> bytes;
  std::shared_ptr<void> memory{};

  /// On the device, as a matrix whose rows are all the same.
  template <class T = float>
  MatrixView<const T> in_every_row() const {
    return {static_cast<const T*>(memory.get()), 1, bytes.size() / sizeof(T), 0};
  }
};

/// The row stride for a matrix of this width. It is an odd number of cache lines, so that a
/// column's elements spread over all the cache's sets.
std::size_t stride_for(std::size_t width);

/// Numbers that a layer keeps for each row of a batch.
struct Buffer {
  std::size_t width = 0;
  bool for_training = false;

  float* data = nullptr;
  std::size_t stride = 0;

  Matrix rows(std::size_t count) const { return {data, count, width, stride}; }
};

/// All the memory of one network. The layers first declare what they need, so that the total size
/// is known before `bind` allocates it.
class Storage {
 public:
  Weight& add_weight(std::string name, Shape shape, Initializer init);
  Weight& add_fitted(std::string name, Shape shape, double start = 0);
  const Scratch& add_scratch(std::size_t size);
  /// Adds memory that only speeds up predictions on the CPU. Elsewhere its `data` stays null.
  const Scratch& add_inference_scratch(std::size_t size);
  template <class T>
  const Constants& add_constants(const std::vector<T>& items) {
    const auto bytes = std::as_bytes(std::span(items));
    return constants_.emplace_back(Constants{{bytes.begin(), bytes.end()}});
  }
  const Buffer& add_buffer(std::size_t width);
  /// Adds a buffer that only the backward pass needs.
  const Buffer& add_training_buffer(std::size_t width);

  const std::deque<Weight>& weights() const { return weights_; }
  double bytes_per_row() const;
  double scratch_bytes() const;

  /// Binds each weight to the variable of the same name, whose memory it shares. With `training`,
  /// the trainable weights also get gradients. All other memory is allocated on the variables'
  /// device.
  void bind(const Variables& variables, std::size_t max_rows, bool training);

  const Gradients& gradients() const { return gradients_; }

 private:
  void bind_weights(const Variables& variables, bool training);
  void allocate_buffers(std::size_t max_rows, bool training, const Device& device);

  // Layers keep references into these, which a deque never moves.
  std::deque<Weight> weights_;
  std::deque<Buffer> buffers_;
  std::deque<Scratch> scratches_;
  std::deque<Constants> constants_;
  Gradients gradients_;
  Tensor buffer_memory_;
  std::vector<Tensor> scratch_memory_;
};

}  // namespace descent::nn

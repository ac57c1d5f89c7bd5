#pragma once

#include "descent/core/value.hpp"
#include "descent/core/variable.hpp"

namespace descent {

/// Measures each trained tensor's gradient norm and update-to-weight ratio at every so many steps.
/// When there are too many samples, every other one goes and the stride doubles.
class TensorProbe {
 public:
  static constexpr std::size_t max_samples = 128;
  /// A sample reads the weights a few times over, which costs about as much as the cheapest step.
  static constexpr std::int64_t min_stride = 32;
  /// On a GPU it waits for each sum, which costs as much as twenty steps.
  static constexpr std::int64_t min_gpu_stride = 512;

  /// Both are read at each sample, and must outlive this. The gradients are in the variables'
  /// order.
  TensorProbe(const Variables& variables, const Gradients& gradients);

  bool samples(std::int64_t step) const { return step % stride_ == 0; }
  /// To be called around each step. On the CPU, neither allocates.
  void before(std::int64_t step);
  void after(std::int64_t step);

  /// `stride`, `steps`, and by tensor `gradient_norm` and `update_ratio`.
  Value to_value() const;
  /// Takes up the samples from before this step.
  void restore(const Value& saved, std::int64_t step);

 private:
  struct Watched {
    std::string name;
    Tensor value;
    Tensor gradient;
    Tensor earlier;
    std::vector<double> gradient_norms{};
    std::vector<double> update_ratios{};

    void measure();
  };

  void thin_out();

  std::int64_t stride_;
  std::vector<std::int64_t> steps_;
  std::vector<Watched> tensors_;
};

}  // namespace descent

#pragma once

#include <cmath>
#include <functional>

#include "descent/kernels/elements.hpp"
#include "descent/kernels/executor.hpp"

namespace descent::kernels {

/// A sum over the elements of any number of arrays, in double. A GPU is waited for only once, when
/// the value is asked for. On the CPU it allocates nothing.
class Total {
 public:
  /// Adds `term(arrays[i]...)` for each i below `size`. The arrays lie on the device.
  template <class Term, class... Numbers>
  Total& add(const Device& device, std::size_t size, Term term, const Numbers*... arrays) {
    double sum = 0;
    const std::span<double> sums = device.is_cpu() ? std::span(&sum, 1) : reserve(device, size);
    Executor(device).run(SumElements<Term, Numbers...>{size, sums, term, {arrays...}}, [&] {
      return std::array{access_to(sums.data(), sums.size()), access_to(arrays, size)...};
    });
    value_ += sum;
    return *this;
  }

  Total& add_squares(const Device& device, std::size_t size, const float* array);
  Total& add_squares(const Tensor& tensor) {
    return add_squares(tensor.device(), tensor.size(), tensor.address());
  }

  double value();

 private:
  std::span<double> reserve(const Device& device, std::size_t size);

  double value_ = 0;
  Device device_;
  DeviceArray<double> partial_sums_;
  std::size_t used_ = 0;
};

double sum_of_squares(const Tensor& tensor);

/// The first of the items whose `tensor_of(item)` holds NaN or an infinity, or else their end.
template <class Items, class TensorOf>
auto find_not_finite(const Items& items, TensorOf tensor_of,
                     ThreadPool& pool = ThreadPool::solo()) {
  // One look at all that lies on a GPU spares a wait for each tensor.
  Total on_gpu;
  for (const auto& item : items) {
    if (const Tensor& tensor = std::invoke(tensor_of, item); !tensor.device().is_cpu()) {
      on_gpu.add_squares(tensor);
    }
  }
  const bool gpu_is_finite = std::isfinite(on_gpu.value());
  return std::ranges::find_if_not(items, [&](const auto& item) {
    const Tensor& tensor = std::invoke(tensor_of, item);
    return tensor.device().is_cpu() ? all_finite(tensor.values(), pool)
                                    : gpu_is_finite || std::isfinite(sum_of_squares(tensor));
  });
}

}  // namespace descent::kernels

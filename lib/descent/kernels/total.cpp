#include "descent/kernels/total.hpp"

#include <numeric>

namespace descent::kernels {
namespace {

constexpr std::size_t max_partial_sums = 1024;

}  // namespace

Total& Total::add_squares(const Device& device, std::size_t size, const float* array) {
  return add(device, size, Square(), array);
}

std::span<double> Total::reserve(const Device& device, std::size_t size) {
  constexpr std::size_t block_elements = 4096;
  constexpr std::size_t max_blocks = 256;
  const std::size_t count = std::clamp<std::size_t>(size / block_elements, 1, max_blocks);
  if (device != device_ || used_ + count > max_partial_sums) {
    value();
    device_ = device;
    partial_sums_ = {max_partial_sums, device};
  }
  used_ += count;
  return {partial_sums_.data() + used_ - count, count};
}

double Total::value() {
  if (used_ > 0) {
    std::vector<double> sums(std::exchange(used_, 0));
    partial_sums_.read(sums);
    value_ = std::accumulate(sums.begin(), sums.end(), value_);
  }
  return value_;
}

double sum_of_squares(const Tensor& tensor) { return Total().add_squares(tensor).value(); }

}  // namespace descent::kernels

#include "descent/nn/dropout.hpp"

namespace descent::nn {

struct DropUnits {
  Random masks;
  std::uint32_t threshold;
  float scale;

  /// MurmurHash3's finalizer on a Weyl sequence. In 32 bits it vectorises on every target.
  static constexpr std::uint32_t random_bits(std::uint32_t key, std::uint32_t index) {
    std::uint32_t word = key + index * 0x9E3779B9U;
    word = (word ^ (word >> 16U)) * 0x85EBCA6BU;
    word = (word ^ (word >> 13U)) * 0xC2B2AE35U;
    return word ^ (word >> 16U);
  }

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> units,
                                      std::span<const std::uint32_t> id) const {
    const auto key = static_cast<std::uint32_t>(masks.fork(id[0]).bits());
    // With a copy of `scale`, the choice loads nothing, so the loop vectorises.
    lanes.set(units, [&, kept = scale](std::size_t col) {
      const bool dropped = random_bits(key, static_cast<std::uint32_t>(col)) < threshold;
      return units[col] * (dropped ? 0 : kept);
    });
  }
};

Matrix Dropout::forward(Matrix input, const Pass& pass) {
  if (pass.noise) {
    const DropUnits drop{.masks = pass.noise->fork(stream_),
                         .threshold = static_cast<std::uint32_t>(rate_ * 0x1p32),
                         .scale = static_cast<float>(1 / (1 - rate_))};
    pass.for_rows<kernels::Cut::columns>(input.cols, drop, input, pass.ids());
  }
  return input;
}

Graph::Node Dropout::describe(const Graph::Node& input, Graph&) { return input; }

}  // namespace descent::nn

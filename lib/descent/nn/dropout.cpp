#include "descent/nn/dropout.hpp"

namespace descent::nn {
namespace {

/// MurmurHash3's finalizer on a Weyl sequence. In 32 bits it vectorises on every target.
std::uint32_t random_bits(std::uint32_t key, std::uint32_t index) {
  std::uint32_t word = key + index * 0x9E3779B9U;
  word = (word ^ (word >> 16U)) * 0x85EBCA6BU;
  word = (word ^ (word >> 13U)) * 0xC2B2AE35U;
  return word ^ (word >> 16U);
}

}  // namespace

Matrix Dropout::forward(Matrix input, const Pass& pass) {
  if (!pass.noise) {
    return input;
  }
  const Random masks = pass.noise->fork(stream_);
  const auto threshold = static_cast<std::uint32_t>(rate_ * 0x1p32);
  const auto scale = static_cast<float>(1 / (1 - rate_));

  pass.for_strips(input.cols, [&](std::size_t first, std::size_t count) {
    const auto begin = static_cast<std::uint32_t>(first);
    const auto width = static_cast<std::uint32_t>(count);
    kernels::vectorised([=, ids = pass.batch.ids] {
      for (std::size_t row = 0; row < input.rows; ++row) {
        const auto key = static_cast<std::uint32_t>(masks.fork(ids[row]).bits());
        float* numbers = &input(row, first);
        for (std::uint32_t col = 0; col < width; ++col) {
          numbers[col] *= random_bits(key, begin + col) < threshold ? 0 : scale;
        }
      }
    });
  });
  return input;
}

Graph::Node Dropout::describe(const Graph::Node& input, Graph&) { return input; }

}  // namespace descent::nn

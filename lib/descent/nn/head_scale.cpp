#include "descent/nn/head_scale.hpp"

#include <numeric>

namespace descent::nn {
namespace {

std::size_t total_of(const Shape& vectors) { return std::reduce(vectors.begin(), vectors.end()); }

/// One draw for each vector. Heads that scrambled the inside of an embedding could hardly share it.
struct NormalByVector {
  static constexpr std::string_view type = "normal_by_vector";
  Shape vectors;

  void declare(Options&) {}
  void fill(const Tensor& tensor, Random& random) const {
    float* next = tensor.data();
    for (std::size_t head = 0; head < tensor.rows(); ++head) {
      for (const std::size_t width : vectors) {
        next = std::fill_n(next, width, static_cast<float>(random.normal()));
      }
    }
  }
};

}  // namespace

HeadScale::HeadScale(Storage& storage, const std::string& name, std::size_t heads,
                     const Shape& vectors, const std::size_t& head)
    : head_(head),
      weight_(storage.add_weight(name + ".weight", {heads, total_of(vectors)},
                                 NormalByVector{vectors})),
      output_(storage.add_buffer(total_of(vectors))) {}

std::size_t HeadScale::head_of(std::size_t row, const Pass& pass) const {
  if (!pass.noise) {
    return head_;
  }
  // Dropout forks the same stream by the numbers of the layers.
  constexpr std::uint64_t beyond_layers = UINT64_MAX;
  return pass.noise->fork(beyond_layers).fork(pass.batch.ids[row]).below(weight_.value.rows());
}

Matrix HeadScale::forward(Matrix input, const Pass& pass) {
  input_ = input;
  const Matrix output = output_.rows(input.rows);
  pass.for_rows(input.cols, [this, &pass, input, output](std::size_t row) {
    const float* factors = &weight_.value(head_of(row, pass), 0);
    DESCENT_INDEPENDENT
    for (std::size_t col = 0; col < input.cols; ++col) {
      output(row, col) = input(row, col) * factors[col];
    }
  });
  return output;
}

Matrix HeadScale::backward(Matrix gradient, const Pass& pass, bool) {
  pass.start_sums(weight_);
  kernels::vectorised([this, &pass, gradient, input = input_] {
    for (std::size_t row = 0; row < gradient.rows; ++row) {
      const std::size_t head = head_of(row, pass);
      if (weight_.trained) {
        float* sums = &weight_.gradient(head, 0);
        DESCENT_INDEPENDENT
        for (std::size_t col = 0; col < gradient.cols; ++col) {
          sums[col] += gradient(row, col) * input(row, col);
        }
      }
      const float* factors = &weight_.value(head, 0);
      DESCENT_INDEPENDENT
      for (std::size_t col = 0; col < gradient.cols; ++col) {
        gradient(row, col) *= factors[col];
      }
    }
  });
  return gradient;
}

Graph::Node HeadScale::describe(const Graph::Node& input, Graph& graph) {
  return graph.multiply(input,
                        graph.matrix(weight_.name, weight_.value.matrix().row_range(head_, 1)));
}

}  // namespace descent::nn

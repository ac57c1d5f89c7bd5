#include "descent/nn/head_scale.hpp"

#include <numeric>

namespace descent::nn {

struct ChooseHead {
  /// Without a stream to draw from, every row goes through the head `fixed`.
  std::optional<Random> draws;
  std::size_t fixed;
  std::size_t heads;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> head,
                                      std::span<const std::uint32_t> id) const {
    lanes.set(head, [&](std::size_t) {
      return static_cast<float>(draws ? draws->fork(id[0]).below(heads) : fixed);
    });
  }
};

struct ScaleByHead {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> to,
                                      std::span<const float> from, std::span<const float> head,
                                      ConstMatrix weights) const {
    const float* factors = &weights(static_cast<std::int32_t>(head[0]), 0);
    lanes.set(to, [&](std::size_t col) { return from[col] * factors[col]; });
  }
};

struct GradientsByHead {
  static constexpr std::size_t taps = 1;

  ConstMatrix weights;
  ConstMatrix heads;
  ConstMatrix gradient;
  ConstMatrix input;

  constexpr kernels::KeyRange keys(std::size_t) const { return {0, weights.rows}; }
  constexpr std::int32_t key(std::size_t row, std::size_t) const {
    return static_cast<std::int32_t>(heads(row, 0));
  }
  constexpr float value(std::size_t row, std::size_t, std::size_t, std::size_t col) const {
    return gradient(row, col) * input(row, col);
  }
};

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
      heads_(storage.add_buffer(1)),
      output_(storage.add_buffer(total_of(vectors))) {}

void HeadScale::scale(Matrix to, ConstMatrix from, const Pass& pass) const {
  pass.for_rows(to.cols, ScaleByHead(), to, from, read_only(heads_.rows(to.rows)),
                kernels::whole(read_only(weight_.value.matrix())));
}

Matrix HeadScale::forward(Matrix input, const Pass& pass) {
  // Dropout forks the same stream by the numbers of the layers.
  constexpr std::uint64_t beyond_layers = UINT64_MAX;
  const auto draws = pass.noise ? std::optional(pass.noise->fork(beyond_layers)) : std::nullopt;
  pass.for_rows(1, ChooseHead{draws, head_, weight_.value.rows()}, heads_.rows(input.rows),
                pass.ids());
  input_ = input;
  const Matrix output = output_.rows(input.rows);
  scale(output, input, pass);
  return output;
}

Matrix HeadScale::backward(Matrix gradient, const Pass& pass, bool) {
  if (weight_.trained) {
    pass.executor.scatter<GradientsByHead>(
        {gradient.rows, 1, weight_.value.rows()}, weight_.gradient.matrix(), pass.accumulate,
        weight_.value.matrix(), heads_.rows(gradient.rows), gradient, input_);
  }
  scale(gradient, gradient, pass);
  return gradient;
}

Graph::Node HeadScale::describe(const Graph::Node& input, Graph& graph) {
  return graph.multiply(input,
                        graph.matrix(weight_.name, weight_.value.matrix().row_range(head_, 1)));
}

}  // namespace descent::nn

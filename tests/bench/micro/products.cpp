// The matrix products of a training step, each alone and with its factors in the cache.

#include <fmt/format.h>

#include "bench/micro/suites.hpp"
#include "descent/kernels/product.hpp"
#include "descent/nn/storage.hpp"

namespace descent::bench {
namespace {

enum class Role : std::uint8_t { forward, weight_gradient, input_gradient };

struct LayerSize {
  std::size_t rows;
  std::size_t inputs;
  std::size_t outputs;
};

/// A dense layer's matrices, laid out as in a network.
class LayerMemory {
 public:
  explicit LayerMemory(LayerSize size)
      : weight_(Tensor::zeros({size.outputs, size.inputs})), bias_(Tensor::zeros({size.outputs})) {
    const nn::Buffer& input = storage_.add_buffer(size.inputs);
    const nn::Buffer& output = storage_.add_buffer(size.outputs);
    storage_.bind({}, size.rows, /*training=*/true);
    input_ = input.rows(size.rows);
    output_ = output.rows(size.rows);
    for (const Matrix matrix : {input_, output_, weight_.matrix()}) {
      fill_varied(matrix);
    }
  }

  /// Each gradient takes the place of the matrix whose gradient it is.
  kernels::Product product(Role role) const {
    if (role == Role::forward) {
      return {input_, kernels::transposed(weight_.matrix()), output_, bias_.data()};
    }
    if (role == Role::weight_gradient) {
      return {kernels::transposed(output_), input_, weight_.matrix()};
    }
    return {output_, weight_.matrix(), input_};
  }

 private:
  nn::Storage storage_;
  Tensor weight_;
  Tensor bias_;
  Matrix input_;
  Matrix output_;
};

void measure_product(benchmark::State& state, LayerSize size, Role role) {
  ThreadPool pool(state.range(0));
  const LayerMemory memory(size);
  const kernels::Product product = memory.product(role);
  for ([[maybe_unused]] auto iteration : state) {
    kernels::multiply(product, pool);
  }
  state.counters["flops"] = per_second(2 * size.rows * size.inputs * size.outputs);
}

void add_workload(std::string_view workload, std::size_t rows,
                  const std::vector<std::size_t>& widths) {
  for (std::size_t layer = 0; layer + 1 < widths.size(); ++layer) {
    const LayerSize size{rows, widths[layer], widths[layer + 1]};
    const auto add_role = [&](std::string_view name, Role role) {
      add(fmt::format("product/{}/{}-{}/{}", workload, size.inputs, size.outputs, name),
          [=](benchmark::State& state) { measure_product(state, size, role); })
          ->ArgName("threads")
          ->DenseRange(1, 2);
    };
    add_role("forward", Role::forward);
    add_role("weight_gradient", Role::weight_gradient);
    if (layer > 0) {  // The data needs no gradient.
      add_role("input_gradient", Role::input_gradient);
    }
  }
}

}  // namespace

void add_products() {
  add_workload("tiny", 32, {16, 64, 64, 4});
  add_workload("tabular", 256, {108, 256, 256, 2});
  add_workload("wide", 128, {784, 256, 128, 10});
}

}  // namespace descent::bench

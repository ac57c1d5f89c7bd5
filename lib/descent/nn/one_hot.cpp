#include "descent/nn/one_hot.hpp"

namespace descent::nn {

struct AddCodeWeights {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> output,
                                      std::span<const float> bias,
                                      std::span<const std::int32_t> codes,
                                      MatrixView<const CodeColumn> columns,
                                      ConstMatrix by_code) const {
    lanes.set(output, [&](std::size_t unit) { return bias[unit]; });
    for (std::size_t i = 0; i < columns.rows; ++i) {
      if (const std::int32_t code = codes[columns(i, 0).place]; code != unseen_category) {
        const float* weights = &by_code(columns(i, 0).first_code + code, 0);
        lanes.set(output, [&](std::size_t unit) { return output[unit] + weights[unit]; });
      }
    }
  }
};

OneHot::OneHot(Storage& storage, CodeColumns columns, std::size_t units)
    : columns_(std::move(columns)),
      units_(units),
      scratch_(storage.add_scratch(columns_.codes() * stride_for(units))) {
  columns_.place_in(storage);
}

void OneHot::gather(ConstMatrix weights, ConstMatrix bias, Matrix output, const Pass& pass) const {
  if (!pass.repeats_weights) {
    pass.executor.transpose(weights, by_code());
  }
  pass.for_rows<kernels::Cut::columns>(
      units_, AddCodeWeights(), output, bias, read_only(pass.batch.codes),
      kernels::whole(columns_.on_device()), kernels::whole(read_only(by_code())));
}

void OneHot::scatter(ConstMatrix gradient, Matrix weight_gradient, const Pass& pass) const {
  if (pass.accumulate) {
    pass.executor.transpose(weight_gradient, by_code());
  }
  pass.executor.scatter<GradientsByCode<false>>(columns_.scatter_shape(gradient.rows), by_code(),
                                                pass.accumulate, columns_.on_device(),
                                                pass.batch.codes, gradient);
  pass.executor.transpose(by_code(), weight_gradient);
}

std::vector<Graph::Node> OneHot::describe(const std::string& name, ConstMatrix weights,
                                          Graph& graph) const {
  if (codes() > 0) {
    kernels::transpose(weights, by_code());
  }
  return columns_.describe_rows(name, by_code(), graph);
}

}  // namespace descent::nn

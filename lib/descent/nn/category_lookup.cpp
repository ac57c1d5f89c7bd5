#include "descent/nn/category_lookup.hpp"

namespace descent::nn {

struct AppendVectors {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> output,
                                      std::span<const float> input,
                                      std::span<const std::int32_t> codes,
                                      MatrixView<const CodeColumn> columns,
                                      ConstMatrix vectors) const {
    lanes.set(output.first(input.size()), [&](std::size_t col) { return input[col]; });
    lanes.each(columns.rows, [&](std::size_t i) {
      const CodeColumn column = columns(i, 0);
      const std::int32_t code = codes[column.place];
      float* own = &output[input.size() + i * vectors.cols];
      const bool is_known = code != unseen_category;
      const float* vector = &vectors(column.first_code + (is_known ? code : 0), 0);
      kernels::for_short_range(vectors.cols, [=](std::size_t col) {
        const float number = vector[col];
        own[col] = is_known ? number : 0;
      });
    });
  }
};

CategoryLookup::CategoryLookup(Storage& storage, std::size_t inputs, CodeColumns columns,
                               std::size_t width)
    : inputs_(inputs),
      columns_(std::move(columns)),
      weight_(storage.add_weight("category_embedding.weight", {columns_.codes(), width},
                                 uniform_for_fan(width))),
      output_(storage.add_buffer(inputs + columns_.size() * width)) {
  columns_.place_in(storage);
}

Matrix CategoryLookup::forward(Matrix input, const Pass& pass) {
  const Matrix output = output_.rows(input.rows);
  pass.for_rows(output.cols, AppendVectors(), output, read_only(input), read_only(pass.batch.codes),
                kernels::whole(columns_.on_device()),
                kernels::whole(read_only(weight_.value.matrix())));
  return output;
}

Matrix CategoryLookup::backward(Matrix gradient, const Pass& pass, bool) {
  if (weight_.trained) {
    pass.executor.scatter<GradientsByCode<true>>(
        columns_.scatter_shape(gradient.rows), weight_.gradient.matrix(), pass.accumulate,
        columns_.on_device(), pass.batch.codes,
        gradient.col_range(inputs_, gradient.cols - inputs_));
  }
  return gradient.col_range(0, inputs_);
}

Graph::Node CategoryLookup::describe(const Graph::Node& input, Graph& graph) {
  std::vector<Graph::Node> parts =
      columns_.describe_rows(weight_.name, weight_.value.matrix(), graph);
  if (inputs_ > 0) {
    parts.insert(parts.begin(), input);
  }
  return graph.join(parts);
}

}  // namespace descent::nn

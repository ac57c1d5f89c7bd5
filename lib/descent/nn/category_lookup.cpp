#include "descent/nn/category_lookup.hpp"

namespace descent::nn {

CategoryLookup::CategoryLookup(Storage& storage, std::size_t inputs, CodeColumns columns,
                               std::size_t width)
    : inputs_(inputs),
      columns_(std::move(columns)),
      weight_(storage.add_weight("category_embedding.weight", {columns_.codes(), width},
                                 uniform_for_fan(width))),
      output_(storage.add_buffer(inputs + columns_.size() * width)) {}

Matrix CategoryLookup::forward(Matrix input, const Pass& pass) {
  const ConstMatrix vectors = weight_.value.matrix();
  const Matrix output = output_.rows(input.rows);
  for (std::size_t row = 0; row < input.rows; ++row) {
    std::ranges::copy(input.row(row), output.row(row).begin());
    std::ranges::fill(output.row(row).subspan(inputs_), 0.0F);
    columns_.for_codes(pass.batch, row, [&](std::size_t i, std::size_t code) {
      std::ranges::copy(vectors.row(code), &output(row, inputs_ + i * vectors.cols));
    });
  }
  return output;
}

Matrix CategoryLookup::backward(Matrix gradient, const Pass& pass, bool) {
  pass.start_sums(weight_);
  const Matrix sums = weight_.gradient.matrix();
  for (std::size_t row = 0; weight_.trained && row < gradient.rows; ++row) {
    columns_.for_codes(pass.batch, row, [&](std::size_t i, std::size_t code) {
      for (std::size_t col = 0; col < sums.cols; ++col) {
        sums(code, col) += gradient(row, inputs_ + i * sums.cols + col);
      }
    });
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

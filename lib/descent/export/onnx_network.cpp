#include "descent/export/onnx_network.hpp"

#include <numbers>

#include "descent/core/error.hpp"
#include "descent/export/onnx_polylines.hpp"
#include "descent/nn/network.hpp"

namespace descent::onnx {
namespace {

std::vector<float> without_gaps(ConstMatrix matrix) {
  std::vector<float> values;
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    values.insert(values.end(), matrix.row(row).begin(), matrix.row(row).end());
  }
  return values;
}

/// Says in ONNX's operators what the layers describe.
class LayerGraph final : public nn::Graph {
 public:
  LayerGraph(Builder& graph, std::vector<Name> codes, std::string prefix)
      : graph_(graph), codes_(std::move(codes)), prefix_(std::move(prefix)) {}

  Node weight(const nn::Weight& weight) override {
    return shared(weight.name, weight.shape, weight.value.matrix());
  }

  Node matrix(const std::string& name, ConstMatrix values) override {
    return shared(name, {values.rows, values.cols}, values);
  }

  Node pick(const std::string& name, ConstMatrix table, std::size_t column) override {
    static_assert(unseen_category == -1, "which as an index is the last row, of zeros");
    std::vector<float> rows = without_gaps(table);
    rows.resize(rows.size() + table.cols);
    const Name padded =
        graph_.constant({table.rows + 1, table.cols}, rows, prefix_ + name + ".by_code");
    return graph_.apply("Gather", {padded, codes_[column]});
  }

  Node add(const Node& left, const Node& right) override {
    return graph_.apply("Add", {left, right});
  }
  Node clamp(const Node& x, const Node& low, const Node& high) override {
    return graph_.apply("Min", {graph_.apply("Max", {x, low}), high});
  }
  Node subtract(const Node& left, const Node& right) override {
    return graph_.apply("Sub", {left, right});
  }
  Node multiply(const Node& left, const Node& right) override {
    return graph_.apply("Mul", {left, right});
  }

  /// The operators' default slopes and scales are ours.
  Node activate(kernels::Activation function, const Node& x) override {
    using enum kernels::Activation;
    switch (function) {
      case relu:
        return graph_.apply("Relu", {x});
      case tanh:
        return graph_.apply("Tanh", {x});
      case sigmoid:
        return graph_.apply("Sigmoid", {x});
      case gelu:
        return graph_.apply("Gelu", {x});
      case silu:
        return multiply(x, graph_.apply("Sigmoid", {x}));
      case leaky_relu:
        return graph_.apply("LeakyRelu", {x});
      case selu:
        return graph_.apply("Selu", {x});
      case linear:
        return x;
    }
    throw Error("an activation has no ONNX operator");
  }

  Node sine_of_turns(const Node& x) override {
    const Node fraction = subtract(x, graph_.apply("Round", {x}));
    return graph_.apply("Sin", {multiply(fraction, graph_.scalar(2 * std::numbers::pi_v<float>))});
  }

  Node affine(const Node& x, const Node& weights, const Node& bias) override {
    return graph_.apply("Gemm", {x, weights, bias}, {{"transB", 1}});
  }

  Node product_by_column(const Node& x, const Node& weights) override {
    // One row more, since ONNX Runtime 1.24 crashes on such a product if there are none.
    const Node padded = graph_.apply("Pad", {x, graph_.list(Integers{0, 0, 0, 1, 0, 0})});
    const Attribute swap_first_axes{"perm", Integers{1, 0, 2}};
    const Node by_column = graph_.apply("Transpose", {padded}, {swap_first_axes});
    const Node products = graph_.apply("MatMul", {by_column, weights});
    const Node by_row = graph_.apply("Transpose", {products}, {swap_first_axes});
    return graph_.apply("Slice", {by_row, graph_.list(Integers{0}), graph_.list(Integers{-1})});
  }

  Node layer_norm(const Node& x, const Node& weight, const Node& bias, float epsilon) override {
    // A runtime may take the variance as mean(x^2) - mean(x)^2, which a large mean would swamp.
    const Node centred = subtract(x, graph_.apply("ReduceMean", {x, graph_.list(Integers{1})}));
    return graph_.apply("LayerNormalization", {centred, weight, bias}, {{"epsilon", epsilon}});
  }

  Node interpolate(const Node& x, std::span<const nn::Polyline> lines) override {
    return onnx::interpolate(graph_, x, lines);
  }

  Node reshape(const Node& x, const Shape& row_shape) override {
    return graph_.reshape(x, row_shape);
  }
  Node columns(const Node& x, std::span<const std::int32_t> places) override {
    return graph_.apply("Gather", {x, graph_.list(Integers(places.begin(), places.end()))},
                        {{"axis", 1}});
  }
  Node join(const std::vector<Node>& parts) override { return graph_.join(parts); }

 private:
  /// The heads describe the same weights again, and the file holds them once.
  Node shared(const std::string& name, const Shape& shape, ConstMatrix values) {
    Node& node = constants_[{name, values.data}];
    if (node.empty()) {
      node = graph_.constant(shape, without_gaps(values), prefix_ + name);
    }
    return node;
  }

  Builder& graph_;
  std::vector<Name> codes_;
  std::string prefix_;
  std::map<std::pair<std::string, const float*>, Node> constants_;
};

}  // namespace

std::vector<Name> add_network(Builder& graph, const Model::Network& trained,
                              const EncodedRows& rows, const std::string& prefix) {
  Network network(trained.architecture, trained.encoder.shape());
  network.bind(trained.variables, 1, Network::Use::inference);
  LayerGraph layers(graph, rows.codes, prefix);
  std::vector<Name> outputs;
  for (std::size_t head = 0; head < network.heads(); ++head) {
    network.use_head(head);
    outputs.push_back(network.describe(rows.numbers, layers));
  }
  return outputs;
}

}  // namespace descent::onnx

#pragma once

#include <optional>
#include <string_view>

#include "descent/nn/dense.hpp"
#include "descent/nn/residual.hpp"

// Embeddings, norms and most activations are not monotone. So the inputs x of a declared direction
// bypass the network, and take a path of their own, which the network's last hidden layer z joins:
//
//     r = ramps(x)
//     h = clamp(A r + C z + c, low, high)
//     y = network(the other inputs) + D r + V h
//
// Each ramp follows the direction of its input. A, D and V are the squares of the learned weights,
// and so never negative. Thus y is monotone in x for any weights, whatever training did to them.
namespace descent::nn {

/// Computes the ramps, and hands on its input with zeros in the place of x.
class MonotoneInputs final : public Layer {
 public:
  /// [inputs, bins + 1], as those of PiecewiseLinear.
  static constexpr std::string_view knots_name = "monotone.knots";

  MonotoneInputs(Storage& storage, const RowShape& rows);

  /// For each input, the input itself, and then how much of each bin lies below it, less a half.
  const Buffer& ramps() const { return ramps_; }
  const Graph::Node& described_ramps() const { return described_ramps_; }

  Matrix forward(Matrix input, const Pass& pass) override;
  /// This is always the first layer, so it gives no gradient back.
  Matrix backward(Matrix, const Pass&, bool) override { return {}; }
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  const Weight& knots_;
  const Constants& places_;
  const Constants& signs_;
  /// 0 for each number that the network must not see, and else 1.
  const Constants& mask_;
  const Buffer& ramps_;
  const Buffer& output_;
  Graph::Node described_ramps_;
};

/// A product with a matrix that is the square of a learned one, element by element.
class NonNegativeProduct {
 public:
  NonNegativeProduct(Storage& storage, std::string name, std::size_t outputs, std::size_t inputs,
                     double mean_row_sum);

  /// output = input W^T, or that plus the output.
  void forward(ConstMatrix input, Matrix output, bool adds, const Pass& pass);
  /// Sets the weight's gradient, and `input_gradient` unless that is empty.
  void backward(ConstMatrix gradient, Matrix input_gradient, const Pass& pass) const;
  Graph::Node describe(const Graph::Node& input, const Graph::Node& sums, Graph& graph) const;

 private:
  Matrix as_matrix(const Scratch& scratch) const;
  void fill_squares(const kernels::Executor& executor) const;

  const Weight& roots_;
  const Scratch& squares_;
  const Scratch& by_squares_;
  ConstMatrix input_;
};

/// Adds the monotone path to the network's outputs.
class MonotoneOutputs final : public Layer {
 public:
  /// Whether the outputs are proportional to the square of the weight of this name.
  static bool is_output_root(std::string_view name) {
    return name == "monotone.direct" || name == "monotone.output";
  }

  /// `hidden` stands before the output layer, whose inputs are `context`. A linear model has none,
  /// and then no h.
  MonotoneOutputs(Storage& storage, const MonotoneInputs& inputs, const RowShape& rows,
                  Fork* hidden, const DenseInputs& context, const Initializer& init);

  Matrix forward(Matrix input, const Pass& pass) override;
  Matrix backward(Matrix gradient, const Pass& pass, bool) override;
  Graph::Node describe(const Graph::Node& input, Graph& graph) override;

 private:
  /// All that makes h, and takes it to the outputs.
  struct Units {
    Fork& fork;
    Dense context;
    NonNegativeProduct from_ramps;
    NonNegativeProduct to_outputs;
    const Constants& lows;
    const Constants& highs;
    const Buffer& values;
    const Buffer& gradients;
  };

  const MonotoneInputs& inputs_;
  const Constants& signs_;
  NonNegativeProduct direct_;
  /// D r + V h, and in the backward pass its gradient.
  const Buffer& change_;
  std::optional<Units> units_;
};

}  // namespace descent::nn

#include "descent/nn/monotone.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <utility>

#include "descent/kernels/elements.hpp"

namespace descent::nn {

/// (clamp(x, low, high) - middle) * factor.
struct Ramp {
  float low;
  float high;
  float middle;
  float factor;

  /// The first of an input's ramps is the input itself. A bin without width gives 0.
  static constexpr Ramp of(const float* knots, std::size_t index, float sign) {
    if (index == 0) {
      return {-FLT_MAX, FLT_MAX, 0, sign};
    }
    const float low = knots[index - 1];
    const float high = knots[index];
    return {low, high, low / 2 + high / 2, high > low ? sign / (high - low) : 0};
  }
};

struct FillRamps {
  DESCENT_HOST_DEVICE void operator()(std::size_t row, std::size_t column, Matrix ramps,
                                      ConstMatrix input, ConstMatrix knots,
                                      MatrixView<const std::int32_t> places,
                                      ConstMatrix signs) const {
    const float x = input(row, places(0, column));
    for (std::size_t i = 0; i < knots.cols; ++i) {
      const Ramp ramp = Ramp::of(&knots(column, 0), i, signs(0, column));
      ramps(row, column * knots.cols + i) =
          (std::min(std::max(x, ramp.low), ramp.high) - ramp.middle) * ramp.factor;
    }
  }
};

struct SetToMasked {
  DESCENT_HOST_DEVICE void operator()(float& y, float x, float mask) const {
    y = mask == 0 ? 0 : x * mask;
  }
};

struct SetToSquare {
  DESCENT_HOST_DEVICE void operator()(float& square, float root) const { square = root * root; }
};

struct ChainThroughSquare {
  bool accumulate;

  DESCENT_HOST_DEVICE void operator()(float& by_root, float by_square, float root) const {
    by_root = (accumulate ? by_root : 0) + 2 * root * by_square;
  }
};

struct SetToClamped {
  DESCENT_HOST_DEVICE void operator()(float& y, float x, float low, float high) const {
    y = std::min(std::max(x, low), high);
  }
};

struct ChainThroughClamp {
  DESCENT_HOST_DEVICE void operator()(float& gradient, float y, float low, float high) const {
    gradient = y > low && y < high ? gradient : 0;
  }
};

struct AddProduct {
  DESCENT_HOST_DEVICE void operator()(float& sum, float x, float y) const { sum += x * y; }
};

namespace {

constexpr std::size_t monotone_bins = 24;
constexpr std::size_t monotone_units = 48;

std::vector<float> mask_of(const RowShape& rows) {
  std::vector<float> mask(rows.numbers, 1);
  for (const std::size_t place : rows.monotone.inputs) {
    mask[place] = 0;
  }
  for (const std::size_t place : rows.monotone.derived) {
    mask[place] = 0;
  }
  return mask;
}

/// With weights that are never negative, convex units alone could only give a convex function. So
/// the units are convex, concave and bounded in turn (Runje and Shankaranarayana, 2023).
std::vector<float> bounds_in_turn(std::array<float, 3> kinds) {
  std::vector<float> bounds(monotone_units);
  for (std::size_t unit = 0; unit < bounds.size(); ++unit) {
    bounds[unit] = kinds.at(unit % kinds.size());
  }
  return bounds;
}

}  // namespace

MonotoneInputs::MonotoneInputs(Storage& storage, const RowShape& rows)
    : knots_(storage.add_fitted(std::string(knots_name),
                                {rows.monotone.inputs.size(), monotone_bins + 1})),
      places_(storage.add_constants(rows.monotone.inputs)),
      signs_(storage.add_constants(rows.monotone.input_signs)),
      mask_(storage.add_constants(mask_of(rows))),
      ramps_(storage.add_buffer(rows.monotone.inputs.size() * (monotone_bins + 1))),
      output_(storage.add_buffer(rows.numbers)) {}

Matrix MonotoneInputs::forward(Matrix input, const Pass& pass) {
  const ConstMatrix knots = knots_.value.matrix();
  pass.executor.for_cells(input.rows, knots.rows, FillRamps(), ramps_.rows(input.rows),
                          read_only(input), knots, places_.in_every_row<std::int32_t>(),
                          signs_.in_every_row());
  const Matrix output = output_.rows(input.rows);
  pass.for_elements(SetToMasked(), output, input, mask_.in_every_row());
  return output;
}

Graph::Node MonotoneInputs::describe(const Graph::Node& input, Graph& graph) {
  const ConstMatrix knots = knots_.value.matrix();
  const auto constant = [&](const std::string& name, float Ramp::* part) {
    const Tensor values = Tensor::zeros(knots_.shape);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t column = i / knots.cols;
      values.data()[i] =
          Ramp::of(&knots(column, 0), i % knots.cols, signs_.in_every_row()(0, column)).*part;
    }
    return graph.matrix("monotone." + name, values.matrix());
  };
  const Graph::Node x = graph.reshape(
      graph.columns(input, places_.in_every_row<std::int32_t>().row(0)), {knots.rows, 1});
  const Graph::Node low = constant("low", &Ramp::low);
  const Graph::Node clamped = graph.clamp(x, low, constant("high", &Ramp::high));
  const Graph::Node centred = graph.subtract(clamped, constant("middle", &Ramp::middle));
  described_ramps_ =
      graph.reshape(graph.multiply(centred, constant("factor", &Ramp::factor)), {ramps_.width});
  return graph.multiply(input, graph.matrix("monotone.mask", mask_.in_every_row()));
}

NonNegativeProduct::NonNegativeProduct(Storage& storage, std::string name, std::size_t outputs,
                                       std::size_t inputs, double mean_row_sum)
    : roots_(storage.add_weight(
          std::move(name), {outputs, inputs},
          init::Uniform{.low = 0,
                        .high = std::sqrt(3 * mean_row_sum / static_cast<double>(inputs))})),
      squares_(storage.add_scratch(outputs * inputs)),
      by_squares_(storage.add_scratch(outputs * inputs)) {}

Matrix NonNegativeProduct::as_matrix(const Scratch& scratch) const {
  return {scratch.data, roots_.shape.front(), roots_.shape.back(), roots_.shape.back()};
}

void NonNegativeProduct::fill_squares(const kernels::Executor& executor) const {
  executor.map(squares_.size, SetToSquare(), squares_.data, kernels::reads(roots_.value));
}

void NonNegativeProduct::forward(ConstMatrix input, Matrix output, bool adds, const Pass& pass) {
  input_ = input;
  if (!pass.repeats_weights) {
    fill_squares(pass.executor);
  }
  pass.executor.multiply({.left = input,
                          .right = kernels::transposed(as_matrix(squares_)),
                          .result = output,
                          .accumulate = adds});
}

void NonNegativeProduct::backward(ConstMatrix gradient, Matrix input_gradient,
                                  const Pass& pass) const {
  if (roots_.trained) {
    pass.executor.multiply({kernels::transposed(gradient), input_, as_matrix(by_squares_)});
    pass.executor.map(squares_.size, ChainThroughSquare{pass.accumulate},
                      kernels::writes(roots_.gradient), kernels::reads(by_squares_.data),
                      kernels::reads(roots_.value));
  }
  if (input_gradient.rows > 0) {
    pass.executor.multiply({gradient, as_matrix(squares_), input_gradient});
  }
}

Graph::Node NonNegativeProduct::describe(const Graph::Node& input, const Graph::Node& sums,
                                         Graph& graph) const {
  fill_squares({});
  return graph.affine(input, graph.matrix(roots_.name, as_matrix(squares_)), sums);
}

MonotoneOutputs::MonotoneOutputs(Storage& storage, const MonotoneInputs& inputs,
                                 const RowShape& rows, Fork* hidden, const DenseInputs& context,
                                 const Initializer& init)
    : inputs_(inputs),
      signs_(storage.add_constants(rows.monotone.output_signs)),
      direct_(storage, "monotone.direct", rows.outputs, inputs.ramps().width, 0.3),
      change_(storage.add_buffer(rows.outputs)) {
  if (hidden != nullptr) {
    units_.emplace(Units{*hidden,
                         {storage, "monotone.context", context, monotone_units, init},
                         {storage, "monotone.hidden", monotone_units, inputs.ramps().width, 3},
                         {storage, "monotone.output", rows.outputs, monotone_units, 0.3},
                         storage.add_constants(bounds_in_turn({0, -FLT_MAX, -1})),
                         storage.add_constants(bounds_in_turn({FLT_MAX, 0, 1})),
                         storage.add_buffer(monotone_units),
                         storage.add_training_buffer(monotone_units)});
  }
}

Matrix MonotoneOutputs::forward(Matrix input, const Pass& pass) {
  const ConstMatrix ramps = inputs_.ramps().rows(input.rows);
  const Matrix change = change_.rows(input.rows);
  direct_.forward(ramps, change, false, pass);
  if (units_) {
    const Matrix sums = units_->context.forward(units_->fork.input(), pass);
    const Matrix values = units_->values.rows(input.rows);
    units_->from_ramps.forward(ramps, sums, true, pass);
    pass.for_elements(SetToClamped(), values, sums, units_->lows.in_every_row(),
                      units_->highs.in_every_row());
    units_->to_outputs.forward(values, change, true, pass);
  }
  pass.for_elements(AddProduct(), input, change, signs_.in_every_row());
  return input;
}

Matrix MonotoneOutputs::backward(Matrix gradient, const Pass& pass, bool) {
  const Matrix by_change = change_.rows(gradient.rows);
  pass.for_elements(SetToMasked(), by_change, gradient, signs_.in_every_row());
  direct_.backward(by_change, {}, pass);
  if (units_) {
    const Matrix by_units = units_->gradients.rows(gradient.rows);
    units_->to_outputs.backward(by_change, by_units, pass);
    pass.for_elements(ChainThroughClamp(), by_units, units_->values.rows(gradient.rows),
                      units_->lows.in_every_row(), units_->highs.in_every_row());
    units_->from_ramps.backward(by_units, {}, pass);
    units_->fork.set_bypassing_gradient(units_->context.backward(by_units, pass, true));
  }
  return gradient;
}

Graph::Node MonotoneOutputs::describe(const Graph::Node& input, Graph& graph) {
  const Graph::Node& ramps = inputs_.described_ramps();
  const Tensor zeros = Tensor::zeros({1, change_.width});
  Graph::Node change =
      direct_.describe(ramps, graph.matrix("monotone.zeros", zeros.matrix()), graph);
  if (units_) {
    const Graph::Node sums = units_->from_ramps.describe(
        ramps, units_->context.describe(units_->fork.described_input(), graph), graph);
    const Graph::Node lows = graph.matrix("monotone.unit_lows", units_->lows.in_every_row());
    const Graph::Node highs = graph.matrix("monotone.unit_highs", units_->highs.in_every_row());
    change = units_->to_outputs.describe(graph.clamp(sums, lows, highs), change, graph);
  }
  return graph.add(input,
                   graph.multiply(change, graph.matrix("monotone.signs", signs_.in_every_row())));
}

}  // namespace descent::nn

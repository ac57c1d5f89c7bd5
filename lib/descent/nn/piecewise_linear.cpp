#include "descent/nn/piecewise_linear.hpp"

#include <cmath>

#include "descent/core/knots.hpp"

namespace descent::nn {

struct CountKnots {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> count,
                                      std::span<const float> knots) const {
    const float below_last = lanes.sum(
        knots.size(), [=](std::size_t i) { return knots[i] < knots.back() ? 1.0F : 0.0F; });
    lanes.set(count, [=](std::size_t) { return std::max(below_last, 1.0F) + 1; });
  }
};

/// One element of one input's embedding, at each of its knots or bins. The loops over the tables
/// take a "row" for each such strand.
template <class T>
struct Strand {
  T* first;
  std::size_t step;

  /// `stacked` has equally many rows for each of the inputs.
  constexpr Strand(MatrixView<T> stacked, std::size_t inputs, std::size_t strand)
      : first(&stacked(strand / stacked.cols * (stacked.rows / inputs), strand % stacked.cols)),
        step(stacked.stride) {}
  constexpr T& operator[](std::size_t knot) const { return first[knot * step]; }
};

/// A knot's value is the sum of the rises below it, less the mean of those sums.
struct SumRises {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, Matrix tables, ConstMatrix weights,
                                      ConstMatrix counts) const {
    const Strand values(tables, counts.rows, lanes.row);
    const Strand rises(weights, counts.rows, lanes.row);
    const float count = counts(lanes.row / tables.cols, 0);
    const auto knots = static_cast<std::size_t>(count);
    lanes.scan(
        0.0F, knots, [=](std::size_t i) { return i == 0 ? 0 : rises[i - 1]; },
        [=](std::size_t i, float sum) { values[i] = sum; });
    const float mean =
        lanes.accumulate(0.0F, knots, [=](std::size_t i) { return values[i]; }) / count;
    lanes.each(knots, [=](std::size_t i) { values[i] -= mean; });
  }
};

/// The transpose of that: from the gradients by the knots' values, to those by the rises.
struct SumKnotGradients {
  bool accumulate;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, Matrix by_weights, ConstMatrix tables,
                                      ConstMatrix counts) const {
    const Strand by_values(tables, counts.rows, lanes.row);
    const Strand by_rises(by_weights, counts.rows, lanes.row);
    const float count = counts(lanes.row / tables.cols, 0);
    const auto last = static_cast<std::size_t>(count) - 1;
    const float mean =
        lanes.accumulate(0.0F, last + 1, [=](std::size_t i) { return by_values[i]; }) / count;
    // A bin's rise reaches every later knot.
    lanes.scan(
        0.0F, last, [=](std::size_t i) { return by_values[last - i] - mean; },
        [&](std::size_t i, float sum) {
          float& by_rise = by_rises[last - 1 - i];
          by_rise = (accumulate ? by_rise : 0) + sum;
        });
    // An input with few knots has bins that it never uses.
    const std::size_t unused = accumulate ? 0 : by_weights.rows / counts.rows - last;
    lanes.each(unused, [=](std::size_t i) { by_rises[last + i] = 0; });
  }
};

/// A cell of its grid is `located_together` rows of one input.
struct LocateInBins {
  DESCENT_HOST_DEVICE void operator()(std::size_t block, std::size_t column, Matrix bins,
                                      Matrix shares, ConstMatrix input, ConstMatrix knots,
                                      ConstMatrix counts) const {
    const std::size_t first = block * located_together;
    const std::size_t rows = std::min(+located_together, input.rows - first);
    locate(knots.row(column).first(static_cast<std::int32_t>(counts(column, 0))),
           input.row_range(first, rows).col_range(column, 1),
           [=](std::size_t row, KnotPlace place) {
             bins(first + row, column) = static_cast<float>(place.bin);
             shares(first + row, column) = place.share;
           });
  }
};

struct Interpolate {
  std::size_t max_knots;

  DESCENT_HOST_DEVICE void operator()(std::size_t row, std::size_t column, Matrix output,
                                      ConstMatrix input, ConstMatrix bins, ConstMatrix shares,
                                      ConstMatrix tables, ConstMatrix linear) const {
    const float* low =
        &tables(column * max_knots + static_cast<std::int32_t>(bins(row, column)), 0);
    const float* high = low + tables.stride;
    const float share = shares(row, column);
    const float x = input(row, column);
    float* own = &output(row, column * linear.cols);
    kernels::for_short_range(linear.cols, [&](std::size_t i) {
      own[i] = x * linear(column, i) + (low[i] + share * (high[i] - low[i]));
    });
  }
};

/// A row's gradient goes to the two knots around it.
struct GradientsByKnot {
  static constexpr std::size_t taps = 2;

  ConstMatrix knots;
  ConstMatrix linear;
  ConstMatrix bins;
  ConstMatrix shares;
  ConstMatrix gradient;

  constexpr kernels::KeyRange keys(std::size_t column) const {
    return {column * knots.cols, knots.cols};
  }
  constexpr std::int32_t key(std::size_t row, std::size_t column) const {
    return static_cast<std::int32_t>(bins(row, column));
  }
  constexpr float value(std::size_t row, std::size_t column, std::size_t tap, std::size_t i) const {
    const float share = shares(row, column);
    return (tap == 0 ? 1 - share : share) * gradient(row, column * linear.cols + i);
  }
};

/// Each input has one key, which all rows go to.
struct GradientsByInput {
  static constexpr std::size_t taps = 1;

  ConstMatrix linear;
  ConstMatrix input;
  ConstMatrix gradient;

  static constexpr kernels::KeyRange keys(std::size_t column) { return {column, 1}; }
  static constexpr std::int32_t key(std::size_t, std::size_t) { return 0; }
  constexpr float value(std::size_t row, std::size_t column, std::size_t, std::size_t i) const {
    return input(row, column) * gradient(row, column * linear.cols + i);
  }
};

namespace {

/// [inputs, bins, width] as a matrix with a row for each bin of each input.
Matrix rises_in(const Tensor& tensor) {
  const std::size_t width = tensor.shape().back();
  return {tensor.address(), tensor.size() / width, width, width};
}

}  // namespace

PiecewiseLinear::PiecewiseLinear(Storage& storage, std::size_t inputs,
                                 const embedding::PiecewiseLinear& options)
    : width_(options.width),
      knots_(storage.add_fitted(std::string(knots_name), {inputs, options.bins + std::size_t{1}})),
      weight_(storage.add_weight("number_embedding.weight",
                                 {inputs, static_cast<std::size_t>(options.bins), width_},
                                 init::Constant{})),
      linear_(
          storage.add_weight("number_embedding.linear", {inputs, width_}, uniform_for_fan(width_))),
      tables_(storage.add_scratch(inputs * (options.bins + 1) * width_)),
      counts_(storage.add_scratch(inputs)),
      bins_(storage.add_buffer(inputs)),
      shares_(storage.add_buffer(inputs)),
      output_(storage.add_buffer(inputs * width_)) {}

void PiecewiseLinear::fill_tables(const kernels::Executor& executor) const {
  const ConstMatrix knots = knots_.value.matrix();
  executor.for_rows(knots.rows, knots.cols, CountKnots(), counts(), knots);
  executor.for_rows(knots.rows * width_, knots.cols, SumRises(), kernels::whole(tables()),
                    kernels::whole(read_only(rises_in(weight_.value))),
                    kernels::whole(read_only(counts())));
}

Matrix PiecewiseLinear::forward(Matrix input, const Pass& pass) {
  input_ = input;
  if (!pass.repeats_weights) {
    fill_tables(pass.executor);
  }
  const ConstMatrix knots = knots_.value.matrix();
  const Matrix bins = bins_.rows(input.rows);
  const Matrix shares = shares_.rows(input.rows);
  const Matrix output = output_.rows(input.rows);
  pass.executor.for_cells(divide_up(input.rows, located_together), input.cols, LocateInBins(), bins,
                          shares, input_, knots, read_only(counts()));
  pass.executor.for_cells(input.rows, input.cols, Interpolate{knots.cols}, output, input_,
                          read_only(bins), read_only(shares), read_only(tables()),
                          read_only(linear_.value.matrix()));
  return output;
}

Matrix PiecewiseLinear::backward(Matrix gradient, const Pass& pass, bool) {
  const ConstMatrix knots = knots_.value.matrix();
  const ConstMatrix linear = linear_.value.matrix();
  if (weight_.trained) {
    pass.executor.scatter<GradientsByKnot>({gradient.rows, knots.rows, knots.cols}, tables(), false,
                                           knots, linear, bins_.rows(gradient.rows),
                                           shares_.rows(gradient.rows), gradient);
    pass.executor.for_rows(knots.rows * width_, knots.cols, SumKnotGradients{pass.accumulate},
                           kernels::whole(rises_in(weight_.gradient)),
                           kernels::whole(read_only(tables())),
                           kernels::whole(read_only(counts())));
  }
  if (linear_.trained) {
    pass.executor.scatter<GradientsByInput>({gradient.rows, knots.rows, 1},
                                            linear_.gradient.matrix(), pass.accumulate, linear,
                                            input_, gradient);
  }
  return {};
}

Graph::Node PiecewiseLinear::describe(const Graph::Node& input, Graph& graph) {
  fill_tables({});
  const ConstMatrix knots = knots_.value.matrix();
  std::vector<Polyline> lines;
  for (std::size_t column = 0; column < knots.rows; ++column) {
    const auto count = static_cast<std::size_t>(counts_.data[column]);
    lines.push_back(
        {knots.row(column).first(count), tables().row_range(column * knots.cols, count)});
  }
  const Graph::Node bent = graph.interpolate(input, lines);
  const Graph::Node x = graph.reshape(input, {lines.size(), 1});
  return graph.reshape(graph.add(bent, graph.multiply(x, graph.weight(linear_))), {width()});
}

}  // namespace descent::nn

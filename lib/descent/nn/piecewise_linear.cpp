#include "descent/nn/piecewise_linear.hpp"

#include <cmath>

#include "descent/core/knots.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent::nn {
namespace {

/// Subtracts the mean row from each row. This is its own transpose, so it serves both directions.
void centre_rows(Matrix table) {
  for (std::size_t col = 0; col < table.cols; ++col) {
    float sum = 0;
    for (std::size_t row = 0; row < table.rows; ++row) {
      sum += table(row, col);
    }
    const float mean = sum / static_cast<float>(table.rows);
    for (std::size_t row = 0; row < table.rows; ++row) {
      table(row, col) -= mean;
    }
  }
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
      bins_(storage.add_buffer(inputs)),
      shares_(storage.add_buffer(inputs)),
      output_(storage.add_buffer(inputs * width_)) {}

std::span<const float> PiecewiseLinear::knots_of(std::size_t column) const {
  const std::span<const float> all = knots_.value.matrix().row(column);
  const auto last = std::ranges::lower_bound(all, all.back());
  return {all.begin(), std::max(last, all.begin() + 1) + 1};
}

Matrix PiecewiseLinear::table_of(std::size_t column) const {
  return {tables_.data + column * knots_.value.cols() * width_, knots_of(column).size(), width_,
          width_};
}

void PiecewiseLinear::fill_table(std::size_t column) {
  const Matrix table = table_of(column);
  const float* rises = &weight_.value(column, 0);
  std::ranges::fill(table.row(0), 0.0F);
  for (std::size_t i = 0; i < (table.rows - 1) * width_; ++i) {
    table.data[i + width_] = table.data[i] + rises[i];
  }
  centre_rows(table);
}

void PiecewiseLinear::embed(std::size_t column) {
  const ConstMatrix input = input_;
  const Matrix bins = bins_.rows(input.rows);
  const Matrix shares = shares_.rows(input.rows);
  locate(knots_of(column), input.col_range(column, 1), [=](std::size_t row, KnotPlace place) {
    bins(row, column) = static_cast<float>(place.bin);
    shares(row, column) = place.share;
  });
  const ConstMatrix table = table_of(column);
  const Matrix output = output_.rows(input.rows).col_range(column * width_, width_);
  const float* linear = &linear_.value(column, 0);
  kernels::vectorised([=] {
    for (std::size_t row = 0; row < input.rows; ++row) {
      const float* low = &table(static_cast<int>(bins(row, column)), 0);
      const float* high = low + table.stride;
      const float share = shares(row, column);
      const float x = input(row, column);
      DESCENT_INDEPENDENT
      for (std::size_t i = 0; i < output.cols; ++i) {
        output(row, i) = x * linear[i] + (low[i] + share * (high[i] - low[i]));
      }
    }
  });
}

Matrix PiecewiseLinear::forward(Matrix input, const Pass& pass) {
  input_ = input;
  pass.for_columns(input.cols, [&](std::size_t column) {
    if (!pass.repeats_weights) {
      fill_table(column);
    }
    embed(column);
  });
  return output_.rows(input.rows);
}

void PiecewiseLinear::add_weight_gradient(std::size_t column, ConstMatrix gradient) {
  const Matrix table = table_of(column);
  std::fill_n(table.data, table.rows * width_, 0.0F);
  const ConstMatrix bins = bins_.rows(gradient.rows);
  const ConstMatrix shares = shares_.rows(gradient.rows);
  kernels::vectorised([=] {
    for (std::size_t row = 0; row < gradient.rows; ++row) {
      float* low = &table(static_cast<int>(bins(row, column)), 0);
      float* high = low + table.stride;
      const float share = shares(row, column);
      DESCENT_INDEPENDENT
      for (std::size_t i = 0; i < gradient.cols; ++i) {
        low[i] += (1 - share) * gradient(row, i);
        high[i] += share * gradient(row, i);
      }
    }
  });
  centre_rows(table);
  // A bin's rise reaches every later knot.
  float* rises = &weight_.gradient(column, 0);
  for (std::size_t i = (table.rows - 1) * width_; i-- > 0;) {
    rises[i] += table.data[i + width_];
    table.data[i] += table.data[i + width_];
  }
}

void PiecewiseLinear::add_linear_gradient(std::size_t column, ConstMatrix gradient) {
  float* sums = &linear_.gradient(column, 0);
  kernels::vectorised([=, input = input_] {
    for (std::size_t row = 0; row < gradient.rows; ++row) {
      const float x = input(row, column);
      DESCENT_INDEPENDENT
      for (std::size_t i = 0; i < gradient.cols; ++i) {
        sums[i] += x * gradient(row, i);
      }
    }
  });
}

Matrix PiecewiseLinear::backward(Matrix gradient, const Pass& pass, bool) {
  pass.start_sums(weight_, linear_);
  pass.for_columns(input_.cols, [&](std::size_t column) {
    const ConstMatrix own = gradient.col_range(column * width_, width_);
    if (weight_.trained) {
      add_weight_gradient(column, own);
    }
    if (linear_.trained) {
      add_linear_gradient(column, own);
    }
  });
  return {};
}

Graph::Node PiecewiseLinear::describe(const Graph::Node& input, Graph& graph) {
  std::vector<Polyline> lines;
  for (std::size_t column = 0; column < linear_.shape.front(); ++column) {
    fill_table(column);
    lines.push_back({knots_of(column), table_of(column)});
  }
  const Graph::Node bent = graph.interpolate(input, lines);
  const Graph::Node x = graph.reshape(input, {lines.size(), 1});
  return graph.reshape(graph.add(bent, graph.multiply(x, graph.weight(linear_))), {width()});
}

}  // namespace descent::nn

#include "descent/optim/rules/adafactor.hpp"

#include <cmath>

#include "descent/kernels/total.hpp"
#include "descent/optim/rules/parts.hpp"

namespace descent {

/// A tensor as a stack of matrices over its last two axes. Rows and columns count on from one
/// matrix to the next.
struct MatrixStack {
  std::size_t matrices;
  std::size_t rows;
  std::size_t cols;
  bool is_row_major;

  constexpr std::size_t index(std::size_t matrix, std::size_t row, std::size_t col) const {
    return is_row_major ? (matrix * rows + row) * cols + col
                        : (col * rows + row) * matrices + matrix;
  }
};

/// Moves the average of each row's squared gradients, or of each column's.
struct AverageSquares {
  MatrixStack stack;
  bool of_rows;
  float kept;
  float share;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> average,
                                      ConstMatrix gradient) const {
    const std::size_t lines = of_rows ? stack.rows : stack.cols;
    const std::size_t line = lanes.row % lines;
    const std::size_t first =
        stack.index(lanes.row / lines, of_rows ? line : 0, of_rows ? 0 : line);
    const std::size_t step = stack.index(0, of_rows ? 0 : 1, of_rows ? 1 : 0);
    const float sum =
        lanes.accumulate(kept * average[0], of_rows ? stack.cols : stack.rows, [&](std::size_t i) {
          const float g = gradient.data[first + i * step];
          return share * g * g;
        });
    lanes.set(average, [=](std::size_t) { return sum; });
  }
};

/// Divides the averages of one matrix's columns by the mean of its rows' averages.
struct RelativeColumns {
  bool is_vector;
  float least;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> relative,
                                      std::span<const float> by_row,
                                      std::span<const float> by_column) const {
    const double sum =
        lanes.accumulate(0.0, by_row.size(), [&](std::size_t row) { return by_row[row]; });
    const float mean =
        std::max(static_cast<float>(sum / static_cast<double>(by_row.size())), least);
    lanes.set(relative, [&](std::size_t col) { return is_vector ? 1 : by_column[col] / mean; });
  }
};

struct AdafactorDirection {
  MatrixStack stack;
  float least;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<const float> by_row,
                                      ConstMatrix relative, ConstMatrix gradient,
                                      Matrix direction) const {
    const std::size_t matrix = lanes.row / stack.rows;
    const std::size_t first = stack.index(matrix, lanes.row % stack.rows, 0);
    const std::size_t step = stack.index(0, 0, 1);
    lanes.each(stack.cols, [&](std::size_t col) {
      const std::size_t i = first + col * step;
      direction.data[i] =
          gradient.data[i] / std::max(std::sqrt(by_row[0] * relative(matrix, col)), least);
    });
  }
};

namespace {

/// A vector is one column, so its rows' averages are those of its elements.
Shape shape_of_rows(const Shape& shape) {
  return shape.size() < 2 ? shape : Shape(shape.begin(), shape.end() - 1);
}

Shape shape_of_columns(const Shape& shape) {
  Shape columns = shape.size() < 2 ? Shape{1} : shape_of_rows(shape);
  columns.back() = shape.size() < 2 ? 1 : shape.back();
  return columns;
}

MatrixStack stack_of(const Tensor& tensor) {
  const bool is_vector = tensor.shape().size() < 2;
  const std::size_t rows = is_vector ? tensor.size() : tensor.shape().end()[-2];
  const std::size_t cols = is_vector ? 1 : tensor.shape().back();
  return {tensor.size() / (rows * cols), rows, cols, tensor.layout() == Layout::row_major};
}

/// Updates the two slots of averages, and returns the gradient over the root of what they estimate.
const float* adafactor_direction(const Update& update, double share, float least) {
  const kernels::Executor executor = update.executor();
  const MatrixStack stack = stack_of(update.value);
  const std::span by_row(update.slot("rows").address(), stack.matrices * stack.rows);
  const std::span by_column(update.slot("columns").address(), stack.matrices * stack.cols);
  const auto gradient = kernels::whole(read_only(update.gradient.matrix()));
  for (const bool of_rows : {true, false}) {
    const std::span<float> averages = of_rows ? by_row : by_column;
    const std::size_t terms = of_rows ? stack.cols : stack.rows;
    executor.for_rows(averages.size(), terms,
                      AverageSquares{stack, of_rows, static_cast<float>(1 - share),
                                     static_cast<float>(share / static_cast<double>(terms))},
                      as_column(averages), gradient);
  }

  const std::size_t size = update.value.size();
  const Matrix direction{update.scratch(size + by_column.size()), 1, size, size};
  const Matrix relative{direction.data + size, stack.matrices, stack.cols, stack.cols};
  executor.for_rows(stack.matrices, stack.rows + stack.cols,
                    RelativeColumns{update.value.shape().size() < 2, least}, relative,
                    ConstMatrix{by_row.data(), stack.matrices, stack.rows, stack.rows},
                    ConstMatrix{by_column.data(), stack.matrices, stack.cols, stack.cols});
  executor.for_rows(by_row.size(), stack.cols, AdafactorDirection{stack, least},
                    read_only(as_column(by_row)), kernels::whole(read_only(relative)), gradient,
                    kernels::whole(direction));
  return direction.data;
}

}  // namespace

void Adafactor::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options
      .add("beta2_decay", beta2_decay,
           "At step t, the new gradient's weight in the averages is t to this power.")
      .at_most(0);
  options.add("epsilon", epsilon, "The least divisor.").at_least(0);
  options
      .add("min_scale", min_scale,
           "Steps are scaled by the weights' root mean square, or by this if it is larger.")
      .at_least(0);
  options.add("clip", clip, "The largest root mean square of a step, before the rate.").above(0);
}

std::vector<SlotSpec> Adafactor::slots() const {
  return {SlotSpec::scalar("step"),
          {.name = "rows", .shape_for = shape_of_rows},
          {.name = "columns", .shape_for = shape_of_columns}};
}

void Adafactor::update(const Update& update) const {
  const double t = update.count();
  if (update.value.size() == 0) {
    return;
  }
  const float* direction =
      adafactor_direction(update, std::pow(t, beta2_decay), divisor_floor(epsilon));
  const auto root_mean_square = [&](const float* numbers) {
    const std::size_t size = update.value.size();
    return std::sqrt(kernels::Total().add_squares(update.value.device(), size, numbers).value() /
                     static_cast<double>(size));
  };
  const double scale = std::max(min_scale, root_mean_square(kernels::reads(update.value))) *
                       std::min(update.rate, 1 / std::sqrt(t));
  const auto rate = static_cast<float>(scale / std::max(1.0, root_mean_square(direction) / clip));
  update.map(DecayAndMove{static_cast<float>(1 - update.rate * update.decay), rate},
             kernels::writes(update.value), direction);
}

}  // namespace descent

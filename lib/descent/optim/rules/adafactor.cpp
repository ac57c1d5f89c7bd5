#include "descent/optim/rules/adafactor.hpp"

#include <cmath>
#include <numeric>

#include "descent/kernels/reduction.hpp"
#include "descent/optim/rules/parts.hpp"

namespace descent {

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

/// A tensor as a stack of matrices over its last two axes.
struct Stack {
  explicit Stack(const Tensor& tensor)
      : is_vector(tensor.shape().size() < 2),
        rows(is_vector ? tensor.size() : tensor.shape().end()[-2]),
        cols(is_vector ? 1 : tensor.shape().back()),
        matrices(tensor.size() / (rows * cols)),
        is_row_major(tensor.layout() == Layout::row_major) {}

  /// Calls `use(element, row, column)` in the order of memory. Rows and columns count on from one
  /// matrix to the next.
  template <class Use>
  void each(const Use& use) const {
    std::size_t element = 0;
    for (std::size_t row = 0; is_row_major && row < matrices * rows; ++row) {
      for (std::size_t col = row / rows * cols, end = col + cols; col < end; ++col) {
        use(element++, row, col);
      }
    }
    for (; element < matrices * rows * cols; ++element) {
      const std::size_t matrix = element % matrices;
      use(element, matrix * rows + element / matrices % rows,
          matrix * cols + element / matrices / rows);
    }
  }

  bool is_vector;
  std::size_t rows;
  std::size_t cols;
  std::size_t matrices;
  bool is_row_major;
};

double root_mean_square(std::span<const float> numbers) {
  return std::sqrt(kernels::sum_of_squares(numbers) / static_cast<double>(numbers.size()));
}

}  // namespace

void Adafactor::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options.add("beta2_decay", beta2_decay, "Step t gets the share t to this power of the averages.")
      .at_most(0);
  options.add("epsilon", epsilon, "The least divisor.").at_least(0);
  options.add("min_scale", min_scale, "Steps follow the weights' size, down to this.").at_least(0);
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
  const Stack stack(update.value);
  const std::span<float> by_row = update.slot("rows").values();
  const std::span<float> by_column = update.slot("columns").values();
  const double share = std::pow(t, beta2_decay);
  for (const std::span<float> averages : {by_row, by_column}) {
    std::ranges::transform(averages, averages.begin(),
                           [kept = static_cast<float>(1 - share)](float x) { return kept * x; });
  }
  const float* g = update.gradient.data();
  const auto of_row = static_cast<float>(share / static_cast<double>(stack.cols));
  const auto of_column = static_cast<float>(share / static_cast<double>(stack.rows));
  stack.each([=](std::size_t i, std::size_t row, std::size_t col) {
    by_row[row] += of_row * g[i] * g[i];
    by_column[col] += of_column * g[i] * g[i];
  });

  const std::span direction(update.scratch(update.value.size() + by_column.size()),
                            update.value.size());
  float* relative = direction.data() + direction.size();
  const float least = divisor_floor(epsilon);
  for (std::size_t matrix = 0; matrix < stack.matrices; ++matrix) {
    const auto rows = by_row.subspan(matrix * stack.rows, stack.rows);
    const float mean = std::max(static_cast<float>(std::accumulate(rows.begin(), rows.end(), 0.0) /
                                                   static_cast<double>(rows.size())),
                                least);
    for (std::size_t col = matrix * stack.cols; col < (matrix + 1) * stack.cols; ++col) {
      relative[col] = stack.is_vector ? 1 : by_column[col] / mean;
    }
  }
  stack.each([=](std::size_t i, std::size_t row, std::size_t col) {
    direction[i] = g[i] / std::max(std::sqrt(by_row[row] * relative[col]), least);
  });

  const double scale = std::max(min_scale, root_mean_square(update.value.values())) *
                       std::min(update.rate, 1 / std::sqrt(t));
  const auto rate = static_cast<float>(scale / std::max(1.0, root_mean_square(direction) / clip));
  const auto kept = static_cast<float>(1 - update.rate * update.decay);
  kernels::for_each_element(
      update.team, direction.size(), [=](float& w, float u) { w = kept * w - rate * u; },
      update.value.data(), direction.data());
}

}  // namespace descent

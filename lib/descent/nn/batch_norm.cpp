#include "descent/nn/batch_norm.hpp"

#include <cmath>

namespace descent::nn {

BatchNorm::BatchNorm(Storage& storage, const std::string& name, std::size_t width)
    : weight_(storage.add_weight(name + ".weight", {width}, init::Constant{1})),
      bias_(storage.add_weight(name + ".bias", {width}, init::Constant{})),
      running_mean_(storage.add_fitted(name + ".running_mean", {width})),
      running_variance_(storage.add_fitted(name + ".running_var", {width}, 1)),
      means_(storage.add_scratch(width)),
      factors_(storage.add_scratch(width)),
      stretches_(storage.add_scratch(width)),
      output_(storage.add_buffer(width)) {}

template <class Term, class... Matrices>
void BatchNorm::average(const Scratch& means, const Pass& pass, Term term, Matrices... matrices) {
  const std::size_t rows = pass.batch.rows();
  pass.for_strips(means.size, [&](std::size_t first, std::size_t count) {
    float* sums = means.data + first;
    std::fill_n(sums, count, 0);
    kernels::add_column_sums(rows, count, sums, [=](std::size_t row, std::size_t col) {
      return term(matrices(row, first + col)...);
    });
    std::transform(sums, sums + count, sums,
                   [=](float sum) { return sum / static_cast<float>(rows); });
  });
}

void BatchNorm::measure(ConstMatrix input, const Pass& pass) {
  average(means_, pass, [](float x) { return x; }, input);
  average(
      factors_, pass, [](float x, float mean) { return (x - mean) * (x - mean); }, input,
      repeated(means_));
  const float share = pass.statistics_share;
  const float unbias = static_cast<float>(input.rows) / static_cast<float>(input.rows - 1);
  for (std::size_t col = 0; col < input.cols; ++col) {
    if (share > 0) {
      float& mean = running_mean_.value[col];
      float& variance = running_variance_.value[col];
      mean = (1 - share) * mean + share * means_.data[col];
      variance = (1 - share) * variance + share * unbias * factors_.data[col];
    }
    factors_.data[col] = 1 / std::sqrt(factors_.data[col] + epsilon);
  }
}

void BatchNorm::take_running_statistics() {
  for (std::size_t col = 0; col < means_.size; ++col) {
    means_.data[col] = running_mean_.value[col];
    factors_.data[col] = 1 / std::sqrt(running_variance_.value[col] + epsilon);
  }
}

Matrix BatchNorm::forward(Matrix input, const Pass& pass) {
  uses_batch(input.rows) ? measure(input, pass) : take_running_statistics();
  standard_ = input;
  pass.for_elements([](float& x, float mean, float factor) { x = (x - mean) * factor; }, input,
                    repeated(means_), repeated(factors_));
  const Matrix output = output_.rows(input.rows);
  pass.for_elements([](float& y, float z, float weight, float bias) { y = z * weight + bias; },
                    output, input, weight_.in_every_row(), bias_.in_every_row());
  return output;
}

Matrix BatchNorm::backward(Matrix gradient, const Pass& pass, bool) {
  const auto itself = [](float dy) { return dy; };
  const auto times = [](float dy, float z) { return dy * z; };
  pass.sum_over_rows(weight_, times, gradient, standard_);
  pass.sum_over_rows(bias_, itself, gradient);
  // With z standardised: dx = weight * factor * (dy - mean(dy) - z * mean(dy * z)).
  if (uses_batch(gradient.rows)) {
    average(means_, pass, itself, gradient);
    average(stretches_, pass, times, gradient, standard_);
    pass.for_elements(
        [](float& dy, float z, float shift, float stretch) { dy -= shift + z * stretch; }, gradient,
        standard_, repeated(means_), repeated(stretches_));
  }
  pass.for_elements([](float& dy, float weight, float factor) { dy *= weight * factor; }, gradient,
                    weight_.in_every_row(), repeated(factors_));
  return gradient;
}

Graph::Node BatchNorm::describe(const Graph::Node& input, Graph& graph) {
  take_running_statistics();
  const Graph::Node centered = graph.subtract(input, graph.weight(running_mean_));
  const Graph::Node standard = graph.multiply(
      centered,
      graph.matrix(running_variance_.name, {factors_.data, 1, factors_.size, factors_.size}));
  const Graph::Node scaled = graph.multiply(standard, graph.weight(weight_));
  return graph.add(scaled, graph.weight(bias_));
}

}  // namespace descent::nn

#include "descent/nn/batch_norm.hpp"

#include <cmath>

namespace descent::nn {

struct InverseDeviation {
  DESCENT_HOST_DEVICE void operator()(float& variance) const {
    variance = 1 / std::sqrt(variance + BatchNorm::epsilon);
  }
};

struct FollowBatch {
  float share;
  float unbias;

  DESCENT_HOST_DEVICE void operator()(float& running, float of_batch) const {
    running = (1 - share) * running + share * unbias * of_batch;
  }
};

struct Standardize {
  DESCENT_HOST_DEVICE void operator()(float& x, float mean, float factor) const {
    x = (x - mean) * factor;
  }
};

struct SubtractBatchMeans {
  DESCENT_HOST_DEVICE void operator()(float& dy, float z, float shift, float stretch) const {
    dy -= shift + z * stretch;
  }
};

struct MultiplyByBoth {
  DESCENT_HOST_DEVICE void operator()(float& dy, float weight, float factor) const {
    dy *= weight * factor;
  }
};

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
  pass.executor.sum_columns(rows, {means.data, means.size}, false, term, matrices...);
  pass.executor.map(means.size, kernels::DivideBy{static_cast<float>(rows)}, means.data);
}

void BatchNorm::measure(ConstMatrix input, const Pass& pass) {
  average(means_, pass, kernels::Itself(), input);
  average(factors_, pass, kernels::SquaredDifference(), input, means_.in_every_row());
  if (const float share = pass.statistics_share; share > 0) {
    const float unbias = static_cast<float>(input.rows) / static_cast<float>(input.rows - 1);
    pass.executor.map(input.cols, FollowBatch{share, 1}, kernels::writes(running_mean_.value),
                      kernels::reads(means_.data));
    pass.executor.map(input.cols, FollowBatch{share, unbias},
                      kernels::writes(running_variance_.value), kernels::reads(factors_.data));
  }
  pass.executor.map(input.cols, InverseDeviation(), factors_.data);
}

void BatchNorm::take_running_statistics(const kernels::Executor& executor) {
  executor.map(means_.size, kernels::Assign(), means_.data, kernels::reads(running_mean_.value));
  executor.map(means_.size, kernels::Assign(), factors_.data,
               kernels::reads(running_variance_.value));
  executor.map(means_.size, InverseDeviation(), factors_.data);
}

Matrix BatchNorm::forward(Matrix input, const Pass& pass) {
  uses_batch(input.rows) ? measure(input, pass) : take_running_statistics(pass.executor);
  standard_ = input;
  pass.for_elements(Standardize(), input, means_.in_every_row(), factors_.in_every_row());
  const Matrix output = output_.rows(input.rows);
  pass.for_elements(kernels::Affine(), output, input, weight_.in_every_row(), bias_.in_every_row());
  return output;
}

Matrix BatchNorm::backward(Matrix gradient, const Pass& pass, bool) {
  pass.sum_over_rows(weight_, kernels::Times(), gradient, standard_);
  pass.sum_over_rows(bias_, kernels::Itself(), gradient);
  // With z standardised: dx = weight * factor * (dy - mean(dy) - z * mean(dy * z)).
  if (uses_batch(gradient.rows)) {
    average(means_, pass, kernels::Itself(), gradient);
    average(stretches_, pass, kernels::Times(), gradient, standard_);
    pass.for_elements(SubtractBatchMeans(), gradient, standard_, means_.in_every_row(),
                      stretches_.in_every_row());
  }
  pass.for_elements(MultiplyByBoth(), gradient, weight_.in_every_row(), factors_.in_every_row());
  return gradient;
}

Graph::Node BatchNorm::describe(const Graph::Node& input, Graph& graph) {
  take_running_statistics({});
  const Graph::Node centered = graph.subtract(input, graph.weight(running_mean_));
  const Graph::Node standard = graph.multiply(
      centered,
      graph.matrix(running_variance_.name, {factors_.data, 1, factors_.size, factors_.size}));
  const Graph::Node scaled = graph.multiply(standard, graph.weight(weight_));
  return graph.add(scaled, graph.weight(bias_));
}

}  // namespace descent::nn

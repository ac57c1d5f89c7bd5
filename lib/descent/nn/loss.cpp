#include "descent/nn/loss.hpp"

#include "descent/nn/losses.hpp"

namespace descent {

struct AddToTotal {
  LossMeter::Count count;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<double> totals,
                                      std::span<const double> losses,
                                      std::span<const float> weights) const {
    const double sum =
        lanes.accumulate(count.restarts ? 0 : totals[count.total], losses.size(),
                         [=](std::size_t row) { return weights[row] * losses[row]; });
    lanes.set(totals.subspan(count.total, 1), [=](std::size_t) { return sum; });
  }
};

Loss::Loss() : Loss(loss::Auto{}) {}

Registry<Loss>& Loss::registry() {
  static auto types = Registry<Loss>()
                          .add<loss::Auto>()
                          .add<loss::CrossEntropy>()
                          .add<loss::BinaryCrossEntropy>()
                          .add<loss::Squared>()
                          .add<loss::Absolute>()
                          .add<loss::Huber>()
                          .add<loss::Poisson>()
                          .add<loss::Tweedie>()
                          .add<loss::Quantile>();
  return types;
}

LossMeter::LossMeter(Loss loss, std::size_t outputs, std::size_t max_rows,
                     kernels::Executor executor, std::size_t totals)
    : loss_(std::move(loss)),
      outputs_(outputs),
      executor_(executor),
      losses_(max_rows, executor.device()),
      gradients_(max_rows * outputs, executor.device()),
      totals_(totals, executor.device()),
      read_totals_(totals) {}

Matrix LossMeter::add(ConstMatrix outputs, const Batch& batch, double scale, Count count) {
  const std::size_t rows = batch.rows();
  loss_.evaluate({.outputs = outputs,
                  .targets = batch.targets,
                  .weights = batch.weights,
                  .scale = scale,
                  .losses = {losses_.data(), rows},
                  .gradients = gradients_.matrix(rows, outputs_),
                  .executor = executor_});
  executor_.for_rows(1, rows, AddToTotal{count}, totals_.matrix(1, totals_.size()),
                     read_only(losses_.matrix(1, rows)),
                     ConstMatrix{batch.weights.data(), 1, rows, rows});
  return gradients_.matrix(rows, outputs_);
}

std::span<const double> LossMeter::totals() {
  totals_.read(read_totals_);
  return read_totals_;
}

}  // namespace descent

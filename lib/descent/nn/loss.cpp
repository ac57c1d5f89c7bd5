#include "descent/nn/loss.hpp"

#include "descent/nn/losses.hpp"

namespace descent {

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

LossMeter::LossMeter(Loss loss, std::size_t outputs, std::size_t max_rows)
    : loss_(std::move(loss)), outputs_(outputs), losses_(max_rows), slopes_(max_rows * outputs) {}

void LossMeter::add(ConstMatrix outputs, const Batch& batch, double& total) {
  const std::size_t rows = batch.rows();
  loss_.evaluate({.outputs = outputs,
                  .targets = batch.targets,
                  .losses = {losses_.data(), rows},
                  .slopes = {slopes_.data(), rows, outputs_, outputs_}});
  for (std::size_t row = 0; row < rows; ++row) {
    total += batch.weights[row] * losses_[row];
  }
}

Matrix LossMeter::gradient(const Batch& batch, double scale) {
  const Matrix slopes{slopes_.data(), batch.rows(), outputs_, outputs_};
  for (std::size_t row = 0; row < slopes.rows; ++row) {
    const auto factor = static_cast<float>(scale * batch.weights[row]);
    for (float& slope : slopes.row(row)) {
      slope *= factor;
    }
  }
  return slopes;
}

}  // namespace descent

#include "descent/nn/batch_loss.hpp"

namespace descent {

BatchLoss::BatchLoss(Network& network, Loss loss, const nn::Pass& pass)
    : network_(network), loss_(std::move(loss)), pass_(pass) {}

double BatchLoss::evaluate(Gradients& gradients) {
  const Batch& batch = pass_.batch;
  const double scale = 1 / static_cast<double>(batch.rows());
  const Matrix outputs = network_.forward(pass_);
  LossMeter meter(loss_, outputs.cols, batch.rows(), pass_.executor);
  network_.backward(meter.add(outputs, batch, scale), pass_);

  const Gradients& computed = network_.gradients();
  std::erase_if(gradients, [&](const Gradient& wanted) {
    const auto found = std::ranges::find(computed, wanted.name, &Gradient::name);
    if (found != computed.end()) {
      wanted.value.assign(found->value);
    }
    return found == computed.end();
  });
  return meter.totals().front() * scale;
}

}  // namespace descent

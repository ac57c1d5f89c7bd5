#pragma once

#include "descent/nn/loss.hpp"
#include "descent/nn/network.hpp"

namespace descent {

/// A network's mean loss on one batch, as an objective: `optimizer.minimize(BatchLoss(...))`.
class BatchLoss final : public Objective {
 public:
  /// The network must be bound for training. It and the pass's batch must outlive this.
  BatchLoss(Network& network, Loss loss, const nn::Pass& pass);

  double evaluate(Gradients& gradients) override;

 private:
  Network& network_;
  Loss loss_;
  nn::Pass pass_;
};

}  // namespace descent

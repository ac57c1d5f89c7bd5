#pragma once

#include <array>

#include "descent/model/batch_predictor.hpp"

// A classifier often goes on learning to tell the classes apart after it has grown too sure of
// itself, and its loss then rises. Its loss at the best temperature keeps falling, so that is the
// better one to stop by (Berta et al., 2025, "Rethinking Early Stopping").
namespace descent {

/// Finds the temperature at which some rows have the least cross entropy, in one pass over them.
/// Rows and classes have the weights that they have in the loss.
class TemperatureScan {
 public:
  struct Best {
    double temperature = 1;
    double loss = 0;
  };

  void add(const PredictedBatch& predicted);
  Best best() const;

 private:
  /// The temperatures that are tried are powers of this, and the middle one is 1.
  static constexpr double ratio = 1.5;
  std::array<double, 7> losses_{};
  double rows_ = 0;
};

/// Divides the network's logits by the temperature, in the weights of its output layer.
void apply_temperature(Model::Network& network, double temperature);

}  // namespace descent

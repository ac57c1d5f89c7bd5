#pragma once

#include <vector>

#include "descent/core/variable.hpp"
#include "descent/data/encoder.hpp"
#include "descent/nn/architecture.hpp"
#include "descent/nn/loss.hpp"

namespace descent {

/// All that it takes to get from a raw row to a prediction.
struct Model {
  /// One trained network, and the encoder that was fitted with it.
  struct Member {
    Encoder encoder;
    Variables variables;
  };

  Architecture architecture;
  Loss loss;
  /// One, or one for each fold; their predictions are averaged.
  std::vector<Member> members;

  /// For the task, the targets and the classes, on which all members agree.
  const Encoder& encoder() const { return members.front().encoder; }
  std::vector<Encoder> encoders() const;
  std::size_t outputs() const { return encoder().shape().outputs; }
};

/// Each input column's name and kind, in the order in which the network takes them.
Value describe_inputs(const Encoder& encoder);

}  // namespace descent

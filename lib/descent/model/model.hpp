#pragma once

#include <memory>
#include <vector>

#include "descent/core/variable.hpp"
#include "descent/features/encoder.hpp"
#include "descent/model/output_head.hpp"
#include "descent/nn/architecture.hpp"
#include "descent/nn/loss.hpp"

namespace descent {

/// All that it takes to get from a raw row to a prediction.
struct Model {
  /// One trained network, and the encoder that was fitted with it.
  struct Member {
    Architecture architecture;
    Encoder encoder;
    Variables variables;
    /// Its share of the prediction. A model's sum to 1.
    double weight = 1;
  };

  Loss loss;
  std::vector<Member> members;
  /// How it reads a raw table.
  std::shared_ptr<const Schema> schema;
  OutputHead head{};

  /// For the task, the targets and the classes, on which all members agree.
  const Encoder& encoder() const { return members.front().encoder; }
  std::size_t outputs() const { return encoder().shape().outputs; }
};

/// A model of these members, with as much of their table's schema as they need.
Model make_model(Loss loss, std::vector<Model::Member> members, const Schema& schema,
                 OutputHead head = {});

/// Each input column's name and kind, in the order in which the network takes them.
Value describe_inputs(const Encoder& encoder);

}  // namespace descent

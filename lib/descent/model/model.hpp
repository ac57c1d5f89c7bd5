#pragma once

#include <memory>
#include <vector>

#include "descent/core/variable.hpp"
#include "descent/features/encoder.hpp"
#include "descent/model/explain/background.hpp"
#include "descent/model/output_head.hpp"
#include "descent/nn/architecture.hpp"
#include "descent/nn/loss.hpp"
#include "descent/table/split/row_sketch.hpp"

namespace descent {

/// Everything that is needed to turn a raw row into a prediction.
struct Model {
  /// One trained network, and the encoder that was fitted with it.
  struct Network {
    Architecture architecture;
    Encoder encoder;
    Variables variables;
    /// The network's share of the prediction. The weights of a model's networks sum to 1.
    double weight = 1;
  };

  Loss loss;
  std::vector<Network> networks;
  /// Says how the model reads a raw table.
  std::shared_ptr<const Schema> schema;
  HeadParameters head{};
  /// The distribution of the training rows. A model of format 1 has no histograms.
  std::vector<Histogram> histograms{};
  /// Recognizes rows that the model trained on. A model of format 1 or 2 has no sketch.
  std::optional<RowSketch> sketch{};
  /// The rows that explanations start from. It is empty in a model of format 1 or 2.
  Background background{};

  /// The first network's encoder. Use it for the task, the targets and the classes, on which all
  /// networks agree.
  const Encoder& encoder() const { return networks.front().encoder; }
  std::size_t outputs() const { return encoder().output().outputs(); }
  /// The model must outlive the returned head.
  OutputHead output_head() const { return {encoder().output(), head}; }
};

/// Makes a model of these networks. It keeps only as much of `schema` as they need.
Model make_model(Loss loss, std::vector<Model::Network> networks, const Schema& schema,
                 HeadParameters head = {});

/// Sets the probability above which the model predicts the positive class, or a label. Throws
/// InputError if the model's task has no threshold.
void set_threshold(Model& model, double threshold);

/// Each input column's name and kind, in the order in which the network takes them.
Value describe_inputs(const Encoder& encoder);

}  // namespace descent

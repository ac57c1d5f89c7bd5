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

/// All that it takes to get from a raw row to a prediction.
struct Model {
  /// One trained network, and the encoder that was fitted with it.
  struct Network {
    Architecture architecture;
    Encoder encoder;
    Variables variables;
    /// Its share of the prediction. A model's sum to 1.
    double weight = 1;
  };

  Loss loss;
  std::vector<Network> networks;
  /// How it reads a raw table.
  std::shared_ptr<const Schema> schema;
  HeadParameters head{};
  /// Of the training rows. A model of format 1 has none.
  std::vector<Histogram> histograms{};
  /// A model of format 1 or 2 has none.
  std::optional<RowSketch> sketch{};
  /// It is empty in a model of format 1 or 2.
  Background background{};

  /// For the task, the targets and the classes, on which all networks agree.
  const Encoder& encoder() const { return networks.front().encoder; }
  std::size_t outputs() const { return encoder().output().outputs(); }
  /// The model must outlive it.
  OutputHead output_head() const { return {encoder().output(), head}; }
};

/// A model of these networks, with as much of their table's schema as they need.
Model make_model(Loss loss, std::vector<Model::Network> networks, const Schema& schema,
                 HeadParameters head = {});

/// Has the model decide at this probability. Throws InputError if its task has no threshold.
void set_threshold(Model& model, double threshold);

/// Each input column's name and kind, in the order in which the network takes them.
Value describe_inputs(const Encoder& encoder);

}  // namespace descent

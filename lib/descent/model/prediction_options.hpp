#pragma once

#include <memory>
#include <optional>
#include <string>

namespace descent {

class Explainer;

/// What is asked of a model for each row. By default, its prediction.
struct PredictionOptions {
  /// The coverage of a prediction interval, such as 0.9. It adds the columns `lower` and `upper`,
  /// between which about this share of the true values lie.
  std::optional<double> interval{};
  /// If this is set, each row gets `baseline` and each input's contribution instead of its
  /// prediction.
  std::shared_ptr<const Explainer> explainer{};
  /// If this is set, each row gets this layer's values instead of its prediction. It is `logits`,
  /// or a hidden layer such as `hidden2`.
  std::optional<std::string> layer{};
  /// Leaves out the probabilities of the classes.
  bool only_labels = false;
  /// The number of threads for predicting files or data frames. By default every core is used.
  std::optional<std::size_t> threads{};
};

}  // namespace descent

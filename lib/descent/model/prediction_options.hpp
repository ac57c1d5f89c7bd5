#pragma once

#include <memory>
#include <optional>
#include <string>

namespace descent {

class Explainer;

/// What is asked of a model for each row. By default, its prediction.
struct PredictionOptions {
  /// Adds `lower` and `upper`, which hold about this share of the true values between them.
  std::optional<double> interval{};
  /// Gives `baseline` and each input's contribution, in the prediction's place.
  std::shared_ptr<const Explainer> explainer{};
  /// Gives this layer's values in the prediction's place: `logits`, or such as `hidden2`.
  std::optional<std::string> layer{};
  /// Leaves out the probabilities of the classes.
  bool only_labels = false;
  /// For a table of files or frames. By default it takes every core.
  std::optional<std::size_t> threads{};
};

}  // namespace descent

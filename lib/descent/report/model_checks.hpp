#pragma once

#include "descent/calibrate/held_out.hpp"
#include "descent/fit/plan.hpp"
#include "descent/model/model.hpp"

// What a page says about a trained model, beyond its metrics.
namespace descent {

/// The rows that a model is best looked at on: validation, else test, else training.
struct ShownRows {
  std::string part;
  Rows rows;

  /// A fixed random choice of at most so many.
  static ShownRows of(const Split& split, std::size_t most);
};

/// `part` and `rows`; then `classes`, `confusion`, `precision_recall`, `reliability` and
/// `thresholds`, or by target under `targets` a sample of `actual` and `predicted` values; and with
/// `data.time`, `timelines`. The parts are what predicts, so an ensemble is measured out of fold.
Value measure_fit(const Model& model, std::span<const HeldOut> parts, const Plan& plan);

/// The generated features that explain the most, each with its `name`, the `share` of the model's
/// weight that has it, and its mean `gain` there.
Value rank_generated_features(const Model& model);

/// For each trained hidden layer its `layer`, `units`, and how many are `dead`: no row of a sample
/// of the training rows gives them a gradient.
Value count_dead_units(const Model& model, NetworkJob plan);

}  // namespace descent

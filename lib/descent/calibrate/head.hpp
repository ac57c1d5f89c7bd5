#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "descent/calibrate/held_out.hpp"
#include "descent/calibrate/thresholds.hpp"
#include "descent/kernels/executor.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/settings/config.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

struct HeadOptions {
  Selection selection = Selection::mean;
  Calibration calibration = Calibration::none;
  /// See `calibrate`.
  bool fits_biases = false;
  std::optional<Decision> decision{};
  /// Whether each fold is scored even if its model is just a network as it was trained.
  bool scores_folds = false;

  bool changes_predictions() const { return calibration != Calibration::none || decision; }
};

/// A member that may get into the model.
struct MemberCandidate {
  /// A network for each split, without a schema.
  Model model;
  /// Relative to the others'. A greedy selection does not use it.
  double weight = 1;
};

struct FittedHead {
  Model model;
  Thresholds thresholds{};
  /// For each candidate: its weight, and its own validation metrics.
  std::vector<double> weights{};
  std::vector<Metrics> member_metrics{};
  /// The folds, or parts of the validation rows. Each has the weights and the head that the other
  /// parts give, so that choosing them flatters no score.
  std::vector<HeldOut> held_out{};
  /// The validation metrics of all those parts together, and the test metrics.
  Metrics metrics{};
  /// The same for each fold. Empty if the folds' models are networks as they were trained.
  std::vector<Metrics> part_metrics{};
};

/// Weighs the candidates, calibrates their mean and chooses its thresholds, all on the validation
/// rows of the splits. It asks `should_stop` between batches, and gives nothing if that holds.
std::optional<FittedHead> fit_head(std::span<const MemberCandidate> candidates, const RowSet& rows,
                                   std::vector<Split> splits, const HeadOptions& options,
                                   const kernels::Executor& executor,
                                   const std::function<bool()>& should_stop);

/// The networks of a cross-validation's model that did not train on one fold.
Model networks_of_fold(const Model& model, std::size_t fold, std::size_t folds);

}  // namespace descent

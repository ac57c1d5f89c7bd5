#pragma once

#include "descent/model/scorer.hpp"
#include "descent/train/evaluator.hpp"
#include "descent/train/progress.hpp"
#include "descent/train/stepper.hpp"

namespace descent {

/// Trains one network, a step at a time. The plan must outlive it.
class Trainer {
 public:
  explicit Trainer(const NetworkPlan& plan, Cluster& cluster = Cluster::alone());

  bool is_finished() const;
  bool stopped_early() const;

  /// One update, which allocates nothing; after an epoch's last, also the validation.
  /// Throws NonFiniteError on divergence.
  StepResult step();

  /// Validates in the middle of an epoch, which then counts as a whole one. No step may follow.
  void end_epoch_early() { end_epoch(stepper_.optimizer().learning_rate()); }

  /// Throws NonFiniteError for the first weight or slot that is not finite.
  void check_state();

  const Progress& progress() const { return progress_; }
  std::int64_t best_epoch() const { return evaluator_.best_epoch(); }
  const Model& best_model() const { return best_; }
  const Variables& variables() const { return live_.members.front().variables; }
  const Gradients& gradients() const { return stepper_.gradients(); }
  /// Into how many parts ranks and workers cut a step; `gradients` are those of one.
  std::size_t shares() const { return stepper_.shards(); }
  std::size_t threads() { return stepper_.threads(); }
  Team& team() { return stepper_.team(); }

  /// Handles to all tensors that a checkpoint needs: the weights under their own names, then
  /// `best/<weight>` and `slots/<slot>`.
  std::vector<NamedTensor> tensors();
  /// Continues from what `progress` and `tensors` gave.
  void restore(Progress progress, const std::vector<NamedTensor>& saved);

 private:
  void check_weights() const;
  void begin_epoch();
  void prefetch_next(std::size_t first) const;
  double update(std::span<const std::uint32_t> rows);
  void end_epoch(double learning_rate);

  const NetworkPlan& plan_;
  Model live_;
  Model best_;
  Stepper stepper_;
  Inference inference_;
  Evaluator evaluator_;
  Progress progress_;
  /// The training rows in this epoch's order.
  Rows order_;
};

}  // namespace descent

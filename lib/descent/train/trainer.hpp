#pragma once

#include "descent/model/metrics/scorer.hpp"
#include "descent/train/evaluator.hpp"
#include "descent/train/progress.hpp"
#include "descent/train/stepper.hpp"

namespace descent {

/// Trains one network, a step at a time. The job must outlive it.
///
/// A step is begun and later finished. A GPU would idle if each step were waited for, so there many
/// are begun before the first is finished. The progress counts the finished ones, and the tensors
/// agree with it only when no step is under way.
class Trainer {
 public:
  explicit Trainer(const NetworkJob& job, Cluster& cluster = Cluster::alone());

  bool is_finished() const;
  /// By early stopping, or as it has converged.
  bool stopped_early() const;
  /// Whether L-BFGS on all rows at once no longer changes the loss, so that no later step would.
  bool has_converged() const;

  /// Begins one update, which on the CPU allocates nothing.
  void begin_step();
  /// Whether another may be begun before those under way are finished.
  bool can_run_ahead() const;
  /// Waits for the oldest step that is under way. After an epoch's last, it also validates.
  /// This and `begin_step` throw NonFiniteError on divergence.
  StepResult finish_step();
  std::int64_t steps_under_way() const {
    return std::ssize(begun_) - static_cast<std::int64_t>(finished_);
  }

  /// Both, when no step is under way.
  StepResult step() {
    begin_step();
    return finish_step();
  }

  /// Validates in the middle of an epoch, which then counts as a whole one. No step may follow.
  void end_epoch_early() { end_epoch(stepper_.optimizer().learning_rate()); }

  /// Measures the seconds that scoring takes for each row. No step may be under way.
  double time_scoring_of_a_row();
  /// Throws NonFiniteError for the first weight or slot that is not finite.
  void check_state();

  const Progress& progress() const { return progress_; }
  std::int64_t best_epoch() const { return evaluator_.best_epoch(); }
  /// With its variables on the CPU.
  Model best_model() const;
  const Variables& variables() const { return live_.networks.front().variables; }
  const Gradients& gradients() const { return stepper_.gradients(); }
  /// Into how many parts ranks and workers cut a step; `gradients` are those of one.
  std::size_t shares() const { return stepper_.shards(); }
  std::size_t threads() { return stepper_.threads(); }
  kernels::Executor executor() { return {device_, stepper_.pool()}; }

  /// Handles to all tensors that a checkpoint needs: the weights under their own names, then
  /// `best/<weight>` and `slots/<slot>`. They may lie on a GPU.
  std::vector<NamedTensor> tensors();
  /// Continues from what `progress` and `tensors` gave.
  void restore(Progress progress, const std::vector<NamedTensor>& saved);

 private:
  void check_weights() const;
  Rows order_of(std::int64_t epoch) const;
  void begin_epoch(Rows order);
  void prefetch_next(std::size_t first) const;
  void wait_for_steps();
  void end_epoch(double learning_rate);

  const NetworkJob& job_;
  std::int64_t total_steps_ = job_.total_steps();
  /// Each network has a queue of its own on the job's GPU.
  Device device_;
  Model live_;
  Model best_;
  Stepper stepper_;
  BatchPredictor predictor_;
  Evaluator evaluator_;
  Progress progress_;
  /// The training rows in this epoch's order.
  Rows order_;
  Rows next_order_;

  /// The steps since none was under way, of which so many are finished, and all their rows.
  std::vector<StepResult> begun_;
  std::size_t finished_ = 0;
  std::size_t rows_begun_ = 0;
  std::chrono::steady_clock::time_point began_at_;
  std::size_t max_begun_ = 1;
};

}  // namespace descent

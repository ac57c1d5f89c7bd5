#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/log.hpp"
#include "descent/model/model.hpp"
#include "descent/optim/cluster.hpp"
#include "descent/train/job.hpp"
#include "descent/train/progress.hpp"
#include "descent/train/training_summary.hpp"

namespace descent {

class Trainer;

/// Follows the training of one network, and decides whether it goes on.
class TrainingObserver : public Log {
 public:
  enum class Verdict : std::uint8_t { go_on, cut_short, interrupt };

  /// It may restore the trainer to an earlier state.
  virtual void on_start(Trainer& trainer) = 0;
  /// `step` also counts the steps that a GPU has not yet finished.
  virtual Verdict before_step(Trainer& trainer, std::int64_t step) = 0;
  /// True has a GPU halt after this step, so that `on_step` finds the tensors as it left them.
  virtual bool reads_tensors_after(std::int64_t step) const = 0;
  virtual void on_step(Trainer& trainer, const StepResult& step) = 0;
  virtual void on_epoch(Trainer& trainer) = 0;
  /// After the last step, unless training diverged.
  virtual void on_trained(Trainer& trainer) = 0;
};

struct TrainedNetwork {
  TrainingSummary summary;
  std::vector<EpochRow> history{};
  /// The best epoch's. Absent if training diverged or was stopped before any epoch was of use.
  std::optional<Model> model{};
};

/// Divergence is a status, not an exception. All ranks of the cluster call it alike.
TrainedNetwork train(const NetworkJob& job, TrainingObserver& observer, Cluster& cluster);

}  // namespace descent

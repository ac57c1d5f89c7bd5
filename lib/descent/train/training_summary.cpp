#include "descent/train/training_summary.hpp"

#include <algorithm>
#include <cmath>

namespace descent {

std::vector<std::string> choice_names(Status) { return {"completed", "diverged", "interrupted"}; }

TrainingSummary merge_summaries(const std::vector<TrainingSummary>& parts) {
  TrainingSummary whole{.stopped_early = true, .converged = true};
  std::vector<std::int64_t> best_epochs;
  std::vector<Metrics> metrics;
  for (const TrainingSummary& part : parts) {
    if (part.status == Status::diverged) {
      return {.status = part.status,
              .message = part.message,
              .epochs = part.epochs,
              .steps = part.steps};
    }
    whole.status = part.status == Status::completed ? whole.status : part.status;
    whole.stopped_early = whole.stopped_early && part.stopped_early;
    whole.converged = whole.converged && part.converged;
    whole.was_cut_short = whole.was_cut_short || part.was_cut_short;
    whole.epochs = std::max(whole.epochs, part.epochs);
    whole.steps = std::max(whole.steps, part.steps);
    whole.temperature *= std::pow(part.temperature, 1 / static_cast<double>(parts.size()));
    whole.seconds += part.seconds;
    best_epochs.push_back(part.best_epoch);
    metrics.push_back(part.metrics);
  }
  std::ranges::sort(best_epochs);
  if (best_epochs.front() > 0) {
    whole.best_epoch = best_epochs[(parts.size() - 1) / 2];
    whole.metrics = {{"train_loss", value_of(mean_of(metrics), "train_loss")}};
  }
  return whole;
}

}  // namespace descent

#pragma once

#include <chrono>

#include "descent/train/observer.hpp"

namespace descent {

/// Writes loss.svg at a run's end, and now and then before.
class LossPlotter final : public Observer {
 public:
  void on_epoch(const RunView& run, const EpochRow& row) override;
  void on_end(const RunView& run, const Summary& summary) override;
  void on_folds_epoch(const FoldsView& folds, const EpochRow& row) override;
  void on_folds_end(const FoldsView& folds, const Summary& summary, const Model* ensemble) override;

 private:
  bool is_due() const;
  void draw(const Plan& plan, const RunFolder& folder, const std::vector<EpochRow>& history,
            std::int64_t best_epoch);

  std::chrono::steady_clock::time_point drawn_at_ = std::chrono::steady_clock::now();
};

}  // namespace descent

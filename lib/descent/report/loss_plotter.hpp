#pragma once

#include <chrono>

#include "descent/train/observer.hpp"

namespace descent {

/// Writes loss.svg at a run's end, and now and then before.
class LossPlotter final : public Observer {
 public:
  void on_epoch(const RunView& run, const EpochRow& row) override;
  void on_end(const RunView& run, const Summary& summary) override;

 private:
  void draw(const RunView& run);

  std::chrono::steady_clock::time_point drawn_at_ = std::chrono::steady_clock::now();
};

}  // namespace descent

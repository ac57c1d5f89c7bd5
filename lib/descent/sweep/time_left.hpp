#pragma once

#include <chrono>
#include <optional>

#include "descent/settings/sweep_options.hpp"

namespace descent {

/// Estimates when a sweep will end, by the epochs that its trials may still take.
class TimeLeft {
 public:
  TimeLeft() = default;
  /// For a process that has about so many of the trials, each of at most `epochs`.
  TimeLeft(double trials, std::int64_t epochs, const std::optional<Halving>& halving);

  /// The trials that follow go on to this epoch, or else to their end.
  void begin_rung(std::optional<std::int64_t> budget);
  /// Counts a trial of the rung, and gives the seconds that are left. A result that was only read
  /// tells nothing of the pace, which is NaN until one was trained.
  double add(bool was_trained);

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  double epochs_ = 0;
  /// Where the rung starts and ends.
  double from_ = 0;
  double to_ = 0;
  double epochs_left_ = 0;
  double epochs_trained_ = 0;
};

}  // namespace descent

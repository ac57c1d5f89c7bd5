#include "descent/sweep/time_left.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace descent {

TimeLeft::TimeLeft(double trials, std::int64_t epochs, const std::optional<Halving>& halving)
    : epochs_(static_cast<double>(epochs)) {
  double reached = 0;
  if (halving) {
    const auto factor = static_cast<double>(halving->factor);
    for (auto budget = static_cast<double>(halving->min_epochs); budget < epochs_ && trials > 1;) {
      epochs_left_ += trials * (budget - reached);
      reached = std::exchange(budget, budget * factor);
      trials = std::ceil(trials / factor);
    }
  }
  epochs_left_ += trials * (epochs_ - reached);
}

void TimeLeft::begin_rung(std::optional<std::int64_t> budget) {
  from_ = std::exchange(to_, budget ? std::min(static_cast<double>(*budget), epochs_) : epochs_);
}

double TimeLeft::add(bool was_trained) {
  epochs_left_ = std::max(0.0, epochs_left_ - (to_ - from_));
  epochs_trained_ += was_trained ? to_ - from_ : 0;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_;
  return epochs_trained_ > 0 ? spent.count() * epochs_left_ / epochs_trained_ : std::nan("");
}

}  // namespace descent

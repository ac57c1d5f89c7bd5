#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace descent {

/// Weighted sums of cells less the first, so that a large mean cannot swamp a small variance.
class CellMoments {
 public:
  void add(double cell, double weight) {
    if (std::isnan(cell)) {
      return;
    }
    if (count_ == 0) {
      first_ = cell;
    }
    const double difference = cell - first_;
    ++count_;
    weight_ += weight;
    sum_ += weight * difference;
    squares_ += weight * difference * difference;
  }

  std::size_t count() const { return count_; }
  double first() const { return first_; }
  double mean() const { return first_ + average(sum_); }
  double deviation() const {
    return std::sqrt(std::max(0.0, average(squares_) - average(sum_) * average(sum_)));
  }

 private:
  double average(double total) const { return count_ == 0 ? 0 : total / weight_; }

  std::size_t count_ = 0;
  double first_ = 0;
  double weight_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace descent

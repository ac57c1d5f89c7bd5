#pragma once

#include <map>

#include "descent/core/variable.hpp"

namespace descent {

/// Joins the gradients of several batches into that of the mean loss over all their rows.
class GradientAccumulator {
 public:
  /// `gradients` are dense, and those of the mean loss over `rows` rows. One that a batch lacks
  /// counts as zero there. Throws, with nothing changed, if a shape differs from the earlier
  /// batches'.
  void add(const Gradients& gradients, double rows);

  /// Sorted by name, and valid until the next `add`, which starts afresh.
  const Gradients& take_mean();

 private:
  struct Sum {
    Tensor total;
    bool is_begun = false;
  };

  std::map<std::string, Sum> sums_;
  double rows_ = 0;
  Gradients mean_;
};

}  // namespace descent

#pragma once

#include <map>
#include <span>

#include "descent/core/variable.hpp"

namespace descent {

/// Throws InputError unless `rows` is a valid weight for a batch.
void check_rows(double rows);

/// Combines the gradients of several batches into the gradient of the mean loss over all their
/// rows. It allocates nothing as long as the gradients' names stay the same.
class GradientAccumulator {
 public:
  /// The sums are kept on `device`, even if the gradients are on another one.
  explicit GradientAccumulator(Device device = {}) : device_(std::move(device)) {}

  /// Adds one batch. `gradients` are the dense gradients of its mean loss over `rows` rows. A
  /// gradient that the batch lacks counts as zero for that batch. If a shape differs from that of
  /// an earlier batch, the call throws and changes nothing.
  void add(std::span<const Gradient> gradients, double rows);
  void add(const Gradients& gradients, double rows) { add(std::span(gradients), rows); }

  /// Returns the mean gradients, in the order in which they were first added. They are valid until
  /// the next `add`, which starts a new mean.
  const Gradients& take_mean();

  /// Forgets the batches that were added so far.
  void discard();

 private:
  void check(const Gradient& gradient) const;
  void add_one(const Gradient& gradient, float rows);

  Device device_;
  Gradients sums_;
  std::vector<bool> is_begun_;
  std::map<std::string, std::size_t> places_;
  /// If some sums got no gradient from any batch of this mean, this holds only the other sums.
  Gradients partial_;
  double rows_ = 0;
};

}  // namespace descent

#pragma once

#include <map>
#include <span>

#include "descent/core/variable.hpp"

namespace descent {

/// Throws InputError unless `rows` can weigh a batch.
void check_rows(double rows);

/// Joins the gradients of several batches into that of the mean loss over all their rows. While the
/// names stay the same, it allocates nothing.
class GradientAccumulator {
 public:
  /// The sums lie on this device, wherever the gradients do.
  explicit GradientAccumulator(Device device = {}) : device_(std::move(device)) {}

  /// `gradients` are dense, and those of the mean loss over `rows` rows. One that a batch lacks
  /// counts as zero there. Throws, with nothing changed, if a shape differs from the earlier
  /// batches'.
  void add(std::span<const Gradient> gradients, double rows);
  void add(const Gradients& gradients, double rows) { add(std::span(gradients), rows); }

  /// In the order in which they first came, and valid until the next `add`, which starts afresh.
  const Gradients& take_mean();

  /// Starts afresh.
  void discard();

 private:
  void check(const Gradient& gradient) const;
  void add_one(const Gradient& gradient, float rows);

  Device device_;
  Gradients sums_;
  std::vector<bool> is_begun_;
  std::map<std::string, std::size_t> places_;
  /// The sums without those that no batch had this time, if there are such.
  Gradients partial_;
  double rows_ = 0;
};

}  // namespace descent

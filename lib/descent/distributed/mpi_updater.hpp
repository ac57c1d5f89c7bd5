#pragma once

#include <map>

#include "descent/distributed/mpi_cluster.hpp"

namespace descent {

/// Averages the gradients over all ranks, weighted by their rows, in one large all-reduce. Each
/// rank then applies the same mean to its own optimizer, so all keep the same values and refuse the
/// same steps.
class MpiUpdater final : public PlainUpdater {
 public:
  explicit MpiUpdater(MpiCluster& cluster) : cluster_(cluster) {}

  /// Every rank must give the same variables, and starts from rank 0's values.
  void set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) override;
  void apply_one(const Gradient& gradient, std::int64_t step, const Share& share) override;

 private:
  Reduced reduce(const Gradients& gradients, const Share& share) override;
  void refuse_together(const std::function<void()>& work) override;
  std::size_t place_of(const Gradient& gradient);
  void mark(std::span<const Gradient> gradients);
  /// Sums `tally_` over the ranks, and returns their combined share. A fault on one rank throws on
  /// all.
  Share count(std::span<const Gradient> gradients, const Share& share);
  void weigh(std::size_t place, const Gradient& gradient, double weight) const;

  MpiCluster& cluster_;
  /// The gradients of all trainable variables, one after the other, and a view of each.
  Tensor flat_;
  Gradients parts_;
  /// If some parts got no gradient from any rank, this holds only the other parts.
  Gradients given_;
  std::map<std::string, std::size_t> places_;
  /// For each variable, how many ranks have a gradient; then the faults, rows and summed loss.
  std::vector<double> tally_;
};

}  // namespace descent

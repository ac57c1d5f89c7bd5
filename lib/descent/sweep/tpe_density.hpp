#pragma once

#include <span>
#include <vector>

#include "descent/core/random.hpp"
#include "descent/sweep/tpe.hpp"

namespace descent {

/// A Parzen estimator: a mixture of the uniform density and one kernel per point. A kernel is a
/// product over the dimensions, so the mixture knows which values occur together. Along a number it
/// is a Gaussian cut to [0, 1); along a choice it favours the point's own.
class ParzenDensity {
 public:
  /// `weights` has one entry per point, on a scale where the uniform density weighs 1.
  ParzenDensity(std::span<const Dimension> space, std::span<const Point> points,
                std::span<const double> weights);

  Point sample(Random random) const;
  double log_density(const Point& point) const;

 private:
  struct Kernel {
    Point centre;
    /// Per dimension: a number's standard deviation, or the chance that a choice is drawn anew.
    /// It is 0 along a dimension that is not active at the centre, where the kernel is uniform.
    std::vector<double> spread;
    double weight = 0;
    /// The log of the weight over the integral of the kernel's Gaussians.
    double log_scale = 0;
  };

  double log_term(const Kernel& kernel, const Point& point) const;
  Point sample_kernel(const Kernel& kernel, Random random) const;

  std::vector<Dimension> space_;
  std::vector<Kernel> kernels_;
  double total_weight_ = 1;
  double log_uniform_ = 0;
};

}  // namespace descent

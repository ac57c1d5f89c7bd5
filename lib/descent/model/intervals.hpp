#pragma once

#include "descent/model/histogram.hpp"

namespace descent {

/// Normalized conformal prediction for one target (Papadopoulos et al., 2008). An interval reaches
/// score * spread to each side of the prediction. The spread is a product of factors, each of which
/// follows the bin of one input or of the prediction itself.
struct ConformalModel {
  struct Factor {
    /// Without a column's name, they are of the prediction.
    Bins bins;
    std::vector<double> values{};

    void declare(Options& options);
  };

  std::vector<Factor> factors{};
  /// Quantiles of |error| / spread on held-out rows, at as many of `levels` as those rows allow.
  std::vector<double> scores{};

  void declare(Options& options);
  void check_fits(const Table& inputs) const;

  /// 0.01, 0.02, ..., 0.99, 0.995 and 0.999.
  static const std::vector<double>& levels();
};

/// One that is bound to a table and a coverage. The first two arguments must outlive it.
class IntervalWidth {
 public:
  /// Throws InputError if the model had too few rows for that coverage.
  IntervalWidth(const ConformalModel& model, const Table& table, double coverage);

  double half_width(std::span<const float> cells, double prediction) const;

 private:
  const ConformalModel* model_;
  std::vector<std::optional<BinLookup>> lookups_;
  double score_ = 0;
};

}  // namespace descent

#pragma once

#include "descent/model/histogram.hpp"

namespace descent {

/// Normalized conformal prediction for one target (Papadopoulos et al., 2008). An interval extends
/// by score * spread on each side of the prediction. The spread is a product of factors. Each
/// factor's value depends on the bin that one input, or the prediction itself, falls in.
struct ConformalModel {
  struct Factor {
    /// If the bins name no column, they apply to the prediction.
    Bins bins;
    std::vector<double> values{};

    void declare(Options& options);
  };

  std::vector<Factor> factors{};
  /// Quantiles of |error| / spread on held-out rows. There is one for each of the `levels` that the
  /// number of those rows supports.
  std::vector<double> scores{};

  void declare(Options& options);
  void check_fits(const Table& inputs) const;

  /// 0.01, 0.02, ..., 0.99, 0.995 and 0.999.
  static const std::vector<double>& levels();
};

/// Computes the widths of a ConformalModel's intervals, for one table and one coverage. The model
/// and the table must outlive it.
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

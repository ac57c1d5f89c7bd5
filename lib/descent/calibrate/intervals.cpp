#include "descent/calibrate/intervals.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "descent/model/batch_predictor.hpp"
#include "descent/table/split/row_sample.hpp"

namespace descent {
namespace {

/// One way to group the held-out rows.
struct Grouping {
  Bins bins;
  std::vector<std::uint8_t> of_row{};
};

/// Some of the held-out rows: every `stride`th, from `first` on.
struct Subset {
  std::size_t first = 0;
  std::size_t stride = 1;
};

/// A factor for each bin of a grouping, and how far they stand out from noise.
struct SpreadStep {
  std::size_t grouping = 0;
  std::vector<double> factors{};
  double evidence = 0;
};

/// `ratios` are error / spread, with a mean of 1. Under no effect, the sum over k bins of
/// n (mean - 1)^2 / variance is chi-squared with k - 1 degrees of freedom.
SpreadStep step_for(const Grouping& grouping, std::span<const double> ratios, Subset rows,
                    double variance) {
  constexpr double prior_rows = 10;
  std::vector<double> counts(grouping.bins.count());
  SpreadStep step{.factors = counts};
  for (std::size_t row = rows.first; row < ratios.size(); row += rows.stride) {
    ++counts[grouping.of_row[row]];
    step.factors[grouping.of_row[row]] += ratios[row];
  }
  double chi_squared = 0;
  double freedom = -1;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const double sum = step.factors[bin];
    chi_squared += counts[bin] > 0 ? std::pow(sum - counts[bin], 2) / counts[bin] / variance : 0;
    freedom += counts[bin] > 0 ? 1 : 0;
    step.factors[bin] = (sum + prior_rows) / (counts[bin] + prior_rows);
  }
  step.evidence = freedom > 0 ? (chi_squared - freedom) / std::sqrt(2 * freedom) : 0;
  return step;
}

/// Scales the subset's ratios to a mean of 1 and returns their variance. Outliers are clipped, as
/// they say little about the quantiles.
double standardize(std::vector<double>& ratios, Subset rows) {
  double variance = 0;
  for (const double limit : {5.0, HUGE_VAL}) {
    double sum = 0;
    double count = 0;
    for (std::size_t row = rows.first; row < ratios.size(); row += rows.stride, ++count) {
      sum += ratios[row];
    }
    variance = 0;
    for (std::size_t row = rows.first; sum > 0 && row < ratios.size(); row += rows.stride) {
      ratios[row] = std::min(ratios[row] * count / sum, limit);
      variance += std::pow(ratios[row] - 1, 2) / count;
    }
  }
  return variance;
}

struct Spread {
  std::vector<ConformalModel::Factor> factors;
  /// Error / spread, also for the rows that it was not fitted on.
  std::vector<double> scores;
};

/// Forward stagewise: each step takes the grouping that explains most of what is left.
Spread fit_spread(const std::vector<Grouping>& groupings, std::vector<double> errors, Subset rows) {
  constexpr std::size_t max_factors = 8;
  const double min_evidence = 2 + std::log(static_cast<double>(groupings.size()));
  Spread spread{{}, std::move(errors)};
  while (spread.factors.size() < max_factors) {
    std::vector<double> ratios = spread.scores;
    const double variance = standardize(ratios, rows);
    SpreadStep best;
    for (std::size_t i = 0; variance > 0 && i < groupings.size(); ++i) {
      if (SpreadStep step = step_for(groupings[i], ratios, rows, variance);
          step.evidence > best.evidence) {
        best = {i, std::move(step.factors), step.evidence};
      }
    }
    if (best.evidence < min_evidence) {
      break;
    }
    for (std::size_t row = 0; row < ratios.size(); ++row) {
      spread.scores[row] /= best.factors[groupings[best.grouping].of_row[row]];
    }
    spread.factors.push_back({groupings[best.grouping].bins, best.factors});
  }
  return spread;
}

ConformalModel fit_conformal(const std::vector<Grouping>& groupings,
                             const std::vector<double>& errors) {
  // Each half of the rows is scored by a spread that the other half gives.
  std::vector<double> scores;
  for (const std::size_t half : {0, 1}) {
    const Spread other = fit_spread(groupings, errors, {1 - half, 2});
    for (std::size_t row = half; row < errors.size(); row += 2) {
      scores.push_back(other.scores[row]);
    }
  }
  std::ranges::sort(scores);
  ConformalModel model{fit_spread(groupings, errors, {}).factors};
  for (const double level : ConformalModel::levels()) {
    // A new score is at most the kth smallest of n with a chance of k / (n + 1).
    const auto rank =
        static_cast<std::size_t>(std::ceil(level * static_cast<double>(scores.size() + 1) - 1e-9));
    if (rank <= scores.size()) {
      model.scores.push_back(scores[rank - 1]);
    }
  }
  return model;
}

/// On the transformed scale, by target.
struct HeldOutErrors {
  Rows rows;
  std::vector<std::vector<double>> predictions;
  std::vector<std::vector<double>> errors;

  void add(const BatchPredictor& predictor, std::size_t row, std::span<const double> values) {
    const OutputHead& head = predictor.head();
    if (predictor.labels().weight(row) == 0) {
      return;
    }
    rows.push_back(static_cast<std::uint32_t>(row));
    for (std::size_t target = 0; target < errors.size(); ++target) {
      const double prediction = head.encoding().transformed(values[head.output_of(target)]);
      const double error =
          head.encoding().transformed(predictor.labels().value(row, target)) - prediction;
      predictions[target].push_back(std::isfinite(error) ? prediction : 0);
      errors[target].push_back(std::isfinite(error) ? std::abs(error) : FLT_MAX);
    }
  }
};

}  // namespace

std::vector<ConformalModel> fit_intervals(std::span<const HeldOut> parts, const Table& table,
                                          const std::vector<Histogram>& histograms) {
  const std::size_t targets = table.targets().size();
  const std::size_t max_rows =
      std::clamp<std::size_t>(1'000'000 / (histograms.size() + 1) / targets, 2000, 10'000);
  HeldOutErrors found{{}, {targets, std::vector<double>()}, {targets, std::vector<double>()}};
  for (const HeldOut& part : parts) {
    BatchPredictor predictor(part.model, table);
    predictor.for_rows(sample_of_rows(part.split.validation, max_rows / parts.size() + 1),
                       [&](std::size_t row, std::span<const double> values) {
                         found.add(predictor, row, values);
                       });
  }
  std::vector<Grouping> groupings(1);
  for (const Histogram& histogram : histograms) {
    const BinLookup lookup(histogram.bins, table);
    std::ranges::transform(
        found.rows, std::back_inserter(groupings.emplace_back(Grouping{histogram.bins}).of_row),
        [&](std::uint32_t row) { return lookup.bin_of(table.row(row)); });
  }
  std::vector<ConformalModel> models;
  for (std::size_t target = 0; target < targets && !found.rows.empty(); ++target) {
    Grouping& by_prediction =
        groupings.front() = {Histogram::of_numbers(found.predictions[target]).bins};
    std::ranges::transform(
        found.predictions[target], std::back_inserter(by_prediction.of_row),
        [&](double prediction) { return by_prediction.bins.of_number(prediction); });
    models.push_back(fit_conformal(groupings, found.errors[target]));
  }
  return models;
}

}  // namespace descent

#include "descent/calibrate/intervals.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "descent/core/random.hpp"
#include "descent/model/batch_predictor.hpp"

namespace descent {
namespace {

using Weights = std::vector<double>;

/// Scales weights so that they sum to the effective number of rows, (sum w)^2 / sum w^2 (Kish,
/// 1965). Equal weights become 1.
Weights as_effective_rows(Weights weights) {
  const double sum = std::reduce(weights.begin(), weights.end());
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  std::ranges::transform(weights, weights.begin(),
                         [&](double weight) { return sum > 0 ? weight * (sum / squares) : 0; });
  return weights;
}

/// A factor for each bin of a grouping, and how far they stand out from noise.
struct SpreadStep {
  std::size_t grouping = 0;
  std::vector<double> factors{};
  double evidence = 0;
};

/// `ratios` are error / spread, with a mean of 1. Under no effect, the sum over k bins of
/// n (mean - 1)^2 / variance is chi-squared with k - 1 degrees of freedom.
SpreadStep step_for(const Grouping& grouping, std::span<const double> ratios,
                    const Weights& weights, double variance) {
  constexpr double prior_rows = 10;
  std::vector<double> counts(grouping.bins.count());
  SpreadStep step{.factors = counts};
  for (std::size_t row = 0; row < ratios.size(); ++row) {
    counts[grouping.of_row[row]] += weights[row];
    step.factors[grouping.of_row[row]] += weights[row] * ratios[row];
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

/// Scales the ratios to a weighted mean of 1 and returns their variance. Outliers are clipped, as
/// they say little about the quantiles.
double standardize(std::vector<double>& ratios, const Weights& weights) {
  const double count = std::reduce(weights.begin(), weights.end());
  double variance = 0;
  for (const double limit : {5.0, HUGE_VAL}) {
    const double sum = std::inner_product(ratios.begin(), ratios.end(), weights.begin(), 0.0);
    variance = 0;
    for (std::size_t row = 0; sum > 0 && row < ratios.size(); ++row) {
      ratios[row] = std::min(ratios[row] * count / sum, limit);
      variance += weights[row] * (ratios[row] - 1) * (ratios[row] - 1) / count;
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
Spread fit_spread(const std::vector<Grouping>& groupings, std::vector<double> errors,
                  const Weights& weights) {
  constexpr std::size_t max_factors = 8;
  const double min_evidence = 2 + std::log(static_cast<double>(groupings.size()));
  Spread spread{{}, std::move(errors)};
  while (spread.factors.size() < max_factors) {
    std::vector<double> ratios = spread.scores;
    const double variance = standardize(ratios, weights);
    SpreadStep best;
    for (std::size_t i = 0; variance > 0 && i < groupings.size(); ++i) {
      if (SpreadStep step = step_for(groupings[i], ratios, weights, variance);
          step.evidence > best.evidence) {
        best = {i, std::move(step.factors), step.evidence};
      }
    }
    if (best.factors.empty() || best.evidence < min_evidence) {
      break;
    }
    for (std::size_t row = 0; row < ratios.size(); ++row) {
      spread.scores[row] /= best.factors[groupings[best.grouping].of_row[row]];
    }
    spread.factors.push_back({groupings[best.grouping].bins, best.factors});
  }
  return spread;
}

/// Error / spread for each row, with a spread that the other half of the rows gives.
std::vector<double> cross_fitted_scores(const HeldOutErrors& found,
                                        const std::vector<Grouping>& groupings) {
  std::vector<double> scores(found.errors.size());
  for (const int half : {0, 1}) {
    Weights others = found.weights;
    for (std::size_t row = 0; row < others.size(); ++row) {
      others[row] *= found.halves[row] != half ? 1 : 0;
    }
    const Spread spread = fit_spread(groupings, found.errors, as_effective_rows(others));
    for (std::size_t row = 0; row < scores.size(); ++row) {
      scores[row] = found.halves[row] == half ? spread.scores[row] : scores[row];
    }
  }
  return scores;
}

/// The sampled rows' predictions and errors on the transformed scale, by target.
struct TargetErrors {
  Rows rows;
  std::vector<std::vector<double>> predictions;
  std::vector<std::vector<double>> errors;

  void add(const BatchPredictor& predictor, std::size_t row, std::span<const double> values) {
    const OutputHead& head = predictor.head();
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

ConformalModel fit_conformal(const HeldOutErrors& found, const std::vector<Grouping>& groupings) {
  const Weights weights = as_effective_rows(found.weights);
  const std::vector<double> scores = cross_fitted_scores(found, groupings);
  Rows order = consecutive_rows(0, scores.size());
  std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return scores[row]; });
  ConformalModel model{fit_spread(groupings, found.errors, weights).factors};
  // A new score is at most the kth smallest of n with a chance of k / (n + 1). With weights, k and
  // n count effective rows.
  const double rows = std::reduce(weights.begin(), weights.end());
  const std::vector<double>& levels = ConformalModel::levels();
  double rank = 0;
  for (const std::uint32_t row : order) {
    rank += weights[row];
    while (model.scores.size() < levels.size() &&
           levels[model.scores.size()] * (rows + 1) <= rank + 1e-6) {
      model.scores.push_back(scores[row]);
    }
  }
  return model;
}

std::vector<ConformalModel> fit_intervals(std::span<const HeldOut> parts, const RowSet& rows,
                                          const std::vector<Histogram>& histograms) {
  const Table& table = rows.table();
  const std::vector<const Column*> columns = table.targets();
  const std::size_t targets = columns.size();
  const RowSet sample = rows.sample(
      std::clamp<std::size_t>(1'000'000 / (histograms.size() + 1) / targets, 2000, 10'000));
  TargetErrors all{{}, {targets, std::vector<double>()}, {targets, std::vector<double>()}};
  for (const HeldOut& part : parts) {
    Rows own;
    std::ranges::set_intersection(part.split.validation, sample.rows(), std::back_inserter(own));
    BatchPredictor predictor(part.model, table);
    predictor.for_rows(own, [&](std::size_t row, std::span<const double> values) {
      all.add(predictor, row, values);
    });
  }
  HeldOutErrors found;
  for (const std::uint32_t row : all.rows) {
    found.weights.push_back(sample.weight(row));
    found.halves.push_back(static_cast<std::uint8_t>(
        Random(0, "halves")
            .fork(sample.clusters() ? cluster_of(sample.clusters(), row) : found.halves.size())
            .below(2)));
  }
  std::vector<Grouping> groupings(1);
  for (const Histogram& histogram : histograms) {
    const BinLookup lookup(histogram.bins, table);
    std::ranges::transform(
        all.rows, std::back_inserter(groupings.emplace_back(Grouping{histogram.bins}).of_row),
        [&](std::uint32_t row) { return lookup.bin_of(table.row(row)); });
  }
  std::vector<ConformalModel> models;
  for (std::size_t target = 0; target < targets && !all.rows.empty(); ++target) {
    Grouping& by_prediction =
        groupings.front() = {Histogram::of_numbers(all.predictions[target]).bins};
    std::ranges::transform(
        all.predictions[target], std::back_inserter(by_prediction.of_row),
        [&](double prediction) { return by_prediction.bins.of_number(prediction); });
    HeldOutErrors own = found;
    own.errors = all.errors[target];
    for (std::size_t i = 0; i < all.rows.size(); ++i) {
      own.weights[i] *= std::isnan(columns[target]->value_in(table.row(all.rows[i]))) ? 0 : 1;
    }
    models.push_back(fit_conformal(own, groupings));
  }
  return models;
}

}  // namespace descent

#include "descent/features/generated/screen.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <queue>
#include <ranges>
#include <set>
#include <utility>

#include "descent/features/encoded_outputs.hpp"
#include "descent/features/moments.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent {
namespace {

constexpr std::size_t value_bins = 16;
/// One more is for missing values.
constexpr std::size_t all_bins = value_bins + 1;
constexpr std::size_t max_screened_outputs = 8;

/// About even quantiles of a subsample. A value that fills a bin has that bin to itself.
std::vector<float> bin_edges(std::span<const float> values) {
  constexpr std::size_t subsample = 192;
  std::vector<float> sorted;
  for (std::size_t row = 0; row < values.size(); row += 1 + values.size() / subsample) {
    sorted.insert(sorted.end(), std::isnan(values[row]) ? 0 : 1, values[row]);
  }
  std::ranges::sort(sorted);
  std::vector<float> edges;
  for (std::size_t bin = 1; bin < value_bins && !sorted.empty(); ++bin) {
    const float edge = sorted[bin * sorted.size() / value_bins];
    const bool is_repeated = bin > 1 && edge == sorted[(bin - 1) * sorted.size() / value_bins];
    edges.push_back(is_repeated ? std::nextafter(edge, -HUGE_VALF) : edge);
  }
  return edges;
}

}  // namespace

Screen::Screen(RowSet sample, const std::vector<CategoryEncoding>& categories)
    : sample_(std::move(sample)), column_gains_(sample_.table().row(0).size()) {
  const EncodedOutputs outputs(sample_.table());
  outputs_ = std::min(outputs.count(), max_screened_outputs);
  residuals_.resize(sample_.size() * outputs_);
  for (std::size_t output = 0; output < outputs_; ++output) {
    CellMoments moments;
    for (const std::uint32_t row : sample_.rows()) {
      moments.add(outputs.of(row, output), sample_.weight(row));
    }
    // A few wild amounts would else look like the effect of any bin that they fall in.
    const double limit = sample_.table().task() == Task::regression ? 4 : HUGE_VAL;
    for (std::size_t i = 0; i < sample_.size(); ++i) {
      const double standard =
          (outputs.of(sample_.rows()[i], output) - moments.mean()) / moments.deviation();
      residuals_[i * outputs_ + output] =
          std::isfinite(standard) ? static_cast<float>(std::clamp(standard, -limit, limit)) : 0;
    }
  }
  for (const std::uint32_t row : sample_.rows()) {
    by_cluster_.emplace_back(cluster_of(sample_.clusters(), row), weights_.size());
    weights_.push_back(static_cast<float>(sample_.weight(row)));
  }
  std::ranges::sort(by_cluster_);
  explain(Bins(sample_.size()), 1);
  fit_additive_model(categories);
}

void Screen::fit_additive_model(const std::vector<CategoryEncoding>& categories) {
  const Table& table = sample_.table();
  std::vector<std::pair<std::size_t, Bins>> columns;
  std::vector<float> values(sample_.size());
  for (const Column* column : table.select(Role::input, ColumnKind::numeric)) {
    std::ranges::transform(sample_.rows(), values.begin(),
                           [&](std::uint32_t row) { return table.row(row)[column->slot]; });
    columns.emplace_back(column->slot, bins_of(values));
  }
  // A column of many categories is left to its target encoding, which is a candidate.
  for (const CategoryEncoding& encoding : categories) {
    if (const CodeLookup lookup = encoding.bind(table.at(encoding.name));
        encoding.codes() < all_bins) {
      Bins& bins = columns.emplace_back(lookup.slot, Bins(sample_.size())).second;
      std::ranges::transform(sample_.rows(), bins.begin(), [&](std::uint32_t row) {
        return lookup.code_in(table.row(row).data()) + 1;
      });
    }
  }
  for (const auto& [slot, bins] : columns) {
    column_gains_[slot] = gain_of(bins);
  }
  // Backfitting, in steps small enough that correlated columns share an effect.
  for (int pass = 0; pass < 6; ++pass) {
    for (const auto& [slot, bins] : columns) {
      explain(bins, 0.5);
    }
  }
}

Screen::Bins Screen::bins_of(std::span<const float> values) {
  std::array<float, value_bins - 1> edges{};
  edges.fill(HUGE_VALF);
  std::ranges::copy(bin_edges(values), edges.begin());
  Bins bins(values.size());
  kernels::vectorised([edges, from = values.data(), to = bins.data(), count = values.size()] {
    DESCENT_INDEPENDENT
    for (std::size_t row = 0; row < count; ++row) {
      int bin = std::isnan(from[row]) ? value_bins : 0;
      for (const float edge : edges) {
        bin += from[row] > edge ? 1 : 0;
      }
      to[row] = static_cast<std::uint8_t>(bin);
    }
  });
  return bins;
}

std::vector<double> Screen::sums_by(const Bins& bins) const {
  std::vector<double> sums(all_bins * (1 + outputs_));
  for (std::size_t row = 0; row < bins.size(); ++row) {
    double* own = &sums[bins[row] * (1 + outputs_)];
    own[0] += weights_[row];
    for (std::size_t output = 0; output < outputs_; ++output) {
      own[1 + output] += weights_[row] * residuals_[row * outputs_ + output];
    }
  }
  return sums;
}

double Screen::design_effect_of(const Bins& bins) const {
  // The variance of a bin's sum is the sum of the squares of its clusters' sums.
  const std::vector<double> totals = sums_by(bins);
  std::array<double, all_bins> sums{};
  double by_chance = 0;
  for (std::size_t first = 0, end = 0; first < by_cluster_.size(); first = end) {
    while (end < by_cluster_.size() && by_cluster_[end].first == by_cluster_[first].first) {
      ++end;
    }
    const auto cluster = std::span(by_cluster_).subspan(first, end - first) | std::views::values;
    for (std::size_t output = 0; output < outputs_; ++output) {
      for (const std::uint32_t row : cluster) {
        sums[bins[row]] += weights_[row] * residuals_[row * outputs_ + output];
      }
      for (const std::uint32_t row : cluster) {
        by_chance +=
            std::pow(std::exchange(sums[bins[row]], 0), 2) / totals[bins[row] * (1 + outputs_)];
      }
    }
  }
  const auto used_bins = static_cast<double>(std::set(bins.begin(), bins.end()).size());
  return std::max(1.0, by_chance * static_cast<double>(bins.size()) / (squares_ * used_bins));
}

double Screen::gain_of(const Bins& bins, double design_effect) const {
  const std::vector<double> sums = sums_by(bins);
  double explained = 0;
  double used_bins = 0;
  for (std::size_t first = 0; first < sums.size(); first += 1 + outputs_) {
    used_bins += sums[first] > 0 ? 1 : 0;
    for (std::size_t output = 1; output <= outputs_ && sums[first] > 0; ++output) {
      explained += sums[first + output] * sums[first + output] / sums[first];
    }
  }
  // By chance, each bin but the first explains one row's share.
  return squares_ > 0 ? explained / squares_ / design_effect -
                            (used_bins - 1) / static_cast<double>(bins.size())
                      : 0;
}

void Screen::explain(const Bins& bins, double share) {
  constexpr double smoothing = 10;
  const std::vector<double> sums = sums_by(bins);
  squares_ = 0;
  for (std::size_t row = 0; row < bins.size(); ++row) {
    const double* own = &sums[bins[row] * (1 + outputs_)];
    for (std::size_t output = 0; output < outputs_; ++output) {
      float& residual = residuals_[row * outputs_ + output];
      residual -= static_cast<float>(share * own[1 + output] / (own[0] + smoothing));
      squares_ += weights_[row] * residual * residual;
    }
  }
}

std::vector<Screen::Choice> Screen::choose(std::size_t candidates, const Values& values_of,
                                           std::size_t most) {
  // Noise gains (X - d) / (outputs * rows), where X is chi-squared with d degrees of freedom. This
  // is four of its standard deviations.
  const double least = 4 * std::sqrt(2.0 * value_bins / static_cast<double>(outputs_)) /
                       static_cast<double>(sample_.size());
  std::vector<float> values(sample_.size());
  const auto bins_for = [&](std::size_t candidate) {
    values_of(candidate, values);
    return bins_of(values);
  };
  std::priority_queue<std::pair<double, std::size_t>> gains;
  for (std::size_t candidate = 0; candidate < candidates && most > 0; ++candidate) {
    gains.emplace(gain_of(bins_for(candidate)), candidate);
  }
  // A gain seldom grows as others are chosen, so only the leader is measured again (Minoux, 1978).
  std::vector<Choice> chosen;
  for (std::size_t tries = 0;
       !gains.empty() && gains.top().first > least && chosen.size() < most && tries < 40 * most;
       ++tries) {
    const std::size_t leader = gains.top().second;
    gains.pop();
    const Bins bins = bins_for(leader);
    if (const double gain = gain_of(bins); !gains.empty() && gain < 0.8 * gains.top().first) {
      gains.emplace(gain, leader);
    } else if (gain_of(bins, design_effect_of(bins)) > least) {
      chosen.push_back({leader, gain});
      explain(bins, 0.5);
    }
  }
  return chosen;
}

}  // namespace descent

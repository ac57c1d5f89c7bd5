#include "descent/nn/losses.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/kernels/activation.hpp"

namespace descent::loss {
namespace {

struct LossAndSlope {
  double loss;
  double slope;
};

/// For a loss that is the mean of `term(output, target)` over the outputs.
template <class Term>
void mean_over_outputs(const LossRows& rows, const Term& term) {
  const double share = 1 / static_cast<double>(rows.outputs.cols);
  for (std::size_t row = 0; row < rows.outputs.rows; ++row) {
    rows.losses[row] = 0;
    for (std::size_t col = 0; col < rows.outputs.cols; ++col) {
      const LossAndSlope result = term(rows.outputs(row, col), rows.targets(row, col));
      rows.losses[row] += share * result.loss;
      rows.slopes(row, col) = static_cast<float>(share * result.slope);
    }
  }
}

}  // namespace

void Auto::evaluate(const LossRows&) {
  throw Error("the loss `auto` was not resolved to a task's");
}

void CrossEntropy::declare(Options& options) {
  options.add("label_smoothing", label_smoothing, "The share of a label that goes to all classes.")
      .at_least(0)
      .below(1);
}

void CrossEntropy::evaluate(const LossRows& rows) const {
  // With s = z - max(z), which cannot overflow exp: loss = log(sum(exp(s))) - sum(q * s).
  const Matrix slopes = rows.slopes;
  const auto spread = static_cast<float>(label_smoothing / static_cast<double>(slopes.cols));
  const auto on_label = static_cast<float>(1 - label_smoothing);
  const auto label_of = [&](std::size_t row) {
    return static_cast<std::size_t>(rows.targets(row, 0));
  };

  for (std::size_t row = 0; row < slopes.rows; ++row) {
    const float largest = std::ranges::max(rows.outputs.row(row));
    double shifted_sum = 0;
    for (std::size_t col = 0; col < slopes.cols; ++col) {
      slopes(row, col) = rows.outputs(row, col) - largest;
      shifted_sum += slopes(row, col);
    }
    rows.losses[row] = -on_label * slopes(row, label_of(row)) - spread * shifted_sum;
  }
  kernels::exponentiate({slopes.data, slopes.rows * slopes.cols});
  for (std::size_t row = 0; row < slopes.rows; ++row) {
    const std::span<float> powers = slopes.row(row);
    const float sum = std::accumulate(powers.begin(), powers.end(), 0.0F);
    rows.losses[row] += std::log(sum);
    const float inverse = 1 / sum;
    for (float& slope : powers) {
      slope = slope * inverse - spread;
    }
    powers[label_of(row)] -= on_label;
  }
}

void BinaryCrossEntropy::evaluate(const LossRows& rows) {
  mean_over_outputs(rows, [](double z, double y) {
    const double small = std::exp(-std::abs(z));
    const double probability = (z >= 0 ? 1 : small) / (1 + small);
    return LossAndSlope{std::max(z, 0.0) - z * y + std::log1p(small), probability - y};
  });
}

void Squared::evaluate(const LossRows& rows) {
  mean_over_outputs(
      rows, [](double z, double y) { return LossAndSlope{(z - y) * (z - y), 2 * (z - y)}; });
}

void Absolute::evaluate(const LossRows& rows) {
  mean_over_outputs(rows, [](double z, double y) {
    return LossAndSlope{std::abs(z - y), z == y ? 0 : std::copysign(1.0, z - y)};
  });
}

void Huber::declare(Options& options) {
  options.add("delta", delta, "Where the loss turns linear, in standard deviations of the target.")
      .above(0);
}

void Huber::evaluate(const LossRows& rows) const {
  mean_over_outputs(rows, [this](double z, double y) {
    const double slope = std::clamp(z - y, -delta, delta);
    return LossAndSlope{slope * (z - y - slope / 2), slope};
  });
}

double tweedie_deviance(double y, double mean, double power) {
  if (power == 1) {
    return 2 * ((y == 0 ? 0 : y * std::log(y / mean)) - y + mean);
  }
  const double low = 1 - power;
  const double high = 2 - power;
  return 2 * (std::pow(y, high) / (low * high) + std::pow(mean, low) * (mean / high - y / low));
}

void Tweedie::declare(Options& options) {
  options.add("power", power, "The variance grows as the mean to this power.").at_least(1).below(2);
}

void Tweedie::evaluate(const LossRows& rows) const {
  mean_over_outputs(rows, [this](double z, double y) {
    // Targets have a mean of 1, so this bound only keeps the slope finite.
    constexpr double largest = 30;
    const double mean = std::exp(std::clamp(z, -largest, largest));
    return LossAndSlope{tweedie_deviance(y, mean, power),
                        2 * std::pow(mean, 1 - power) * (mean - y)};
  });
}

void Quantile::declare(Options& options) {
  options.add("quantiles", quantiles, "The levels to predict.").above(0).below(1);
  options.check(
      "quantiles",
      [this] {
        return !quantiles.empty() && quantiles.size() < 100 &&
               std::ranges::adjacent_find(quantiles, std::greater_equal()) == quantiles.end();
      },
      "list 1 to 99 levels in rising order, such as [0.1, 0.5, 0.9]");
}

void Quantile::evaluate(const LossRows& rows) const {
  const double share = 1 / static_cast<double>(quantiles.size());
  for (std::size_t row = 0; row < rows.outputs.rows; ++row) {
    const double y = rows.targets(row, 0);
    rows.losses[row] = 0;
    for (std::size_t col = 0; col < quantiles.size(); ++col) {
      const double z = rows.outputs(row, col);
      rows.losses[row] += share * pinball(y, z, quantiles[col]);
      rows.slopes(row, col) = static_cast<float>(share * ((y > z ? 0 : 1) - quantiles[col]));
    }
  }
}

}  // namespace descent::loss

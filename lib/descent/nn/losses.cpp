#include "descent/nn/losses.hpp"

#include <algorithm>
#include <cmath>

#include "descent/core/error.hpp"
#include "descent/kernels/exponential.hpp"

namespace descent::loss {

/// With s = z - max(z), which cannot overflow exp: loss = log(sum(exp(s))) - sum(q * s).
/// A row's target is the place of its class, or with `IsSoft` each class's probability.
template <bool IsSoft>
struct SoftmaxCrossEntropy {
  /// q is `spread` on each class, and `on_label` more on the true one.
  float spread;
  float on_label;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, const LossRow& row) const {
    const std::span<const float> z = row.outputs;
    const auto label = static_cast<std::uint32_t>(row.targets[0]);
    const auto share_of = [&](std::size_t col) {
      return IsSoft ? row.targets[col] : (static_cast<std::uint32_t>(col) == label ? 1.0F : 0.0F);
    };
    const float largest = lanes.largest(z);
    double expected =
        IsSoft ? on_label * lanes.accumulate(
                                0.0, z.size(),
                                [&](std::size_t col) { return share_of(col) * (z[col] - largest); })
               : on_label * (z[label] - largest);
    if (spread > 0) {
      expected += spread * lanes.accumulate(0.0, z.size(),
                                            [&](std::size_t col) { return z[col] - largest; });
    }
    const float sum = lanes.set_by_sum(
        row.gradients, [&](std::size_t col) { return kernels::exp_of_negative(z[col] - largest); },
        [&](std::size_t col, float power, float total) {
          const float target = spread + on_label * share_of(col);
          return (power * (1 / total) - target) * row.factor;
        });
    lanes.set(row.loss.first(1), [&](std::size_t) { return std::log(sum) - expected; });
  }
};

struct LogisticTerm {
  DESCENT_HOST_DEVICE LossAndGradient operator()(double z, double y) const {
    const double small = std::exp(-std::abs(z));
    const double probability = (z >= 0 ? 1 : small) / (1 + small);
    return {std::max(z, 0.0) - z * y + std::log1p(small), probability - y};
  }
};

struct SquaredTerm {
  DESCENT_HOST_DEVICE LossAndGradient operator()(double z, double y) const {
    return {(z - y) * (z - y), 2 * (z - y)};
  }
};

struct AbsoluteTerm {
  DESCENT_HOST_DEVICE LossAndGradient operator()(double z, double y) const {
    return {std::abs(z - y), z == y ? 0 : std::copysign(1.0, z - y)};
  }
};

struct HuberTerm {
  double delta;

  DESCENT_HOST_DEVICE LossAndGradient operator()(double z, double y) const {
    const double gradient = std::clamp(z - y, -delta, delta);
    return {gradient * (z - y - gradient / 2), gradient};
  }
};

struct TweedieTerm {
  double power;

  DESCENT_HOST_DEVICE LossAndGradient operator()(double z, double y) const {
    // Targets have a mean of 1, so this bound only keeps the gradient finite.
    const double largest = 30;
    const double mean = std::exp(std::clamp(z, -largest, largest));
    return {tweedie_deviance(y, mean, power), 2 * std::pow(mean, 1 - power) * (mean - y)};
  }
};

/// Adds the part of one output. The first starts the loss.
struct AddPinball {
  std::size_t col;
  double level;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, const LossRow& row) const {
    const double share = 1 / static_cast<double>(row.outputs.size());
    const double y = row.targets[0];
    const double z = row.outputs[col];
    lanes.each(1, [&](std::size_t) {
      row.loss[0] = (col == 0 ? 0 : row.loss[0]) + share * pinball(y, z, level);
      row.gradients[col] = static_cast<float>(share * ((y > z ? 0 : 1) - level)) * row.factor;
    });
  }
};

void Auto::evaluate(const LossRows&) {
  throw Error("the loss `auto` was not resolved to a task's");
}

void CrossEntropy::declare(Options& options) {
  options.add("label_smoothing", label_smoothing, "The share of a label that goes to all classes.")
      .at_least(0)
      .below(1);
}

void CrossEntropy::evaluate(const LossRows& rows) const {
  const auto spread =
      static_cast<float>(label_smoothing / static_cast<double>(rows.gradients.cols));
  const auto on_label = static_cast<float>(1 - label_smoothing);
  if (rows.targets.cols > 1) {
    for_loss_rows(rows, SoftmaxCrossEntropy<true>{spread, on_label});
  } else {
    for_loss_rows(rows, SoftmaxCrossEntropy<false>{spread, on_label});
  }
}

void BinaryCrossEntropy::evaluate(const LossRows& rows) { mean_over_outputs(rows, LogisticTerm()); }

void Squared::evaluate(const LossRows& rows) { mean_over_outputs(rows, SquaredTerm()); }

void Absolute::evaluate(const LossRows& rows) { mean_over_outputs(rows, AbsoluteTerm()); }

void Huber::declare(Options& options) {
  options.add("delta", delta, "Where the loss turns linear, in standard deviations of the target.")
      .above(0);
}

void Huber::evaluate(const LossRows& rows) const { mean_over_outputs(rows, HuberTerm{delta}); }

void Tweedie::declare(Options& options) {
  options.add("power", power, "The variance grows as the mean to this power.").at_least(1).below(2);
}

void Tweedie::evaluate(const LossRows& rows) const { mean_over_outputs(rows, TweedieTerm{power}); }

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
  for (std::size_t col = 0; col < quantiles.size(); ++col) {
    for_loss_rows(rows, AddPinball{col, quantiles[col]});
  }
}

}  // namespace descent::loss

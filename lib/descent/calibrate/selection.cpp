#include "descent/calibrate/selection.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace descent {
namespace {

/// For each member some numbers, and the loss of any weighted mean of those.
struct Blend {
  std::vector<std::vector<double>> members;
  std::function<double(std::span<const double>)> loss_of;
};

/// The log loss needs only the probability of what is true.
Blend true_probabilities(const HeldOutPredictions& predictions, Task task) {
  std::vector<std::vector<double>> members(predictions.members.size());
  std::vector<double> weights;
  for (std::size_t i = 0; i < predictions.labels.size(); ++i) {
    const bool is_true = predictions.labels[i] != 0;
    if ((is_true || task == Task::multilabel) && !std::isnan(predictions.labels[i])) {
      weights.push_back(predictions.weights[i / predictions.outputs]);
      for (std::size_t member = 0; member < members.size(); ++member) {
        const double probability = predictions.members[member][i];
        members[member].push_back(is_true ? probability : 1 - probability);
      }
    }
  }
  return {std::move(members), [weights](std::span<const double> mean) {
            double loss = 0;
            for (std::size_t i = 0; i < mean.size(); ++i) {
              loss -= weights[i] * std::log(static_cast<float>(std::max(mean[i], 1e-15)));
            }
            return loss;
          }};
}

Blend predicted_values(const HeldOutPredictions& predictions, const Model& model) {
  const OutputEncoding& encoding = model.encoder().output();
  const std::size_t width = predictions.outputs;
  const Tensor targets = Tensor::zeros({predictions.rows(), width});
  for (std::size_t i = 0; i < targets.size(); ++i) {
    targets.values()[i] =
        encoding.encode_target(encoding.target_of(i % width), predictions.labels[i]);
  }
  return {predictions.members, [&, targets, width](std::span<const double> mean) {
            const Tensor raw = targets.clone();
            for (std::size_t row = 0; row < raw.rows(); ++row) {
              encoding.encode(mean.subspan(row * width, width), raw.matrix().row(row));
            }
            std::vector<double> losses(raw.rows());
            // The weights and the scale matter only to the gradients, which are not needed.
            model.loss.evaluate({.outputs = raw.matrix(),
                                 .targets = targets.matrix(),
                                 .weights = std::vector<float>(raw.rows()),
                                 .scale = 0,
                                 .losses = losses,
                                 .gradients = targets.clone().matrix()});
            return std::inner_product(losses.begin(), losses.end(), predictions.weights.begin(),
                                      0.0);
          }};
}

/// A Dirichlet prior on the members' shares, as a penalty in the units of the loss. Without it, a
/// small table can give all weight to the member that was luckiest on two or three rows.
class Prior {
 public:
  Prior(const HeldOutPredictions& predictions, const Blend& blend, Task task) {
    const std::vector<double>& weights = predictions.weights;
    const double total = std::reduce(weights.begin(), weights.end());
    const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    // Unequal weights count as fewer rows (Kish, 1965).
    loss_per_nat_ = total > 0 ? squares / total : 0;
    if (task == Task::regression && total > 0) {
      // A Gaussian's negative log-likelihood is the squared error over twice its variance.
      double least = HUGE_VAL;
      for (const std::vector<double>& member : blend.members) {
        least = std::fmin(least, blend.loss_of(member));
      }
      loss_per_nat_ *= 2 * std::abs(least) / total;
    }
  }

  double penalty(const std::vector<double>& counts) const {
    // As if so many rows had spoken for equal shares.
    constexpr double rows = 4;
    // This keeps the penalty finite for a member that is left out.
    constexpr double least_count = 0.1;
    const auto members = static_cast<double>(counts.size());
    const double total = std::reduce(counts.begin(), counts.end()) + least_count * members;
    double nats = 0;
    for (const double count : counts) {
      nats -= rows / members * std::log((count + least_count) / total);
    }
    return loss_per_nat_ * nats;
  }

 private:
  double loss_per_nat_;
};

/// A member costs its time in every prediction, so it stays only if the loss needs it.
void drop_needless(std::vector<double>& counts, const Blend& blend, const Prior& prior) {
  constexpr double tolerance = 1e-3;
  const auto loss_with = [&](const std::vector<double>& some) {
    return std::ranges::max(some) > 0 ? blend.loss_of(weighted_mean(blend.members, shares_of(some)))
                                      : HUGE_VAL;
  };
  const double limit = (1 + tolerance) * loss_with(counts) + prior.penalty(counts);
  for (std::size_t member = 0; member < counts.size(); ++member) {
    std::vector<double> others = counts;
    if (std::exchange(others[member], 0) > 0 &&
        loss_with(others) + prior.penalty(others) <= limit) {
      counts = std::move(others);
    }
  }
}

}  // namespace

std::vector<double> shares_of(std::vector<double> amounts) {
  const double total = std::reduce(amounts.begin(), amounts.end());
  std::ranges::for_each(amounts, [=](double& amount) { amount /= total; });
  return amounts;
}

std::vector<double> select_greedily(const HeldOutPredictions& predictions, const Model& model) {
  const Task task = model.encoder().task();
  const Blend blend = task == Task::regression ? predicted_values(predictions, model)
                                               : true_probabilities(predictions, task);
  const auto& [members, loss_of] = blend;
  const Prior prior(predictions, blend, task);
  const std::size_t picks = std::clamp<std::size_t>(3 * members.size(), 12, 24);
  std::vector<double> sum(members.front().size());
  std::vector<double> mean(sum.size());
  std::vector<double> weights(members.size());
  for (std::size_t count = 1; count <= picks; ++count) {
    std::pair<double, std::size_t> best{HUGE_VAL, 0};
    for (std::size_t member = 0; member < members.size(); ++member) {
      std::ranges::transform(sum, members[member], mean.begin(), [=](double before, double own) {
        return (before + own) / static_cast<double>(count);
      });
      ++weights[member];
      const double loss = loss_of(mean) + prior.penalty(weights);
      --weights[member];
      best = loss < best.first ? std::pair(loss, member) : best;
    }
    std::ranges::transform(sum, members[best.second], sum.begin(), std::plus());
    ++weights[best.second];
  }
  drop_needless(weights, blend, prior);
  return shares_of(std::move(weights));
}

}  // namespace descent

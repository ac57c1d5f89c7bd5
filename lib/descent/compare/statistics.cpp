#include "descent/compare/statistics.hpp"

#include <unsupported/Eigen/SpecialFunctions>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace descent {
namespace {

using Numbers = Eigen::ArrayXd;

constexpr double significance = 0.05;

Numbers numbers_of(const std::vector<double>& values) {
  return Numbers::Map(values.data(), std::ssize(values));
}

/// Repeats on the same sets of rows tell nothing more about how sets differ.
double degrees_of_freedom(std::size_t scores, const Design& design) {
  return static_cast<double>(design.held_out_sets > 1 ? design.held_out_sets : scores) - 1;
}

/// Of the scores' mean. Splits of one table share rows, which adds a part that more repeats do not
/// shrink (Nadeau and Bengio, 2003).
double standard_error(const Numbers& scores, const Design& design, double least_variance = 0) {
  const auto count = static_cast<double>(scores.size());
  const double variance =
      std::max((scores - scores.mean()).square().sum() / (count - 1), least_variance);
  return std::sqrt(variance * (1 / count + (design.held_out_sets > 1 ? design.held_out_ratio : 0)));
}

/// A metric such as accuracy moves in steps, so a few differences can be equal by chance. They are
/// taken to vary at least as much as two values that are rounded to the smallest step.
double rounding_variance(const Numbers& first, const Numbers& second, const Design& design) {
  Numbers all(first.size() + second.size());
  all << first, second;
  std::sort(all.begin(), all.end());
  const Numbers gaps = all.tail(all.size() - 1) - all.head(all.size() - 1);
  const double step = std::min(
      design.max_step, (gaps > 1e-12 * all.abs().maxCoeff()).select(gaps, HUGE_VAL).minCoeff());
  return step * step / 6;
}

/// The folds' scores, such that lower is better. Errors vary by a factor rather than by an amount,
/// so they are compared as logarithms.
std::vector<Numbers> losses_of(const std::vector<Scores>& settings, const Design& design) {
  const bool are_positive = std::ranges::all_of(
      settings, [](const Scores& one) { return std::ranges::min(one.folds) > 0; });
  std::vector<Numbers> losses;
  for (const Scores& setting : settings) {
    const Numbers scores = numbers_of(setting.folds);
    losses.push_back(design.higher_is_better ? Numbers(-scores)
                     : are_positive          ? Numbers(scores.log())
                                             : scores);
  }
  return losses;
}

/// For each setting, whether a better one of another group beats it. `order` has the best first.
std::vector<bool> find_beaten(const std::vector<Scores>& settings,
                              const std::vector<std::size_t>& order, std::size_t groups,
                              const Design& design) {
  std::vector<bool> beaten(settings.size());
  const double freedom = degrees_of_freedom(settings.front().folds.size(), design);
  if (freedom < 1 || groups < 2) {
    return beaten;
  }
  // A group is wrongly called worse only if its truly best setting loses to one outside it. Over
  // all groups, those are settings * (groups - 1) one-sided tests (Bonferroni).
  const double critical =
      student_quantile(significance / static_cast<double>(settings.size() * (groups - 1)), freedom);
  const std::vector<Numbers> losses = losses_of(settings, design);
  // Only the leaders are tried as winners, so that the cost is linear.
  constexpr std::size_t leaders = 20;
  for (std::size_t rank = 1; rank < order.size(); ++rank) {
    const std::size_t own = order[rank];
    beaten[own] = std::ranges::any_of(
        std::span(order).first(std::min(rank, leaders)), [&](std::size_t other) {
          const Numbers differences = losses[own] - losses[other];
          return settings[other].group != settings[own].group &&
                 differences.mean() >
                     critical *
                         standard_error(differences, design,
                                        rounding_variance(losses[own], losses[other], design));
        });
  }
  return beaten;
}

/// Each repeat's scores are those of the setting that the other repeats choose. A single repeat's
/// folds take the place of repeats.
Scores cross_validated_choice(std::vector<Scores> members, double sign) {
  std::vector<double> totals;
  for (Scores& member : members) {
    member.repeats =
        members.size() > 1 && member.repeats.size() == 1 ? member.folds : member.repeats;
    totals.push_back(numbers_of(member.repeats).sum());
  }
  Scores chosen = members.front();
  const std::size_t folds = chosen.folds.size() / chosen.repeats.size();
  std::vector<std::size_t> indices(members.size());
  std::iota(indices.begin(), indices.end(), 0);
  for (std::size_t repeat = 0; repeat < chosen.repeats.size(); ++repeat) {
    const Scores& winner = members[std::ranges::min(indices, {}, [&](std::size_t i) {
      return sign * (totals[i] - members[i].repeats[repeat]);
    })];
    chosen.repeats[repeat] = winner.repeats[repeat];
    std::ranges::copy(std::span(winner.folds).subspan(repeat * folds, folds),
                      &chosen.folds[repeat * folds]);
  }
  return chosen;
}

/// `members` has the best first.
void estimate_mean(const std::vector<Scores>& members, const Design& design, Estimate& estimate) {
  const Scores chosen = cross_validated_choice(members, design.higher_is_better ? -1 : 1);
  estimate.mean = numbers_of(chosen.repeats).mean();
  const double freedom = degrees_of_freedom(chosen.folds.size(), design);
  if (freedom < 1) {
    return;
  }
  // Choices that share all repeats but one are not independent, which can double the variance.
  const double margin = student_quantile(significance / 2, freedom) *
                        std::sqrt(members.size() > 1 ? 2 : 1) *
                        standard_error(numbers_of(chosen.folds), design);
  // Between close rivals, each repeat is left with the one that is worse in it. The mean is then
  // too pessimistic, so the interval also reaches around the best setting's own.
  const double own = numbers_of(members.front().repeats).mean();
  estimate.low = std::min(estimate.mean, own) - margin;
  estimate.high = std::max(estimate.mean, own) + margin;
  // Errors end at 0, and shares at 1.
  estimate.low = std::ranges::min(chosen.folds) >= 0 && !design.higher_is_better
                     ? std::max(estimate.low, 0.0)
                     : estimate.low;
  estimate.high = std::ranges::max(chosen.folds) <= 1 && design.higher_is_better
                      ? std::min(estimate.high, 1.0)
                      : estimate.high;
}

}  // namespace

std::vector<std::string> choice_names(Verdict) { return {"best", "tied", "worse"}; }

double student_quantile(double tail, double degrees_of_freedom) {
  // The tail beyond t is I(x; n / 2, 1 / 2) / 2 with x = n / (n + t^2), and so grows with x.
  double low = 0;
  double high = 1;
  for (int halving = 0; halving < 120; ++halving) {
    const double x = std::midpoint(low, high);
    (Eigen::numext::betainc(degrees_of_freedom / 2, 0.5, x) / 2 < tail ? low : high) = x;
  }
  return std::sqrt(degrees_of_freedom * (1 - high) / high);
}

std::vector<Estimate> estimate_groups(const std::vector<Scores>& settings, std::size_t groups,
                                      const Design& design) {
  const double sign = design.higher_is_better ? -1 : 1;
  std::vector<std::size_t> order(settings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    const std::vector<double>& scores = settings[i].repeats;
    return sign * std::accumulate(scores.begin(), scores.end(), 0.0);
  });
  const std::vector<bool> beaten = find_beaten(settings, order, groups, design);
  std::vector<Estimate> estimates(groups);
  std::vector<std::vector<Scores>> members(groups);
  for (const std::size_t index : order) {
    const std::size_t group = settings[index].group;
    estimates[group].best = members[group].empty() ? index : estimates[group].best;
    estimates[group].verdict = beaten[index] ? estimates[group].verdict : Verdict::tied;
    members[group].push_back(settings[index]);
  }
  for (std::size_t group = 0; group < groups; ++group) {
    if (!members[group].empty()) {
      estimate_mean(members[group], design, estimates[group]);
    }
  }
  std::ranges::min_element(estimates, {}, [&](const Estimate& estimate) {
    return estimate.verdict == Verdict::tied ? sign * estimate.mean : HUGE_VAL;
  })->verdict = Verdict::best;
  return estimates;
}

}  // namespace descent

#include "descent/fit/time_budget.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace descent {
namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A refit takes a little longer than the training before it.
double share_for_training(const Plan& plan) { return plan.config.train.refit ? 0.45 : 1; }

std::int64_t max_steps_of(const std::vector<std::int64_t>& listed, std::size_t network) {
  return listed[listed.size() == 1 ? 0 : network];
}

/// Held-out rows pass through a network about six times after its last step, each at a quarter of
/// a training row's cost. Then there are its files to write.
double closing_seconds_of(const NetworkJob& network, double seconds_per_step) {
  const Split& split = network.data->split;
  const auto rows = static_cast<double>(split.validation.size() + split.test.size());
  return 1.5 * rows * seconds_per_step / static_cast<double>(network.rows_per_step()) +
         1e-7 * network.weight_count;
}

}  // namespace

TimeBudget::TimeBudget(const Plan& plan, Cluster& cluster)
    : plan_(plan),
      cluster_(cluster),
      closing_seconds_(plan.networks.size()),
      steps_(plan.networks.size()),
      members_begin_(plan.members.size()) {}

double TimeBudget::seconds_left(double share) const {
  return plan_.seconds_left() - (1 - 0.98 * share) * *plan_.config.train.time_limit -
         std::reduce(closing_seconds_.begin(), closing_seconds_.end());
}

bool TimeBudget::may_begin(std::size_t network) {
  const TrainOptions& train = plan_.config.train;
  const std::size_t member = plan_.networks[network].member;
  if (member == 0) {
    return true;
  }
  // A member is left out whole, and with it the later ones.
  for (std::size_t earlier = 1; train.max_steps && earlier <= member; ++earlier) {
    if (max_steps_of(*train.max_steps, earlier * plan_.splits()) == 0) {
      return false;
    }
  }
  const std::lock_guard lock(mutex_);
  if (train.time_limit && !members_begin_[member]) {
    // With less than this it would learn too little to be selected.
    const double least = 0.03 * *train.time_limit +
                         2 * closing_seconds_.front() * static_cast<double>(plan_.splits());
    members_begin_[member] = all_agree(members_begin_[member - 1] != false &&
                                       seconds_left(share_for_training(plan_)) > least);
  }
  return members_begin_[member] != false;
}

StepLimit TimeBudget::limit_for(std::size_t network, std::size_t at_once) {
  const TrainOptions& train = plan_.config.train;
  const std::int64_t max_steps =
      train.max_steps ? max_steps_of(*train.max_steps, network) : INT64_MAX;
  if (!train.time_limit) {
    return [=](std::int64_t steps) { return steps > 0 && steps >= max_steps; };
  }
  const std::size_t later = plan_.splits() - 1 - network % plan_.splits();
  const std::size_t later_turns = later / at_once;
  const auto began = std::chrono::steady_clock::now();
  return [=, this, setup = 0.0, taken = 0.0](std::int64_t steps) mutable {
    const std::lock_guard lock(mutex_);
    const double spent = seconds_since(began);
    setup = taken == 0 ? spent : setup;
    // The first steps are slow, and would make the estimate end the network at once.
    const double closing =
        closing_seconds_of(plan_.networks[network], (spent - setup) / (++taken + 4));
    closing_seconds_[network] = closing;
    steps_[network] = steps;
    const double left = seconds_left(share_for_training(plan_)) -
                        closing * static_cast<double>(later_turns * at_once);
    const bool has_time = all_agree(left > spent * static_cast<double>(later_turns));
    return steps > 0 && (steps >= max_steps || (!has_time && !is_far_behind(network)));
  };
}

bool TimeBudget::is_far_behind(std::size_t network) const {
  const std::size_t count = plan_.splits();
  return 3 * steps_[network] <
         std::ranges::max(std::span(steps_).subspan(network / count * count, count));
}

bool TimeBudget::is_spent() {
  return plan_.config.train.time_limit && !all_agree(seconds_left(1) > 0);
}

}  // namespace descent

#include "descent/fit/time_budget.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

#include "descent/core/operation.hpp"
#include "descent/train/trainer.hpp"

namespace descent {
namespace {

using WallClock = std::chrono::steady_clock;

double seconds_since(WallClock::time_point start) {
  return std::chrono::duration<double>(WallClock::now() - start).count();
}

/// The run aims to end this share of its limit early, so that small delays do not make it late.
constexpr double margin = 0.02;

/// The entry of `train.max_steps` for a network; or, from the number of networks on, for a refit.
std::optional<std::int64_t> listed_steps(const Plan& plan, std::size_t index) {
  const std::optional<std::vector<std::int64_t>>& listed = plan.config.train.max_steps;
  if (listed && listed->size() == 1 && index < plan.networks.size()) {
    return listed->front();
  }
  return listed && index < listed->size() ? std::optional((*listed)[index]) : std::nullopt;
}

/// A member is cheap if it has at most half the weights of the largest. One is enough for a sound
/// model, and more would take the time of the members that are listed first as the most useful.
std::vector<std::size_t> order_of_networks(const Plan& plan) {
  std::vector<std::size_t> order(plan.networks.size());
  std::iota(order.begin(), order.end(), 0);
  const auto weights_of = [&](std::size_t network) {
    return plan.networks_of(plan.networks[network].member).front().weight_count;
  };
  if (plan.config.train.time_limit) {
    const double largest = weights_of(std::ranges::max(order, {}, weights_of));
    const auto cheap = std::ranges::find_if(
        order, [&](std::size_t network) { return 2 * weights_of(network) <= largest; });
    if (cheap != order.end()) {
      std::rotate(order.begin(), cheap, cheap + static_cast<std::ptrdiff_t>(plan.splits()));
    }
  }
  return order;
}

/// How long a member's refit takes, relative to the training of all its networks.
double relative_cost_of_refit(const Plan& plan) {
  double trained = 0;
  for (const NetworkJob& network : plan.networks_of(0)) {
    trained += static_cast<double>(network.data->split.train.size());
  }
  const auto refitted = static_cast<double>(plan.table().rows() - plan.rows->test.size());
  return refitted / trained;
}

// How many times `at_once` networks must be trained side by side to train `networks`.
double turns_for(std::size_t networks, std::size_t at_once) {
  return static_cast<double>(divide_up(networks, at_once));
}

}  // namespace

TimeBudget::TimeBudget(const Plan& plan, Cluster& cluster)
    : plan_(plan),
      cluster_(cluster),
      order_(order_of_networks(plan)),
      overheads_(plan.members.size()),
      members_begin_(plan.members.size()),
      steps_(plan.networks.size()),
      last_steps_(plan.networks.size()),
      member_began_(plan.members.size()),
      member_seconds_(plan.members.size()),
      refit_ratio_(plan.needs_refit ? relative_cost_of_refit(plan) : 0) {}

TimeBudget::Overhead TimeBudget::estimate_overhead(const NetworkJob& job, Trainer& trainer,
                                                   double setup) const {
  const Split& split = job.data->split;
  const auto validation = static_cast<double>(split.validation.size());
  const auto test = static_cast<double>(split.test.size());
  const double per_row = trainer.time_scoring_of_a_row();
  // A checkpoint has about five tensors for each weight. A run folder has a few small files
  // besides.
  const double saving = 1e-8 * job.weight_count;
  constexpr double small_files = 0.01;
  // The validation rows are scored once more, and again for the report. Checks of the model look at
  // some training rows. The model's distributions, and its part of the report, grow with the
  // columns.
  const double rows =
      2 * validation + test + std::min(1500.0, static_cast<double>(split.train.size()));
  const double describing = 5e-5 * static_cast<double>(job.data->table->columns().size());
  const double closing = rows * per_row + 5 * saving + describing + small_files;
  // The head predicts the rows, is fitted to them once for each part, and scores them.
  const double assembly = (4 * validation + 2 * test) * per_row + 2 * saving + describing / 2;
  const bool is_assembled = !plan_.description.empty() ||
                            plan_.config.calibration != Calibration::none || plan_.config.decision;
  return {setup, closing, is_assembled ? assembly : 0};
}

double TimeBudget::seconds_left() const {
  double left = plan_.seconds_left() - margin * *plan_.config.train.time_limit -
                refit_ratio_ * std::ranges::max(member_seconds_);
  for (const Overhead& overhead : overheads_) {
    left -= overhead.assembly * static_cast<double>(plan_.splits());
  }
  return left;
}

bool TimeBudget::may_begin(std::size_t network, std::size_t at_once) {
  const std::size_t member = plan_.networks[network].member;
  const auto is_left_out = [&](std::size_t other) {
    return listed_steps(plan_, plan_.networks[other].member * plan_.splits()) == 0;
  };
  const std::size_t first =
      plan_.networks[*std::ranges::find_if_not(order_.begin(), order_.end() - 1, is_left_out)]
          .member;
  if (member == (std::ranges::all_of(order_, is_left_out) ? 0 : first)) {
    return true;
  }
  if (is_left_out(network) || !plan_.config.train.time_limit) {
    return !is_left_out(network);
  }
  const std::lock_guard lock(mutex_);
  if (!members_begin_[member]) {
    // It is taken to cost as much as the first, in proportion to their weights.
    const Overhead& known = overheads_[first];
    const double scale = std::sqrt(plan_.networks[network].weight_count /
                                   plan_.networks_of(first).front().weight_count);
    const auto turns = turns_for(plan_.splits(), at_once);
    const double overhead = scale * (turns * (known.setup + known.closing) +
                                     static_cast<double>(plan_.splits()) * known.assembly);
    // With less time for its steps it would learn too little to be selected.
    members_begin_[member] =
        all_agree(seconds_left() > overhead + 0.02 * *plan_.config.train.time_limit);
  }
  return *members_begin_[member];
}

StepLimit TimeBudget::limit_for(std::size_t network, std::size_t at_once) {
  const PlannedNetwork& job = plan_.networks[network];
  const std::int64_t max_steps = listed_steps(plan_, network).value_or(INT64_MAX);
  if (!plan_.config.train.time_limit) {
    return [=](Trainer&, std::int64_t steps) { return steps > 0 && steps >= max_steps; };
  }
  const auto later_turns = turns_for(plan_.splits() - job.split, at_once) - 1;
  // An estimate of what follows the steps may be too high, and must not leave the only model
  // untrained.
  const bool is_first = job.member == plan_.networks[order_.front()].member;
  const double least_seconds = is_first ? 0.1 * plan_.seconds_left() / (later_turns + 1) : 0;
  return [=, this, &job, began = WallClock::now(), has_begun = false](Trainer& trainer,
                                                                      std::int64_t steps) mutable {
    const std::optional<Overhead> estimate =
        std::exchange(has_begun, true)
            ? std::nullopt
            : std::optional(estimate_overhead(job, trainer, seconds_since(began)));
    const std::lock_guard lock(mutex_);
    Overhead& own = overheads_[job.member];
    own = estimate && !own.is_measured ? *estimate : own;
    last_steps_[network] = WallClock::now();
    steps_[network] = steps;
    WallClock::time_point& first_began = member_began_[job.member];
    first_began = first_began == WallClock::time_point() ? began : first_began;
    member_seconds_[job.member] = seconds_since(first_began) + later_turns * seconds_since(began);
    // Each of the member's later turns is to get as long as this one has had.
    const double spare =
        seconds_left() - own.closing - later_turns * (seconds_since(began) + own.closing);
    const double grace = is_far_behind(network) ? 2 * margin * *plan_.config.train.time_limit : 0;
    const bool has_time = all_agree(spare + grace > 0 || seconds_since(began) < least_seconds);
    return steps > 0 && (steps >= max_steps || !has_time);
  };
}

void TimeBudget::on_closed(std::size_t network) {
  const std::lock_guard lock(mutex_);
  // A resumed network that was finished already has not been asked.
  if (last_steps_[network] != WallClock::time_point()) {
    Overhead& overhead = overheads_[plan_.networks[network].member];
    overhead.closing = seconds_since(last_steps_[network]);
    overhead.is_measured = true;
  }
}

bool TimeBudget::is_far_behind(std::size_t network) const {
  const std::size_t count = plan_.splits();
  return 3 * steps_[network] <
         std::ranges::max(std::span(steps_).subspan(network / count * count, count));
}

bool TimeBudget::begin_refits() {
  if (!plan_.config.train.time_limit) {
    return true;
  }
  // Of the assembly, only the run's files and its last scores are still to come.
  double least = 0;
  for (Overhead& overhead : overheads_) {
    overhead.assembly /= 4;
    least = std::max(least, overhead.setup + overhead.closing);
  }
  refit_ratio_ = 0;
  return all_agree(seconds_left() > least);
}

StepLimit TimeBudget::limit_for_refit(const std::vector<Refit>& refits, std::size_t index) {
  const Refit& refit = refits[index];
  const std::int64_t max_steps =
      listed_steps(plan_, plan_.networks.size() + index).value_or(refit.max_steps);
  if (!plan_.config.train.time_limit) {
    return [=](Trainer&, std::int64_t steps) { return steps > 0 && steps >= max_steps; };
  }
  // The refits share the time that is left by the work that each has to do.
  const auto add_work = [](double sum, const Refit& one) {
    return sum + static_cast<double>(one.steps) * one.weight_count;
  };
  const double share =
      add_work(0, refit) / std::accumulate(refits.begin() + static_cast<std::ptrdiff_t>(index),
                                           refits.end(), 0.0, add_work);
  const double seconds = share * seconds_left();
  return [=, this, &refit, began = WallClock::now(), closing = std::optional<double>()](
             Trainer& trainer, std::int64_t steps) mutable {
    closing = closing ? closing : estimate_overhead(refit, trainer, 0).closing;
    const bool has_time = all_agree(seconds_since(began) + *closing < seconds);
    return steps > 0 && (steps >= max_steps || !has_time);
  };
}

}  // namespace descent

#include "descent/train/stepper.hpp"

#include "descent/core/denormals.hpp"
#include "descent/core/machine.hpp"
#include "descent/nn/batch_norm.hpp"
#include "descent/settings/config_checks.hpp"

namespace descent {
namespace {

std::size_t threads_per_worker(const NetworkJob& job, const Cluster& cluster, std::size_t rows) {
  if (const auto count = job.config.train.threads.count) {
    // Threads beyond the cores would give the same bits, only later.
    return std::clamp<std::size_t>(*count / job.networks_at_once, 1, usable_cores());
  }
  const std::size_t cores = cluster.cores() / job.runs_at_once / job.networks_at_once;
  // With fewer multiplications of a batch for each thread, hand-overs cost more than they save.
  constexpr double min_work = 1e6;
  const double busy = static_cast<double>(rows) * job.weight_count / min_work;
  const std::size_t share = cores / job.config.train.workers;
  const double threads = std::min(busy, static_cast<double>(share));
  return std::max<std::size_t>(1, static_cast<std::size_t>(threads));
}

}  // namespace

Stepper::Stepper(const NetworkJob& job, const Variables& variables, Cluster& cluster)
    : cluster_(cluster),
      workers_(job.config.train.workers),
      shards_(cluster.size() * workers_.size()),
      first_shard_(cluster.rank() * workers_.size()),
      updater_(cluster.make_updater()),
      reevaluates_(job.config.recipe.reevaluates_loss()),
      // The line search of L-BFGS needs each loss at once.
      defers_losses_(!variables.front().value.device().is_cpu() && !job.config.recipe.uses_lbfgs()),
      step_losses_(max_steps_ahead),
      losses_(workers_.size()) {
  const std::size_t batch = job.config.rows_at_once(job.data->split.train.size());
  if (const std::string fault = batch_norm_fault(job.config, batch, shards_); !fault.empty()) {
    throw InputError(fault);
  }
  const std::size_t rows = (batch + shards_ - 1) / shards_;
  const std::size_t threads = threads_per_worker(job, cluster, rows);
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    replicas_.emplace_back(job, variables, rows, threads, defers_losses_ ? max_steps_ahead + 1 : 1,
                           job.cache_bytes(cluster.size()));
  }
  updater_->set_up(job.config.recipe, variables,
                   {.total_steps = job.total_steps(),
                    .steps_per_epoch = job.steps_per_epoch(),
                    .check_finite = !defers_losses_,
                    .pool = &replicas_.front().pool()});
  for (const Variable& variable : variables) {
    if (nn::BatchNorm::is_statistic(variable.name)) {
      statistics_.push_back(variable.value);
    }
  }
}

std::span<const std::uint32_t> Stepper::rows_of(std::size_t worker,
                                                std::span<const std::uint32_t> rows) const {
  const std::size_t shard = first_shard_ + worker;
  const std::size_t first = rows.size() * shard / shards_;
  return rows.subspan(first, rows.size() * (shard + 1) / shards_ - first);
}

Stepper::Mean Stepper::evaluate(std::span<const std::uint32_t> rows, bool tracks_statistics,
                                bool is_first) {
  const std::int64_t step = optimizer().iterations();
  if (defers_losses_) {
    // A step's further losses go to a spare place.
    replicas_.front().compute(rows, step, tracks_statistics,
                              is_first ? steps_ahead_ : max_steps_ahead);
    return {{.rows = static_cast<double>(rows.size())}, gradients()};
  }
  workers_.run(workers_.size(), [&](std::size_t worker) {
    const auto own = rows_of(worker, rows);
    replicas_[worker].compute(own, step, tracks_statistics && worker == 0);
    losses_[worker] =
        own.empty() ? 0 : replicas_[worker].losses().front() / static_cast<double>(own.size());
  });
  if (workers_.size() == 1) {
    return {{static_cast<double>(rows_of(0, rows).size()), losses_.front()}, gradients()};
  }
  const FlushDenormals flush;
  Share joint{.rows = 0};
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    const auto count = static_cast<double>(rows_of(worker, rows).size());
    accumulator_.add(replicas_[worker].gradients(), count);
    joint.rows += count;
    joint.loss += count * losses_[worker];
  }
  joint.loss /= std::max(joint.rows, 1.0);
  return {joint, accumulator_.take_mean()};
}

void Stepper::share_statistics() {
  if (cluster_.size() == 1) {
    return;
  }
  for (const Tensor& statistic : statistics_) {
    cluster_.take_from_lead(statistic);
  }
}

void Stepper::estimate_statistics(std::span<const std::uint32_t> shuffled_rows) {
  if (!statistics_.empty()) {
    replicas_.front().estimate_statistics(shuffled_rows);
  }
}

void Stepper::settle_statistics(std::span<const std::uint32_t> shuffled_rows) {
  if (statistics_.empty()) {
    return;
  }
  if (optimizer().recipe().uses_lbfgs() ||
      std::ranges::count(optimizer().slot_names(), "average") > 0) {
    estimate_statistics(shuffled_rows);
  }
  share_statistics();
}

void Stepper::step(std::span<const std::uint32_t> rows) {
  const double loss = update(rows);
  step_losses_.at(steps_ahead_++) = defers_losses_ ? static_cast<double>(rows.size()) : loss;
}

std::span<const double> Stepper::take_losses() {
  const auto losses = std::span(step_losses_).first(std::exchange(steps_ahead_, 0));
  if (defers_losses_) {
    std::ranges::transform(replicas_.front().losses(), losses, losses.begin(), std::divides());
  }
  return losses;
}

double Stepper::update(std::span<const std::uint32_t> rows) {
  // A replica with a single row reads the running statistics, which must then stay as they are.
  const bool has_lone_rows = rows.size() < 2 * shards_;
  if (has_lone_rows) {
    share_statistics();
  }
  const bool tracks_statistics = !has_lone_rows && cluster_.leads();
  if (!reevaluates_) {
    const Mean mean = evaluate(rows, tracks_statistics, true);
    return updater_->apply(mean.gradients, mean.share);
  }
  bool is_first = true;
  ObjectiveOf loss([&](Gradients& wanted) {
    const Mean mean = evaluate(rows, tracks_statistics && is_first, is_first);
    is_first = false;
    fill_gradients(wanted, mean.gradients);
    return mean.share.loss;
  });
  const auto own = rows_of(workers_.size() - 1, rows).end() - rows_of(0, rows).begin();
  return updater_->minimize(loss, {.rows = static_cast<double>(own)});
}

}  // namespace descent

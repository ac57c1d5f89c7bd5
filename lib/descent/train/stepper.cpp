#include "descent/train/stepper.hpp"

#include "descent/core/machine.hpp"

namespace descent {
namespace {

std::size_t threads_per_worker(const MemberPlan& plan, const Cluster& cluster, std::size_t rows) {
  if (const auto count = plan.config.train.threads.count) {
    // Threads beyond the cores would give the same bits, only later.
    return std::clamp<std::size_t>(*count / plan.members_at_once, 1, usable_cores());
  }
  const std::size_t cores = cluster.cores() / plan.runs_at_once / plan.members_at_once;
  // With fewer multiplications of a batch for each thread, hand-overs cost more than they save.
  constexpr double min_work = 1e6;
  const double busy = static_cast<double>(rows) * plan.weight_count / min_work;
  const std::size_t share = cores / plan.config.train.workers;
  const double threads = std::min(busy, static_cast<double>(share));
  return std::max<std::size_t>(1, static_cast<std::size_t>(threads));
}

}  // namespace

Stepper::Stepper(const MemberPlan& plan, const Variables& variables, Cluster& cluster)
    : workers_(plan.config.train.workers),
      shards_(cluster.size() * workers_.size()),
      first_shard_(cluster.rank() * workers_.size()),
      updater_(cluster.make_updater()) {
  const std::size_t batch =
      std::min<std::size_t>(plan.config.train.batch_size, plan.rows_per_step());
  const std::size_t rows = (batch + shards_ - 1) / shards_;
  const std::size_t threads = threads_per_worker(plan, cluster, rows);
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    replicas_.emplace_back(plan, variables, rows, threads);
  }
  if (workers_.size() > 1) {
    auto local = std::make_unique<LocalUpdater>(workers_.size(), std::move(updater_));
    local_ = local.get();
    updater_ = std::move(local);
  }
  updater_->set_up(plan.config.recipe, variables,
                   {.total_steps = plan.total_steps(), .team = &replicas_.front().team()});
}

double Stepper::step(std::span<const std::uint32_t> rows) {
  const std::int64_t step = optimizer().iterations();
  double loss = 0;
  // The team has a thread for each worker, so they can wait for each other.
  workers_.run(workers_.size(), [&](std::size_t worker) {
    const double mean = work(worker, rows, step);
    if (worker == 0) {
      loss = mean;
    }
  });
  return loss;
}

double Stepper::work(std::size_t worker, std::span<const std::uint32_t> rows, std::int64_t step) {
  const std::size_t shard = first_shard_ + worker;
  const std::size_t first = rows.size() * shard / shards_;
  const std::size_t count = rows.size() * (shard + 1) / shards_ - first;
  Replica& replica = replicas_[worker];
  Share share{.rows = static_cast<double>(count), .worker = worker};
  try {
    share.loss = replica.compute(rows.subspan(first, count), step) / std::max(share.rows, 1.0);
  } catch (...) {
    if (local_ != nullptr) {
      local_->fail(std::current_exception());
    }
    throw;
  }
  return updater_->apply(replica.gradients(), share);
}

}  // namespace descent

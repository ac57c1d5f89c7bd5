#include "descent/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "descent/formats/json.hpp"
#include "descent/run/checkpointer.hpp"
#include "descent/sweep/given_settings.hpp"
#include "descent/sweep/trial_run.hpp"

namespace descent {
namespace {

/// A shard has every Nth trial, and the ranks take those in turns.
std::size_t rank_for(std::size_t index, const SweepSettings& settings) {
  return index / settings.shard.count % settings.cluster->size();
}

}  // namespace

Sweep::Sweep(const Config& config, Log& log)
    : seed_(config.run.seed),
      format_(config.run.data.format),
      space_(config),
      planner_(config, log) {
  if (space_.options().method == SweepMethod::random &&
      space_.options().trials < config.run.sweep->trials) {
    log.info(fmt::format("the sweep has only {} different settings", space_.trials()));
  }
  planner_.validate(space_);
  settings_ = given_settings(config, space_.options());
  fingerprint_ = fingerprint_of(first_plan().table());
}

void Sweep::open_folder(const SweepSettings& settings) {
  Cluster& cluster = *settings.cluster;
  if (cluster.leads()) {
    folder_.emplace(settings.make_folder());
    if (settings.existing == Existing::resume) {
      // A sweep that has lost a trial is refused before anything is written.
      Space(space_).begin_with(folder_->trials_to_keep(settings_, format_));
      folder_->check_same_rows(first_plan().config.data);
    }
    folder_->claim(settings_, fingerprint_, format_, settings.existing, settings.shard,
                   planner_.inputs());
    cluster.broadcast(folder().string(), 0);
  } else {
    folder_.emplace(cluster.broadcast("", 0));
  }
  if (const std::vector<Value> kept = folder_->kept_trials(); !kept.empty()) {
    space_.begin_with(kept);
  }
}

std::vector<Value> Sweep::preview(const std::filesystem::path& resumed) {
  if (!resumed.empty()) {
    space_.begin_with(SweepFolder(resumed).trials_to_keep(settings_, format_));
  }
  propose({});
  std::vector<Value> settings;
  std::ranges::transform(std::exchange(trials_, {}), std::back_inserter(settings),
                         &Trial::settings);
  return settings;
}

bool Sweep::run(const SweepSettings& settings) {
  open_folder(settings);
  const std::optional<Halving>& halving = options().halving;
  Budget budget = halving ? Budget(halving->min_epochs) : std::nullopt;
  const auto processes = static_cast<double>(settings.cluster->size() * settings.shard.count);
  time_left_ = {static_cast<double>(space_.trials()) / processes, planner_.max_epochs(), halving};
  time_left_.begin_rung(budget);
  settings.on_start();
  Stage rung;
  while (trials_.size() < space_.trials()) {
    const Stage generation = propose(settings.shard);
    if (!run_stage(generation, budget, settings)) {
      return false;
    }
    rung.insert(rung.end(), generation.begin(), generation.end());
  }
  const auto is_paused = [this](std::size_t index) {
    return trials_[index].result.status == TrialStatus::paused;
  };
  while (halving && budget && std::ranges::any_of(rung, is_paused)) {
    rung = survivors_of(rung);
    Stage going_on = rung;
    std::erase_if(going_on, std::not_fn(is_paused));
    // A last survivor has nobody left to race.
    budget = rung.size() > 1 ? Budget(*budget * halving->factor) : std::nullopt;
    time_left_.begin_rung(budget);
    if (!run_stage(going_on, budget, settings)) {
      return false;
    }
  }
  return true;
}

Sweep::Stage Sweep::propose(const Shard& shard) {
  std::vector<Point> points;
  const bool adapts = options().method == SweepMethod::tpe;
  if (adapts && trials_.size() >= space_.kept()) {
    std::vector<Observation> finished;
    finished.reserve(trials_.size());
    for (const Trial& trial : trials_) {
      finished.push_back({trial.point, trial.badness(options().metric)});
    }
    points =
        propose_generation(space_.dimensions(), finished, Random(seed_, "tpe").fork(trials_.size()),
                           static_cast<std::size_t>(options().generation));
    points.resize(std::min(points.size(), space_.trials() - trials_.size()));
  } else {
    for (std::size_t index = 0; index < (adapts ? space_.kept() : space_.trials()); ++index) {
      points.push_back(space_.point_of(index));
    }
  }
  Stage stage;
  for (const Point& point : points) {
    if (shard.takes(trials_.size() + 1)) {
      stage.push_back(trials_.size());
    }
    trials_.push_back(
        {.number = trials_.size() + 1, .point = point, .settings = space_.settings_at(point)});
  }
  return stage;
}

/// A trial that has stopped early keeps its place in the race, but cannot be pruned.
Sweep::Stage Sweep::survivors_of(const Stage& rung) {
  Stage order = rung;
  std::ranges::sort(order, {}, [this](std::size_t index) {
    return std::pair(trials_[index].badness(options().metric), index);
  });
  const auto factor = static_cast<std::size_t>(options().halving.value().factor);
  const std::size_t kept = (order.size() + factor - 1) / factor;
  for (const std::size_t index : std::span(order).subspan(kept)) {
    if (TrialStatus& status = trials_[index].result.status; status == TrialStatus::paused) {
      status = TrialStatus::pruned;
    }
  }
  order.resize(kept);
  return order;
}

std::size_t Sweep::count_runs_at_once(std::size_t trials, const SweepSettings& settings) const {
  const auto wanted = static_cast<double>(std::min(trials, settings.jobs));
  const double fitting =
      std::min({wanted, settings.memory / planner_.max_memory(), 1 / planner_.max_gpu_share()});
  return static_cast<std::size_t>(std::max(fitting, 1.0));
}

bool Sweep::run_stage(const Stage& stage, Budget budget, const SweepSettings& settings) {
  const Cluster& cluster = *settings.cluster;
  Stage own;
  std::ranges::copy_if(stage, std::back_inserter(own), [&](std::size_t index) {
    return rank_for(index, settings) == cluster.rank();
  });

  std::atomic<std::size_t> next = 0;
  std::atomic<bool> stopped = false;
  std::mutex telling;
  const TrialRun shared{.planner = planner_,
                        .folder = folder_.value(),
                        .options = options(),
                        .budget = budget,
                        .runs_at_once = count_runs_at_once(own.size(), settings),
                        .make_reporter = settings.make_reporter,
                        .observe = settings.observe,
                        .should_stop = [&] { return stopped || settings.should_stop(); }};
  const auto work = [&] {
    for (std::size_t taken = next++; taken < own.size() && !stopped; taken = next++) {
      Trial& trial = trials_[own[taken]];
      const std::optional<TrialResult> saved = folder_->load_result(trial.number, budget);
      const std::optional<TrialResult> result = saved ? saved : shared.result_of(trial);
      const std::lock_guard lock(telling);
      if (result) {
        trial.result = *result;
        settings.on_result(trial, time_left_.add(!saved));
      }
      stopped = stopped || !result;
    }
  };
  ThreadPool(shared.runs_at_once).run(shared.runs_at_once, [&](std::size_t) {
    try {
      work();
    } catch (...) {
      stopped = true;
      throw;
    }
  });
  return share_results(stage, stopped, settings);
}

bool Sweep::share_results(const Stage& stage, bool stopped, const SweepSettings& settings) {
  Cluster& cluster = *settings.cluster;
  for (std::size_t i = 0; cluster.size() > 1 && i < stage.size(); ++i) {
    Trial& trial = trials_[stage[i]];
    const std::size_t owner = rank_for(stage[i], settings);
    trial.result = TrialResult::from_value(
        parse_json(cluster.broadcast(to_json(trial.result.to_value()), owner)));
    if (owner != cluster.rank() && trial.result.status != TrialStatus::waiting) {
      settings.on_result(trial, std::nan(""));
    }
  }
  return cluster.largest(stopped ? 1 : 0) == 0;
}

void Sweep::gather_other_shards() {
  for (Trial& trial : trials_) {
    if (trial.result.status == TrialStatus::waiting) {
      trial.result = folder_.value().load_result(trial.number, std::nullopt).value_or(trial.result);
    }
  }
}

}  // namespace descent

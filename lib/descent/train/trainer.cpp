#include "descent/train/trainer.hpp"

#include <fmt/format.h>

#include <bit>
#include <chrono>
#include <cmath>
#include <limits>
#include <ranges>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/total.hpp"
#include "descent/optim/rules/lbfgs.hpp"
#include "descent/train/devices.hpp"
#include "descent/train/temperature.hpp"
#include "descent/train/warm_start/start_values.hpp"

namespace descent {
namespace {

Model deep_copy(Model model) {
  for (Variable& variable : model.networks.front().variables) {
    variable.value = variable.value.clone();
  }
  return model;
}

Metrics validate(const NetworkJob& job, BatchPredictor& predictor) {
  Scorer scorer(predictor.model());
  TemperatureScan scan;
  predictor.for_batches(job.data->split.validation, [&](const PredictedBatch& predicted) {
    scorer.add_batch(predictor, predicted);
    if (job.calibrates()) {
      scan.add(predicted);
    }
  });
  Metrics metrics = scorer.result("validation_");
  if (job.calibrates()) {
    const auto [temperature, loss] = scan.best();
    metrics.insert(metrics.end(),
                   {{"validation_calibrated_loss", loss}, {"temperature", temperature}});
  }
  return metrics;
}

}  // namespace

Trainer::Trainer(const NetworkJob& job, Cluster& cluster)
    : job_(job),
      device_(job.device.fork()),
      live_(to_device(first_model(job), device_)),
      best_(deep_copy(live_)),
      stepper_(job, variables(), cluster),
      predictor_(live_, *job.data->table, executor()),
      evaluator_(job.monitored_metric(), job.config.train.early_stopping) {
  predictor_.expect_often(job.data->split.validation, job.cache_bytes(cluster.size()));
  begin_epoch(order_of(0));
}

Model Trainer::best_model() const { return to_device(best_, Device()); }

bool Trainer::is_finished() const {
  return progress_.step + steps_under_way() >= total_steps_ || stopped_early();
}

bool Trainer::stopped_early() const {
  return progress_.step < total_steps_ && (evaluator_.is_out_of_patience() || has_converged());
}

bool Trainer::has_converged() const {
  const std::vector<EpochRow>& history = progress_.history;
  if (history.size() < 3 || progress_.step != progress_.epochs_done()) {
    return false;
  }
  const auto* rule = job_.config.recipe.optimizer.get_if<Lbfgs>();
  if (rule == nullptr || rule->change_tolerance == 0) {
    return false;
  }
  const auto [low, high] = std::ranges::minmax(std::span(history).last(3) |
                                               std::views::transform([](const EpochRow& row) {
                                                 return value_of(row.metrics, "train_loss");
                                               }));
  // The loss is summed in floats, and in each epoch in another order.
  const double tolerance =
      rule->change_tolerance + std::numeric_limits<float>::epsilon() * std::abs(high);
  // A search that never got anywhere has stalled.
  return high - low <= tolerance &&
         value_of(history.front().metrics, "train_loss") - high > 100 * tolerance;
}

Rows Trainer::order_of(std::int64_t epoch) const {
  Rows order = job_.data->split.train;
  if (job_.config.train.shuffle) {
    Random(job_.config.own_seed(), "shuffle").fork(epoch).shuffle(std::span(order));
  }
  return order;
}

void Trainer::begin_epoch(Rows order) {
  order_ = std::move(order);
  stepper_.optimizer().set_epoch(progress_.epochs_done());
}

void Trainer::begin_step() {
  if (begun_.empty()) {
    began_at_ = std::chrono::steady_clock::now();
    rows_begun_ = progress_.rows_done;
  }
  const std::size_t rows = std::min(job_.rows_per_step(), order_.size() - rows_begun_);
  const double learning_rate = stepper_.optimizer().learning_rate();
  if (device_.is_cpu()) {
    prefetch_next(rows_begun_ + rows);
  }
  try {
    stepper_.step(std::span(order_).subspan(rows_begun_, rows));
  } catch (const NonFiniteError&) {
    // A bad weight comes before the bad gradients that it causes.
    check_weights();
    throw;
  }
  rows_begun_ += rows;
  begun_.push_back({.step = progress_.step + steps_under_way(),
                    .rows = rows,
                    .learning_rate = learning_rate,
                    .ended_epoch = rows_begun_ == order_.size()});
}

bool Trainer::can_run_ahead() const {
  return begun_.empty() ||
         (finished_ == 0 && begun_.size() < max_begun_ && !begun_.back().ended_epoch);
}

void Trainer::wait_for_steps() {
  // A GPU is still busy while the rows are shuffled.
  if (begun_.back().ended_epoch) {
    next_order_ = order_of(progress_.epochs_done() + 1);
  }
  const std::span<const double> losses = stepper_.take_losses();
  for (std::size_t i = 0; i < begun_.size(); ++i) {
    begun_[i].mean_loss = losses[i];
  }
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_at_;
  progress_.seconds += spent.count();
  if (stepper_.defers_losses()) {
    // Signals and time limits wait for the steps under way, so those are kept to a moment's work.
    // A power of two changes seldom, which lets the GPU replay what it has run before.
    constexpr double moment = 0.03;
    const double steps = moment / spent.count() * static_cast<double>(begun_.size());
    max_begun_ = std::bit_floor(
        static_cast<std::size_t>(std::clamp<double>(steps, 1, Stepper::max_steps_ahead)));
  }
}

StepResult Trainer::finish_step() {
  if (finished_ == 0) {
    wait_for_steps();
  }
  const StepResult result = begun_.at(finished_++);
  if (finished_ == begun_.size()) {
    begun_.clear();
    finished_ = 0;
  }
  if (!std::isfinite(result.mean_loss)) {
    // Later steps on a GPU have spoilt every weight, so there none can be blamed.
    if (device_.is_cpu()) {
      check_weights();
    }
    throw NonFiniteError("the loss is not finite");
  }
  progress_.loss_sum += result.mean_loss * static_cast<double>(result.rows);
  progress_.rows_done += result.rows;
  ++progress_.step;
  if (result.ended_epoch) {
    end_epoch(result.learning_rate);
    begin_epoch(std::move(next_order_));
  }
  return result;
}

/// A small step would else spend a tenth of its time waiting for its rows.
void Trainer::prefetch_next(std::size_t first) const {
  constexpr std::size_t max_cells = 2048;
  const Table& table = *job_.data->table;
  const std::size_t count = std::min(job_.rows_per_step(), max_cells / table.row(0).size());
  for (std::size_t next = first; next < std::min(first + count, order_.size()); ++next) {
    table.prefetch(order_[next]);
  }
}

void Trainer::check_weights() const {
  if (const auto bad = kernels::find_not_finite(variables(), &Variable::value);
      bad != variables().end()) {
    throw NonFiniteError(fmt::format("{} is not finite", quote(bad->name)));
  }
}

double Trainer::time_scoring_of_a_row() {
  // The first and smaller pass only warms the caches.
  double seconds_per_row = 0;
  for (const std::size_t most : {BatchPredictor::max_rows / 8, BatchPredictor::max_rows}) {
    const auto rows = std::span(job_.data->split.train).first(std::min(most, order_.size()));
    const auto start = std::chrono::steady_clock::now();
    score(predictor_, rows);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    seconds_per_row = spent.count() / static_cast<double>(rows.size());
  }
  return seconds_per_row;
}

void Trainer::check_state() {
  check_weights();
  const std::vector<NamedTensor> slots = stepper_.optimizer().view_weights().slots;
  if (const auto bad = kernels::find_not_finite(slots, &NamedTensor::tensor); bad != slots.end()) {
    throw NonFiniteError(fmt::format("the optimizer's {} is not finite", quote(bad->name)));
  }
}

void Trainer::end_epoch(double learning_rate) {
  check_state();
  EpochRow row{
      .epoch = progress_.epochs_done() + 1,
      .step = progress_.step,
      .learning_rate = learning_rate,
      .metrics = {{"train_loss", progress_.loss_sum / static_cast<double>(progress_.rows_done)}},
      .seconds = progress_.seconds};

  Optimizer& optimizer = stepper_.optimizer();
  optimizer.swap_averages();
  stepper_.settle_statistics(order_);
  if (!job_.data->split.validation.empty()) {
    std::ranges::copy(validate(job_, predictor_), std::back_inserter(row.metrics));
  }
  if (evaluator_.add(row)) {
    for (std::size_t i = 0; i < variables().size(); ++i) {
      best_.networks.front().variables[i].value.assign(variables()[i].value);
    }
  }
  optimizer.swap_averages();
  optimizer.observe(evaluator_.badness(row));

  progress_.history.push_back(std::move(row));
  progress_.rows_done = 0;
  progress_.loss_sum = 0;
  progress_.seconds = 0;
}

std::vector<NamedTensor> Trainer::tensors() {
  std::vector<NamedTensor> all;
  for (const Variable& variable : variables()) {
    all.push_back({variable.name, variable.value});
  }
  for (const Variable& variable : best_.networks.front().variables) {
    all.push_back({"best/" + variable.name, variable.value});
  }
  for (const NamedTensor& slot : stepper_.optimizer().view_weights().slots) {
    all.push_back({"slots/" + slot.name, slot.tensor});
  }
  return all;
}

void Trainer::restore(Progress progress, const std::vector<NamedTensor>& saved) {
  const std::vector<NamedTensor> own = tensors();
  const auto is_same_kind = [](const NamedTensor& one, const NamedTensor& other) {
    return one.name == other.name && one.tensor.shape() == other.tensor.shape();
  };
  if (!std::ranges::equal(own, saved, is_same_kind) || progress.rows_done >= order_.size()) {
    throw InputError("the checkpoint does not fit this run's model and optimizer");
  }
  for (std::size_t i = 0; i < own.size(); ++i) {
    own[i].tensor.assign(saved[i].tensor);
  }
  Optimizer& optimizer = stepper_.optimizer();
  optimizer.set_weights({progress.step, optimizer.view_weights().slots});

  progress_ = std::move(progress);
  for (const EpochRow& row : progress_.history) {
    evaluator_.add(row);
  }
  begin_epoch(order_of(progress_.epochs_done()));
}

}  // namespace descent

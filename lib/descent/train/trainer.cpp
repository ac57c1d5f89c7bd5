#include "descent/train/trainer.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/reduction.hpp"
#include "descent/train/start_values.hpp"

namespace descent {
namespace {

Model deep_copy(Model model) {
  for (Variable& variable : model.members.front().variables) {
    variable.value = variable.value.clone();
  }
  return model;
}

}  // namespace

Trainer::Trainer(const NetworkPlan& plan, Cluster& cluster)
    : plan_(plan),
      live_(first_model(plan)),
      best_(deep_copy(live_)),
      stepper_(plan, variables(), cluster),
      inference_(live_, *plan.data->table, stepper_.team()),
      evaluator_(plan.monitored_metric(), plan.config.train.early_stopping) {
  begin_epoch();
}

bool Trainer::is_finished() const {
  return progress_.epochs_done() >= plan_.config.train.epochs || evaluator_.is_out_of_patience();
}

bool Trainer::stopped_early() const {
  return evaluator_.is_out_of_patience() && progress_.epochs_done() < plan_.config.train.epochs;
}

void Trainer::begin_epoch() {
  order_ = plan_.data->split.train;
  if (plan_.config.train.shuffle) {
    Random(plan_.config.own_seed(), "shuffle")
        .fork(progress_.epochs_done())
        .shuffle(std::span(order_));
  }
  stepper_.optimizer().set_epoch(progress_.epochs_done());
}

StepResult Trainer::step() {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t rows = std::min(plan_.rows_per_step(), order_.size() - progress_.rows_done);
  const double learning_rate = stepper_.optimizer().learning_rate();
  prefetch_next(progress_.rows_done + rows);
  const double loss = update(std::span(order_).subspan(progress_.rows_done, rows));
  progress_.loss_sum += loss * static_cast<double>(rows);
  progress_.rows_done += rows;
  progress_.seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const StepResult result{.step = progress_.step++,
                          .rows = rows,
                          .mean_loss = loss,
                          .learning_rate = learning_rate,
                          .ended_epoch = progress_.rows_done == order_.size()};
  if (result.ended_epoch) {
    end_epoch(learning_rate);
    begin_epoch();
  }
  return result;
}

/// A small step would else spend a tenth of its time waiting for its rows.
void Trainer::prefetch_next(std::size_t first) const {
  constexpr std::size_t max_cells = 2048;
  const Table& table = *plan_.data->table;
  const std::size_t count = std::min(plan_.rows_per_step(), max_cells / table.row(0).size());
  for (std::size_t next = first; next < std::min(first + count, order_.size()); ++next) {
    table.prefetch(order_[next]);
  }
}

double Trainer::update(std::span<const std::uint32_t> rows) {
  try {
    const double loss = stepper_.step(rows);
    if (!std::isfinite(loss)) {
      throw NonFiniteError("the loss is not finite");
    }
    return loss;
  } catch (const NonFiniteError&) {
    // A bad weight comes before the bad gradients that it causes.
    check_weights();
    throw;
  }
}

void Trainer::check_weights() const {
  for (const Variable& variable : variables()) {
    if (!kernels::all_finite(variable.value.values())) {
      throw NonFiniteError(fmt::format("{} is not finite", quote(variable.name)));
    }
  }
}

void Trainer::check_state() {
  check_weights();
  for (const auto& [name, slot] : stepper_.optimizer().view_weights().slots) {
    if (!kernels::all_finite(slot.values())) {
      throw NonFiniteError(fmt::format("the optimizer's {} is not finite", quote(name)));
    }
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
  if (const Rows& validation = plan_.data->split.validation; !validation.empty()) {
    const Metrics scores = score(inference_, validation, "validation_");
    row.metrics.insert(row.metrics.end(), scores.begin(), scores.end());
  }
  if (evaluator_.add(row)) {
    for (std::size_t i = 0; i < variables().size(); ++i) {
      best_.members.front().variables[i].value.assign(variables()[i].value);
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
  for (const Variable& variable : best_.members.front().variables) {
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
  begin_epoch();
}

}  // namespace descent

#pragma once

#include <cmath>

#include "descent/core/batch.hpp"
#include "descent/core/component.hpp"
#include "descent/core/error.hpp"
#include "descent/core/task.hpp"
#include "descent/kernels/executor.hpp"

namespace descent {

/// The rows that a loss is taken over, and where its results go.
struct LossRows {
  ConstMatrix outputs;
  ConstMatrix targets;
  std::span<const float> weights;
  double scale;
  /// The loss function writes each row's loss here.
  std::span<double> losses;
  /// The loss function writes here the gradient of scale * weight * loss with respect to each row's
  /// outputs.
  Matrix gradients;
  /// Runs loops on the device that holds all of these arrays.
  kernels::Executor executor{};
};

/// The link function of a regression. The predicted mean is the output z itself under `identity`,
/// and exp(z) under `log`.
enum class Link : std::uint8_t { identity, log };

/// The properties that a loss declares. The trainer relies on these, and never on the loss's name.
struct LossForm {
  /// For classification and multi-label tasks, the network outputs one logit for each class or
  /// label.
  Task task = Task::regression;
  /// Under `identity` the targets are standardised. Under `log` they are scaled to a mean of 1.
  Link link = Link::identity;
  /// If this lists any levels, there is one target, with an output for each level. Otherwise each
  /// target has one output.
  std::vector<double> quantiles{};
  /// If it is above 0, the metric `deviance` is that of a Tweedie distribution of this power.
  double deviance_power = 0;
};

/// Holds a loss of any type, by value. The type is a struct with a `type`, a `declare`, and
///
///     void evaluate(const LossRows& rows) const;
///     LossForm form() const;  // may be left out for a plain regression
class Loss : public Component {
 public:
  /// The default is `auto`, which stands for the task's usual loss.
  Loss();

  template <Typed T>
    requires requires(const T& loss, const LossRows& rows) { loss.evaluate(rows); }
  Loss(T loss)
      : Component(std::in_place, std::move(loss)),
        evaluate_([](const Loss& self, const LossRows& rows) { self.held<T>().evaluate(rows); }),
        form_([]([[maybe_unused]] const Loss& self) {
          if constexpr (requires(const T& own) { own.form(); }) {
            return self.held<T>().form();
          } else {
            return LossForm();
          }
        }) {}

  void evaluate(const LossRows& rows) const { evaluate_(*this, rows); }

  LossForm form() const { return form_(*this); }

  static Registry<Loss>& registry();

 private:
  void (*evaluate_)(const Loss&, const LossRows&);
  LossForm (*form_)(const Loss&);
};

namespace loss {

/// One row of LossRows. `loss` has one element.
struct LossRow {
  std::span<const float> outputs;
  std::span<const float> targets;
  std::span<double> loss;
  std::span<float> gradients;
  /// What the gradients are multiplied by.
  float factor;
};

template <class Work>
struct OnLossRow {
  Work work;
  double scale;

  template <class Lanes, class... Spans>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<const float> weight,
                                      Spans... spans) const {
    work(lanes, LossRow{spans..., static_cast<float>(scale * weight[0])});
  }
};

struct LossAndGradient {
  double loss;
  double gradient;
};

/// Computes one row's loss as the mean of `term(output, target)` over the outputs. A missing target
/// adds nothing.
template <class Term>
struct MeanOverOutputs {
  Term term;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, const LossRow& row) const {
    const double share = 1 / static_cast<double>(row.outputs.size());
    const double sum = lanes.accumulate(0.0, row.outputs.size(), [&](std::size_t col) {
      const LossAndGradient result = std::isnan(row.targets[col])
                                         ? LossAndGradient{0, 0}
                                         : term(row.outputs[col], row.targets[col]);
      row.gradients[col] = static_cast<float>(share * result.gradient) * row.factor;
      return share * result.loss;
    });
    lanes.set(row.loss, [=](std::size_t) { return sum; });
  }
};

/// Calls `work(lanes, LossRow)` for each row.
template <class Work>
void for_loss_rows(const LossRows& rows, Work work) {
  rows.executor.for_rows(rows.outputs.rows, rows.outputs.cols, OnLossRow<Work>{work, rows.scale},
                         as_column(rows.weights), rows.outputs, rows.targets,
                         as_column(rows.losses), rows.gradients);
}

/// Evaluates a loss that is the mean of `term(output, target)` over a row's outputs. The term takes
/// two doubles, and returns a LossAndGradient.
template <class Term>
void mean_over_outputs(const LossRows& rows, Term term) {
  if (rows.targets.cols != rows.outputs.cols) {
    throw InputError(
        "mean_over_outputs needs a target for each output; for classes or quantiles, write the "
        "loss "
        "with for_loss_rows");
  }
  for_loss_rows(rows, MeanOverOutputs<Term>{term});
}

}  // namespace loss

/// Evaluates a loss batch by batch, and keeps running totals of it. It owns the buffers that the
/// loss needs.
class LossMeter {
 public:
  /// Which total a batch is added to, and whether that total is first reset to zero.
  struct Count {
    std::size_t total;
    bool restarts;
  };

  LossMeter(Loss loss, std::size_t outputs, std::size_t max_rows, kernels::Executor executor = {},
            std::size_t totals = 1);

  /// Adds each row's weight * loss to a total. The CPU adds row by row, so the sum does not depend
  /// on how the rows are batched. Returns the gradient of `scale` times the added amount, with
  /// respect to the outputs.
  Matrix add(ConstMatrix outputs, const Batch& batch, double scale = 1, Count count = {0, false});

  /// Returns the totals. On a GPU it waits for the queued work. The numbers are valid until the
  /// next call.
  std::span<const double> totals();

 private:
  Loss loss_;
  std::size_t outputs_;
  kernels::Executor executor_;
  DeviceArray<double> losses_;
  DeviceArray<float> gradients_;
  DeviceArray<double> totals_;
  std::vector<double> read_totals_;
};

}  // namespace descent

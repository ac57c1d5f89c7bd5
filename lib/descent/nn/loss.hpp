#pragma once

#include <cmath>

#include "descent/core/batch.hpp"
#include "descent/core/component.hpp"
#include "descent/core/task.hpp"
#include "descent/kernels/executor.hpp"

namespace descent {

/// The rows that a loss is taken over, and where its results go.
struct LossRows {
  ConstMatrix outputs;
  ConstMatrix targets;
  std::span<const float> weights;
  double scale;
  /// Gets each row's loss.
  std::span<double> losses;
  /// Gets the gradient by each row's outputs of scale * weight * loss.
  Matrix gradients;
  /// For the device that all these lie on.
  kernels::Executor executor{};
};

/// How a regression's output z stands for the predicted mean: as it is, or as exp(z).
enum class Link : std::uint8_t { identity, log };

/// What a loss says of itself. All else follows from this, and nothing from its name.
struct LossForm {
  /// Classes have an output each, which is a logit, and so have labels.
  Task task = Task::regression;
  /// Under `identity` the targets are standardised. Under `log` they are scaled to a mean of 1.
  Link link = Link::identity;
  /// If there are any, the one target has an output for each of these levels. Else each target has
  /// one output.
  std::vector<double> quantiles{};
  /// If it is above 0, the metric `deviance` is that of a Tweedie distribution of this power.
  double deviance_power = 0;
};

/// Any loss, by value. It holds a struct with a `type`, a `declare`, and
///
///     void evaluate(const LossRows& rows) const;
///     LossForm form() const;  // may be left out for a plain regression
class Loss : public Component {
 public:
  /// Auto.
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

/// For a loss that is the mean of `term(output, target)` over the outputs. A missing target adds
/// nothing.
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
  for_loss_rows(rows, MeanOverOutputs<Term>{term});
}

}  // namespace loss

/// A loss with the memory that it needs, and running totals of it.
class LossMeter {
 public:
  /// Which total a batch counts in, and whether that starts from zero with it.
  struct Count {
    std::size_t total;
    bool restarts;
  };

  LossMeter(Loss loss, std::size_t outputs, std::size_t max_rows, kernels::Executor executor = {},
            std::size_t totals = 1);

  /// Adds weight * loss to a total. The CPU adds row by row, so no cut into batches changes the
  /// sum. Returns the gradient by the outputs of `scale` times what was added.
  Matrix add(ConstMatrix outputs, const Batch& batch, double scale = 1, Count count = {0, false});

  /// This waits for a GPU. The numbers are valid until the next call.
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

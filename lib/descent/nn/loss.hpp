#pragma once

#include "descent/core/batch.hpp"
#include "descent/core/component.hpp"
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

/// Any loss, by value. Holds a Typed struct with `void evaluate(const LossRows&) const`.
class Loss : public Component {
 public:
  /// Auto.
  Loss();

  template <Typed T>
    requires requires(const T& loss, const LossRows& rows) { loss.evaluate(rows); }
  Loss(T loss)
      : Component(std::in_place, std::move(loss)),
        evaluate_([](const Loss& self, const LossRows& rows) { self.held<T>().evaluate(rows); }) {}

  void evaluate(const LossRows& rows) const { evaluate_(*this, rows); }

  static Registry<Loss>& registry();

 private:
  void (*evaluate_)(const Loss&, const LossRows&);
};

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

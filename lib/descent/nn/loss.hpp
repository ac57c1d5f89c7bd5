#pragma once

#include "descent/core/batch.hpp"
#include "descent/core/component.hpp"

namespace descent {

/// The rows that a loss is taken over, and where its results go.
struct LossRows {
  ConstMatrix outputs;
  ConstMatrix targets;
  /// Gets each row's loss.
  std::span<double> losses;
  /// Gets the gradient of each row's loss by its outputs. Its rows lie without gaps.
  Matrix slopes;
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

/// A loss with the memory that it needs.
class LossMeter {
 public:
  LossMeter(Loss loss, std::size_t outputs, std::size_t max_rows);

  /// Adds weight * loss to `total`, row by row, so that no cut into batches changes the sum.
  void add(ConstMatrix outputs, const Batch& batch, double& total);

  /// The gradient, by the outputs, of `scale` times what `add` just added. Call it once after
  /// `add`.
  Matrix gradient(const Batch& batch, double scale);

 private:
  Loss loss_;
  std::size_t outputs_;
  std::vector<double> losses_;
  std::vector<float> slopes_;
};

}  // namespace descent

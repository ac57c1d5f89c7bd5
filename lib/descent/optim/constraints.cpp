#include "descent/optim/constraints.hpp"

#include <algorithm>
#include <cmath>

#include "descent/kernels/total.hpp"
#include "descent/optim/tensor_lines.hpp"

namespace descent {

Constraint::Constraint() : Constraint(constraint::None{}) {}

Registry<Constraint>& Constraint::registry() {
  static auto types = Registry<Constraint>()
                          .add<constraint::None>()
                          .add<constraint::ClipValue>()
                          .add<constraint::ClipNorm>()
                          .add<constraint::ClipGlobalNorm>()
                          .add<constraint::MaxNorm>()
                          .add<constraint::UnitNorm>()
                          .add<constraint::NonNegative>();
  return types;
}

namespace constraint {

struct ClampTo {
  float bound;
  DESCENT_HOST_DEVICE void operator()(float& g) const { g = std::clamp(g, -bound, bound); }
};

struct ZeroNegative {
  DESCENT_HOST_DEVICE void operator()(float& w) const { w = std::max(w, 0.0F); }
};

// These give the factor on a tensor or a row, from its norm.

struct FactorToAtMost {
  double threshold;
  DESCENT_HOST_DEVICE double operator()(double norm) const {
    return threshold / std::max(norm, threshold);
  }
};

struct FactorToUnit {
  DESCENT_HOST_DEVICE double operator()(double norm) const { return norm > 0 ? 1 / norm : 1; }
};

template <class FactorFor>
struct RescaleRow {
  TensorLines rows;
  FactorFor factor_for;

  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, Matrix memory) const {
    const auto at = [&](std::size_t col) -> float& { return rows.at(memory, lanes.row, col); };
    const double factor = factor_for(std::sqrt(lanes.accumulate(
        0.0, rows.length, [&](std::size_t col) { return double{at(col)} * at(col); })));
    lanes.each(factor != 1 ? rows.length : 0,
               [&](std::size_t col) { at(col) = static_cast<float>(at(col) * factor); });
  }
};

namespace {

template <class Change>
void change_each(const Tensor& tensor, Change change) {
  kernels::Executor(tensor.device()).map(tensor.size(), change, kernels::writes(tensor));
}

void scale_by(const Tensor& tensor, double factor) {
  if (factor != 1) {
    change_each(tensor, kernels::ScaleBy{static_cast<float>(factor)});
  }
}

template <class FactorFor>
void rescale_rows(const Tensor& tensor, FactorFor factor_for) {
  if (tensor.shape().size() < 2) {
    scale_by(tensor, factor_for(std::sqrt(kernels::sum_of_squares(tensor))));
    return;
  }
  const TensorLines rows = TensorLines::rows_of(tensor);
  kernels::Executor(tensor.device())
      .for_rows(rows.count, rows.length, RescaleRow<FactorFor>{rows, factor_for},
                kernels::whole(tensor.matrix()));
}

}  // namespace

void ClipValue::declare(Options& options) {
  options.add("threshold", threshold, "The largest size of a gradient's element.").above(0);
}

void ClipValue::limit_gradients(Targets targets, Clock) const {
  for (const Target& target : targets) {
    change_each(target.gradient, ClampTo{static_cast<float>(threshold)});
  }
}

void ClipNorm::declare(Options& options) {
  options.add("threshold", threshold, "The largest norm of each tensor's gradient.").above(0);
}

void ClipNorm::limit_gradients(Targets targets, Clock clock) const {
  for (const Target& target : targets) {
    ClipGlobalNorm{threshold}.limit_gradients({&target, 1}, clock);
  }
}

void ClipGlobalNorm::declare(Options& options) {
  options.add("threshold", threshold, "The largest norm of all the gradients together.").above(0);
}

void ClipGlobalNorm::limit_gradients(Targets targets, Clock) const {
  kernels::Total squares;
  for (const Target& target : targets) {
    squares.add_squares(target.gradient);
  }
  const double factor = FactorToAtMost{threshold}(std::sqrt(squares.value()));
  for (const Target& target : targets) {
    scale_by(target.gradient, factor);
  }
}

void MaxNorm::declare(Options& options) {
  options.add("threshold", threshold, "The largest norm of a weight's row.").above(0);
}

void MaxNorm::limit_values(Targets targets, Clock) const {
  for (const Target& target : targets) {
    rescale_rows(target.value, FactorToAtMost{threshold});
  }
}

void UnitNorm::limit_values(Targets targets, Clock) {
  for (const Target& target : targets) {
    rescale_rows(target.value, FactorToUnit());
  }
}

void NonNegative::limit_values(Targets targets, Clock) {
  for (const Target& target : targets) {
    change_each(target.value, ZeroNegative());
  }
}

}  // namespace constraint
}  // namespace descent

#include "descent/optim/constraints.hpp"

#include <algorithm>
#include <cmath>

#include "descent/kernels/elementwise.hpp"
#include "descent/kernels/reduction.hpp"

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
namespace {

template <class Change>
void change_each(std::span<float> numbers, Change change) {
  kernels::for_each_element(Team::solo(), numbers.size(), change, numbers.data());
}

void scale_by(std::span<float> numbers, double factor) {
  if (factor != 1) {
    change_each(numbers, [scale = static_cast<float>(factor)](float& x) { x *= scale; });
  }
}

/// Multiplies each row by `factor_for(its norm)`.
template <class FactorFor>
void rescale_rows(const Tensor& tensor, const FactorFor& factor_for) {
  if (tensor.shape().size() < 2) {
    scale_by(tensor.values(), factor_for(std::sqrt(kernels::sum_of_squares(tensor.values()))));
    return;
  }
  for (std::size_t row = 0; row < tensor.rows(); ++row) {
    double squares = 0;
    for (std::size_t col = 0; col < tensor.cols(); ++col) {
      squares += double{tensor(row, col)} * tensor(row, col);
    }
    const double factor = factor_for(std::sqrt(squares));
    for (std::size_t col = 0; factor != 1 && col < tensor.cols(); ++col) {
      tensor(row, col) = static_cast<float>(tensor(row, col) * factor);
    }
  }
}

}  // namespace

void ClipValue::declare(Options& options) {
  options.add("threshold", threshold, "The largest size of a gradient's element.").above(0);
}

void ClipValue::limit_gradients(Targets targets, Clock) const {
  const auto bound = static_cast<float>(threshold);
  for (const Target& target : targets) {
    change_each(target.gradient.values(), [=](float& g) { g = std::clamp(g, -bound, bound); });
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
  double squares = 0;
  for (const Target& target : targets) {
    squares += kernels::sum_of_squares(target.gradient.values());
  }
  for (const Target& target : targets) {
    scale_by(target.gradient.values(), threshold / std::max(std::sqrt(squares), threshold));
  }
}

void MaxNorm::declare(Options& options) {
  options.add("threshold", threshold, "The largest norm of a weight's row.").above(0);
}

void MaxNorm::limit_values(Targets targets, Clock) const {
  for (const Target& target : targets) {
    rescale_rows(target.value,
                 [this](double norm) { return threshold / std::max(norm, threshold); });
  }
}

void UnitNorm::limit_values(Targets targets, Clock) {
  for (const Target& target : targets) {
    rescale_rows(target.value, [](double norm) { return norm > 0 ? 1 / norm : 1; });
  }
}

void NonNegative::limit_values(Targets targets, Clock) {
  for (const Target& target : targets) {
    change_each(target.value.values(), [](float& w) { w = std::max(w, 0.0F); });
  }
}

}  // namespace constraint
}  // namespace descent

#include "descent/optim/rules/muon.hpp"

#include <cmath>

#include "descent/kernels/total.hpp"
#include "descent/optim/rules/parts.hpp"

namespace descent {

struct MuonDirection {
  MovingAverage average;
  bool looks_ahead;

  DESCENT_HOST_DEVICE void operator()(float& u, float g, float& m) const {
    float blend = average.add(m, g);
    u = looks_ahead ? average.add(blend, g) : m;
  }
};

/// From A^2 and A, gives a I + b A + c A^2 in the place of the first.
struct NewtonSchulzPolynomial {
  template <class Lanes>
  DESCENT_HOST_DEVICE void operator()(const Lanes& lanes, std::span<float> square,
                                      std::span<const float> single) const {
    constexpr float a = 3.4445F;
    constexpr float b = -4.7750F;
    constexpr float c = 2.0315F;
    lanes.set(square, [&](std::size_t col) {
      return b * single[col] + c * square[col] + (col == lanes.row ? a : 0);
    });
  }
};

namespace {

/// Returns where the result lies. `room` holds a matrix like x and two squares of its shorter side.
float* orthogonalize(Matrix x, float* room, std::int64_t steps, const kernels::Executor& executor) {
  // (X X^T)^n X = X (X^T X)^n, so the smaller of the two squares will do.
  const bool is_wide = x.rows <= x.cols;
  const std::size_t side = std::min(x.rows, x.cols);
  Matrix next{room, x.rows, x.cols, x.cols};
  const Matrix gram{room + x.rows * x.cols, side, side, side};
  const Matrix polynomial{gram.data + side * side, side, side, side};

  for (std::int64_t step = 0; step < steps; ++step) {
    const kernels::Factor wide = is_wide ? x : kernels::transposed(x);
    executor.multiply({wide, kernels::transposed(wide), gram});
    executor.multiply({gram, gram, polynomial});
    executor.for_rows(side, side, NewtonSchulzPolynomial(), polynomial, read_only(gram));
    executor.multiply({is_wide ? polynomial : x, is_wide ? x : polynomial, next});
    std::swap(x, next);
  }
  return x.data;
}

}  // namespace

void Muon::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  options.add("momentum", momentum, "Share of the gradient's average that is kept.")
      .at_least(0)
      .below(1);
  options.add("nesterov", nesterov,
              "Nesterov momentum: mix the gradient into its average once more before the step.");
  options.add("epsilon", epsilon, "Keeps the divisor away from zero.").above(0);
  options.add("ns_steps", ns_steps, "Newton-Schulz iterations.").at_least(1).below(100);
  options.add("match_adamw", match_adamw, "Scale steps so that AdamW's learning rate fits.");
}

std::vector<SlotSpec> Muon::slots() const { return {{"m"}}; }

void Muon::update(const Update& update) const {
  const std::size_t size = update.value.size();
  const bool is_vector = update.value.shape().size() < 2;
  Matrix x = is_vector ? Matrix{nullptr, 1, size, size} : update.value.matrix();
  const std::size_t side = std::min(x.rows, x.cols);
  x.data = update.scratch(2 * size + 2 * side * side);

  update.map(MuonDirection{MovingAverage(momentum), nesterov}, x.data,
             kernels::reads(update.gradient), kernels::writes(update.slot("m")));
  const double norm =
      std::sqrt(kernels::Total().add_squares(update.value.device(), size, x.data).value());
  update.map(kernels::ScaleBy{static_cast<float>(1 / std::max(norm, epsilon))}, x.data);
  const float* direction = orthogonalize(x, x.data + size, ns_steps, update.executor());

  const double rows = is_vector ? 1 : static_cast<double>(update.value.rows());
  const double cols = static_cast<double>(size) / rows;
  const double scale =
      match_adamw ? 0.2 * std::sqrt(std::max(rows, cols)) : std::sqrt(std::max(1.0, rows / cols));
  const auto kept = static_cast<float>(1 - update.rate * update.decay);
  const auto rate = static_cast<float>(update.rate * scale);
  update.map(DecayAndMove{kept, rate}, kernels::writes(update.value), direction);
}

}  // namespace descent

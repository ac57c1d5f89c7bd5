#include "descent/optim/rules/soap.hpp"

#include <array>

#include "descent/kernels/elements.hpp"
#include "descent/kernels/orthonormalize.hpp"
#include "descent/optim/rules/parts.hpp"

namespace descent {

struct SoapNormalize {
  MovingAverage second;
  float floor;

  DESCENT_HOST_DEVICE void operator()(float& m, float g, float& v) const {
    m /= std::sqrt(second.add(v, g * g)) + floor;
  }
};

struct SetDiagonal {
  DESCENT_HOST_DEVICE void operator()(std::size_t i, std::size_t, Matrix square) const {
    square(i, i) = 1;
  }
};

namespace {

/// The preconditioner of one side of a matrix. Both squares are empty if it is not rotated.
struct SoapSide {
  Matrix gram;
  Matrix basis;

  /// `wide` has a row for each of this side's indices, and `room` holds a square.
  void add_gradient(kernels::Factor wide, double beta, float* room,
                    const kernels::Executor& executor) const {
    executor.multiply({wide, kernels::transposed(wide), square(room)});
    executor.map(gram.rows * gram.cols, MovingAverage(beta), gram.data, kernels::reads(room));
  }

  /// Gram and Schmidt's process takes one vector after the other, so it runs on the CPU.
  void refresh_basis(float* room, const kernels::Executor& executor) const {
    const Device device = executor.device();
    if (device.is_cpu()) {
      iterate(room, executor.pool());
      return;
    }
    const auto tensor_of = [&](Matrix part) {
      return Tensor::wrap(part.data, {part.rows, part.cols}, Layout::row_major, device);
    };
    const Tensor own_gram = tensor_of(gram).to(Device());
    const Tensor own_basis = tensor_of(basis).to(Device());
    SoapSide{own_gram.matrix(), own_basis.matrix()}.iterate(own_gram.clone().data(),
                                                            executor.pool());
    tensor_of(basis).assign(own_basis);
  }

  /// One step of power iteration. A small multiple of the identity is added to the Gram matrix, so
  /// that directions which no gradient has had keep their vectors.
  void iterate(float* room, ThreadPool& pool) const {
    constexpr float ridge = 1e-5F;
    double trace = 0;
    for (std::size_t i = 0; i < gram.rows; ++i) {
      trace += gram(i, i);
    }
    if (trace < std::numeric_limits<float>::min() / ridge) {
      return;
    }
    kernels::multiply({basis, gram, square(room)}, pool);
    const auto blend = [scale = static_cast<float>(1 / trace)](float& old, float product) {
      old = ridge * old + scale * product;
    };
    kernels::for_each_element(pool, gram.rows * gram.cols, blend, basis.data, room);
    kernels::orthonormalize_rows(basis);
  }

  Matrix square(float* data) const { return {data, gram.rows, gram.rows, gram.rows}; }
};

/// Of the rows and of the columns of the tensor's memory.
using SoapSides = std::array<SoapSide, 2>;

SoapSides sides_of(const Update& update) {
  const SoapSide left{update.slot("left").matrix(), update.slot("left_basis").matrix()};
  const SoapSide right{update.slot("right").matrix(), update.slot("right_basis").matrix()};
  return update.value.layout() == Layout::row_major ? SoapSides{left, right}
                                                    : SoapSides{right, left};
}

/// to = A from B^T, or `back`, A^T from B. `spare` is overwritten.
void rotate(const SoapSides& sides, bool back, Matrix from, Matrix spare, Matrix to,
            const kernels::Executor& executor) {
  const auto& [left, right] = sides;
  if (left.basis.rows > 0) {
    executor.multiply({back ? kernels::transposed(left.basis) : left.basis, from, spare});
    from = spare;
  }
  if (right.basis.rows > 0) {
    executor.multiply({from, back ? right.basis : kernels::transposed(right.basis), to});
  } else {
    executor.map(from.rows * from.cols, kernels::Assign(), to.data, kernels::reads(from.data));
  }
}

}  // namespace

void Soap::declare(Options& options) {
  declare_rate_and_decay(options, learning_rate, weight_decay);
  declare_moments(options, beta1, beta2, epsilon);
  options.add("period", period, "Steps between updates of the eigenbases.").at_least(1);
  options
      .add("max_side", max_side,
           "A side of a matrix that is longer than this is not preconditioned.")
      .at_least(0);
}

std::vector<SlotSpec> Soap::slots() const {
  const auto square_of = [limit = static_cast<std::size_t>(max_side)](bool is_left) {
    return [=](const Shape& shape) -> Shape {
      const bool is_matrix = shape.size() >= 2 && element_count(shape) > 0;
      const std::size_t side = !is_matrix ? 0
                               : is_left  ? shape[0]
                                          : element_count(shape) / shape[0];
      return side <= limit ? Shape{side, side} : Shape{0, 0};
    };
  };
  return {SlotSpec::scalar("step"),
          {"m"},
          {"v"},
          {.name = "left", .shape_for = square_of(true)},
          {.name = "left_basis", .shape_for = square_of(true)},
          {.name = "right", .shape_for = square_of(false)},
          {.name = "right_basis", .shape_for = square_of(false)}};
}

void Soap::update(const Update& update) const {
  const double t = update.count();
  const SoapSides sides = sides_of(update);
  const kernels::Executor executor = update.executor();
  for (const SoapSide& side : sides) {
    executor.for_cells(t == 1 ? side.basis.rows : 0, 1, SetDiagonal(), side.basis);
  }
  const std::size_t size = update.value.size();
  const std::size_t longest = std::max(sides[0].gram.rows, sides[1].gram.rows);
  float* room = update.scratch(std::max(3 * size, longest * longest));
  const Matrix g = update.gradient.matrix();
  const auto like_g = [&](float* data) { return Matrix{data, g.rows, g.cols, g.cols}; };
  const Matrix spare = like_g(room);
  const Matrix rotated_g = like_g(room + size);
  const Matrix rotated_m = like_g(room + 2 * size);

  update.map(MovingAverage(beta1), kernels::writes(update.slot("m")), kernels::reads(g.data));
  rotate(sides, false, g, spare, rotated_g, executor);
  rotate(sides, false, update.slot("m").matrix(), spare, rotated_m, executor);
  const double root_correction = std::sqrt(bias_correction(beta2, t));
  update.map(SoapNormalize{MovingAverage(beta2), divisor_floor(epsilon * root_correction)},
             rotated_m.data, kernels::reads(rotated_g.data), kernels::writes(update.slot("v")));
  const Matrix direction = rotated_g;
  rotate(sides, true, rotated_m, spare, direction, executor);
  const auto rate = static_cast<float>(update.rate * root_correction / bias_correction(beta1, t));
  update.map(DecayAndMove{static_cast<float>(1 - update.rate * update.decay), rate},
             kernels::writes(update.value), kernels::reads(direction.data));

  // The float `t` stops counting at 2^24.
  const bool refreshes = (update.clock.step + 1) % period == 0;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (sides[i].gram.rows > 0) {
      sides[i].add_gradient(i == 0 ? g : kernels::transposed(g), beta2, room, executor);
    }
    if (refreshes) {
      sides[i].refresh_basis(room, executor);
    }
  }
}

}  // namespace descent

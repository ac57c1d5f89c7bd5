#include "descent/kernels/executor.hpp"

#include "descent/kernels/elements.hpp"

namespace descent::kernels {

/// NaN stays NaN.
struct Rectify {
  DESCENT_HOST_DEVICE void operator()(float& x) const { x = x < 0 ? 0 : x; }
};

struct Gate {
  DESCENT_HOST_DEVICE void operator()(float& x, float gate) const { x = gate > 0 ? x : 0; }
};

namespace {

/// All the memory from a batch's first element to its last.
template <class T>
Access access_to_batch(T* data, const Factor& shape, std::size_t count, std::size_t step) {
  if (shape.rows == 0 || shape.cols == 0) {
    return {};
  }
  return access_to(data, (count - 1) * step + (shape.rows - 1) * shape.row_step +
                             (shape.cols - 1) * shape.col_step + 1);
}

std::array<Access, 5> accesses_of(const Product& product, const ProductBatch& batch) {
  const Matrix result = product.result;
  return {access_to_batch(product.left.data, product.left, batch.count, batch.left_step),
          access_to_batch(product.right.data, product.right, batch.count, batch.right_step),
          access_to_batch(result.data, result, batch.count, batch.result_step),
          access_to(product.bias, product.bias != nullptr ? result.cols : 0),
          access_to(product.gate)};
}

}  // namespace

void Executor::gather(const GatherRows& operation) const {
  run(operation, [&] {
    return std::array{access_to(operation.to), access_to(operation.from),
                      access_to(operation.picks, operation.to.rows)};
  });
}

void Executor::multiply(const Product& product, const ProductBatch& batch) const {
  // Below this many multiplications the library is no quicker, and needs a launch to itself.
  constexpr std::size_t min_large = 200'000'000;
  if (gpu_ == nullptr && batch.count == 1) {
    kernels::multiply(product, *pool_);
  } else if (batch.count == 1 && MultiplyNarrow{product}.suits_product()) {
    multiply_narrow(product);
  } else if (batch.count == 1 &&
             product.result.rows * product.result.cols * product.left.cols >= min_large) {
    multiply_large(product);
  } else {
    run(Multiply{product, batch}, [&] { return accesses_of(product, batch); });
  }
}

void Executor::multiply_narrow(const Product& product) const {
  run(MultiplyNarrow{product}, [&] {
    const Factor& left = product.left;
    const auto [whole_left, right, whole_result, bias, whole_gate] = accesses_of(product, {});
    return std::array{access_of(ConstMatrix{left.data, left.rows, left.cols, left.row_step}), right,
                      access_of(product.result), bias, access_of(product.gate)};
  });
}

void Executor::multiply_large(const Product& product) const {
  const Matrix result = product.result;
  run(MultiplyLarge{product.left, product.right, result, product.accumulate},
      [&] { return accesses_of({product.left, product.right, result}, {}); });
  if (product.bias != nullptr) {
    for_elements(AddTo(), result, ConstMatrix{product.bias, 1, result.cols, 0});
  }
  if (product.rectify) {
    for_elements(Rectify(), result);
  }
  if (product.gate.data != nullptr) {
    for_elements(Gate(), result, product.gate);
  }
}

void Executor::transpose(ConstMatrix from, Matrix to) const {
  run(Transpose{from, to}, [&] { return std::array{access_to(from), access_to(to)}; });
}

void Executor::activate(Activation function, const Activating& job) const {
  run(Activate{function, job}, [&] {
    return std::array{access_of(job.input), access_of(job.output), access_of(job.slopes),
                      access_of(job.by_slopes)};
  });
}

void Executor::sine_of_turns(Matrix numbers) const {
  run(SineOfTurns{numbers}, [&] { return std::array{access_of(numbers)}; });
}

}  // namespace descent::kernels

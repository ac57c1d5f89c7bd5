#include "descent/kernels/operations.hpp"

#include <cstring>

namespace descent::kernels {

void GatherRows::run(Team&) const {
  for (std::size_t row = 0; row < to.rows; ++row) {
    std::memcpy(&to(row, 0), &from(picks[row], 0), to.cols * sizeof *to.data);
  }
}

void Transpose::run(Team& team) const {
  // The longer rows of `to` are cut as the work that reads them is.
  share_strips(team, from.cols, from.rows, [&](std::size_t first, std::size_t count) {
    transpose(from.row_range(first, count), to.col_range(first, count));
  });
}

void Activate::run(Team& team) const {
  share_strips(team, job.input.rows, job.input.cols, [&](std::size_t first, std::size_t count) {
    Activating strip{job.input.col_range(first, count), job.output.col_range(first, count)};
    if (job.slopes.data != nullptr) {
      strip.slopes = job.slopes.col_range(first, count);
      strip.by_slopes = job.by_slopes.col_range(first, count);
    }
    activate(function, strip);
  });
}

void Exponentiate::run(Team&) const { exponentiate({numbers.data, numbers.rows * numbers.cols}); }

void SineOfTurns::run(Team& team) const {
  share_strips(team, numbers.rows, numbers.cols, [&](std::size_t first, std::size_t count) {
    sine_of_turns(numbers.col_range(first, count));
  });
}

void Multiply::run(Team& team) const {
  if (batch.count == 1) {
    multiply(product, team);
    return;
  }
  share_columns(team, batch.count, [&](std::size_t index) {
    Product own = product;
    own.left.data += index * batch.left_step;
    own.right.data += index * batch.right_step;
    own.result.data += index * batch.result_step;
    multiply(own);
  });
}

void MultiplyLarge::run(Team& team) const {
  multiply({.left = left, .right = right, .result = result, .accumulate = accumulate != 0}, team);
}

}  // namespace descent::kernels

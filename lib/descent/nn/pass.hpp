#pragma once

#include <algorithm>
#include <optional>

#include "descent/core/batch.hpp"
#include "descent/core/random.hpp"
#include "descent/core/team.hpp"
#include "descent/kernels/reduction.hpp"
#include "descent/nn/storage.hpp"

namespace descent::nn {

/// One trip of a batch through the network, forward and perhaps back, and the loops that layers
/// share among its team. No loop's result depends on the team's size.
struct Pass {
  /// Less work than this is not worth a hand-over to another thread.
  static constexpr std::size_t min_shared_elements = 8192;

  const Batch& batch;
  Team& team = Team::solo();
  /// The step's stream of dropout masks. Without one, nothing is dropped.
  std::optional<Random> noise = std::nullopt;
  /// Add to the weights' gradients instead of replacing them.
  bool accumulate = false;
  /// The batch's share in the running statistics of batch normalization; 0 leaves them alone.
  float statistics_share = 0.1F;
  /// The last pass was a forward one with these weights, so what was derived from them still holds.
  bool repeats_weights = false;

  /// Makes the gradients of those weights that are trained ready to be added to.
  template <class... Weights>
  void start_sums(const Weights&... weights) const {
    if (!accumulate) {
      (weights.gradient.fill(0), ...);
    }
  }

  /// Calls `work(first, count)` for strips of columns. Products are cut by columns too, so a thread
  /// finds its strip in its own cache.
  template <class Work>
  void for_strips(std::size_t width, const Work& work) const {
    constexpr std::size_t unit = 64;
    const std::size_t units = (width + unit - 1) / unit;
    const std::size_t worth = batch.rows() * width / min_shared_elements;
    const std::size_t strips = std::clamp<std::size_t>(worth, 1, team.size());
    team.run_blocks(width, std::max<std::size_t>((units + strips - 1) / strips, 1) * unit, work);
  }

  /// Calls `work(row)`, vectorised. Capture by value.
  template <class Work>
  void for_rows(std::size_t width, const Work& work) const {
    const std::size_t block = min_shared_elements / width + 1;
    team.run_blocks(batch.rows(), block, [&](std::size_t first, std::size_t count) {
      kernels::vectorised([=] {
        for (std::size_t row = first; row < first + count; ++row) {
          work(row);
        }
      });
    });
  }

  /// Calls `element(result(row, col), others(row, col)...)`. Only the result may be written.
  template <class Element, class... Matrices>
  void for_elements(Element element, Matrix result, Matrices... others) const {
    for_strips(result.cols, [&](std::size_t first, std::size_t count) {
      kernels::vectorised([=] {
        for (std::size_t row = 0; row < result.rows; ++row) {
          DESCENT_INDEPENDENT
          for (std::size_t col = first; col < first + count; ++col) {
            element(result(row, col), others(row, col)...);
          }
        }
      });
    });
  }

  /// Calls `work(column)`. Neighbours go to one thread, as they share cache lines.
  template <class Work>
  void for_columns(std::size_t columns, const Work& work) const {
    constexpr std::size_t neighbours = 4;
    team.run_blocks(columns, neighbours, [&](std::size_t first, std::size_t count) {
      for (std::size_t column = first; column < first + count; ++column) {
        work(column);
      }
    });
  }

  /// If the weight is trained, its gradient gets each column's sum of `term(matrices(row,
  /// col)...)`.
  template <class Term, class... Matrices>
  void sum_over_rows(const Weight& weight, Term term, Matrices... matrices) const {
    start_sums(weight);
    float* sums = weight.gradient.data();
    for_strips(weight.gradient.size(), [&](std::size_t first, std::size_t count) {
      kernels::add_column_sums(
          batch.rows(), count, sums + first,
          [=](std::size_t row, std::size_t col) { return term(matrices(row, first + col)...); });
    });
  }
};

}  // namespace descent::nn

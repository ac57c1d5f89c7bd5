#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "descent/kernels/reduction.hpp"
#include "descent/kernels/vectorised.hpp"

// Work on a row is written once, in terms of the loops of its `lanes`. On the CPU the lanes are
// those of a vector unit, and on a GPU they are the threads of a warp (cuda/lanes.cuh). The work
// must therefore store to memory only inside these loops, and each iteration must store only to its
// own elements.
namespace descent::kernels {

/// Lanes that cover only some columns of a row, for when the threads of a thread pool share the
/// row.
struct StripLanes {
  std::size_t row;
  std::size_t first;
  std::size_t end;

  /// Sets to[col] = value_of(col). `value_of` must read no element of `to` but the one at `col`.
  template <class T, class ValueOf>
  void set(std::span<T> to, const ValueOf& value_of) const {
    DESCENT_INDEPENDENT
    for (std::size_t col = first; col < end; ++col) {
      to[col] = value_of(col);
    }
  }
};

/// Lanes that cover a whole row. A term may be evaluated more than once. The term of `accumulate`
/// may store at its own index, but not to memory that it reads.
struct RowLanes {
  std::size_t row;

  template <class T, class ValueOf>
  void set(std::span<T> to, const ValueOf& value_of) const {
    StripLanes{row, 0, to.size()}.set(to, value_of);
  }

  /// With v = value_of(col), and s the sum of all v: to[col] = finish(col, v, s). Returns s.
  template <class ValueOf, class Finish>
  float set_by_sum(std::span<float> to, const ValueOf& value_of, const Finish& finish) const {
    for_short_range(to.size(), [&](std::size_t col) { to[col] = value_of(col); });
    const float sum = accumulate(0.0F, to.size(), [=](std::size_t i) { return to[i]; });
    for_short_range(to.size(), [&](std::size_t col) { to[col] = finish(col, to[col], sum); });
    return sum;
  }

  template <class Work>
  void each(std::size_t count, const Work& work) const {
    for (std::size_t i = 0; i < count; ++i) {
      work(i);
    }
  }

  /// Sums a long row, with several partial sums side by side. The term must not store to memory.
  template <class Term>
  float sum(std::size_t count, const Term& term) const {
    return sum_in_lanes<float>(count, term);
  }

  /// start + term(0) + term(1) + ..., which the CPU adds in that order.
  template <class Sum, class Term>
  Sum accumulate(Sum start, std::size_t count, const Term& term) const {
    return scan(start, count, term, [](std::size_t, Sum) {});
  }

  /// Like `accumulate`, but also calls `use(i, sum)` with the sum up to and including term(i).
  template <class Sum, class Term, class Use>
  Sum scan(Sum start, std::size_t count, const Term& term, const Use& use) const {
    for (std::size_t i = 0; i < count; ++i) {
      start += term(i);
      use(i, start);
    }
    return start;
  }

  static float largest(std::span<const float> numbers) { return std::ranges::max(numbers); }
};

}  // namespace descent::kernels

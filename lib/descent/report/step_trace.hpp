#pragma once

#include <vector>

#include "descent/core/value.hpp"

namespace descent {

/// The loss and the learning rate of any number of steps, in bounded memory. Steps are pooled in
/// spans of equal width; when there are too many, neighbours merge.
class StepTrace {
 public:
  static constexpr std::size_t max_spans = 512;

  struct Span {
    std::int64_t first_step = 0;
    std::int64_t steps = 0;
    double mean_loss = 0;
    /// So that pooling hides no spike.
    double highest_loss = 0;
    /// At the first step.
    double learning_rate = 0;
  };

  StepTrace() { spans_.reserve(max_spans); }

  /// Steps come in order. Allocates nothing.
  void add(std::int64_t step, double loss, double learning_rate);
  /// Forgets this step and later ones. A span that is cut keeps its losses.
  void rewind(std::int64_t step);

  const std::vector<Span>& spans() const { return spans_; }
  std::int64_t width() const { return width_; }

  Value to_value() const;
  static StepTrace from_value(const Value& value);

 private:
  bool merge_into(Span& span, const Span& next) const;
  void widen();

  std::int64_t width_ = 1;
  std::vector<Span> spans_;
};

}  // namespace descent

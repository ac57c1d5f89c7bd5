#pragma once

#include <string>
#include <vector>

#include "descent/core/batch.hpp"
#include "descent/data/encoder.hpp"

namespace descent {

struct Metric {
  std::string name;
  double value = 0;
};

using Metrics = std::vector<Metric>;

/// The names of a task's metrics, "loss" first, in the order in which they are reported.
/// For `automatic`, those of all tasks.
std::vector<std::string> metric_names(Task task);

/// For a name with or without a prefix such as "validation_".
bool higher_is_better(std::string_view metric);

/// Sums what the metrics need, row by row, so that no cut into batches changes them.
class Scorer {
 public:
  /// The encoder must outlive it.
  explicit Scorer(const Encoder& encoder) : encoder_(encoder) {}

  void add(ConstMatrix outputs, const Batch& batch);

  /// All but the loss.
  Metrics result() const;

 private:
  const Encoder& encoder_;
  double rows_ = 0;
  double correct_ = 0;
  double squared_error_ = 0;
};

}  // namespace descent

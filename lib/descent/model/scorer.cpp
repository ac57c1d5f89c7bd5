#include "descent/model/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "descent/model/decode.hpp"

namespace descent {

Scorer::Scorer(const Model& model)
    : task_(model.encoder().task()),
      meter_(model.loss, model.outputs(), Inference::max_rows),
      classes_(task_ == Task::regression ? 0 : model.outputs()),
      errors_(task_ == Task::regression ? model.outputs() : 0),
      decoded_(model.outputs()) {}

void Scorer::add(Inference& inference, std::span<const std::uint32_t> rows) {
  inference.for_batches(
      rows, [&](ConstMatrix outputs, const Batch& batch) { add_batch(inference, outputs, batch); });
}

void Scorer::add_batch(const Inference& inference, ConstMatrix outputs, const Batch& batch) {
  for (std::size_t row = 0, first = 0; row <= outputs.rows; ++row) {
    if (row < outputs.rows) {
      add_row(inference.model().encoder(), outputs.row(row), batch.targets.row(row),
              inference.weight_of(batch.ids[row]));
    }
    // The loss takes the rows between those of an unknown class.
    if (row == outputs.rows ||
        (task_ == Task::classification && batch.targets(row, 0) == unseen_category)) {
      meter_.add(outputs.row_range(first, row - first), batch.row_range(first, row - first), loss_);
      rows_ += static_cast<double>(row - first);
      first = row + 1;
    }
  }
}

void Scorer::add_row(const Encoder& encoder, std::span<const float> outputs,
                     std::span<const float> targets, double weight) {
  if (!std::ranges::all_of(outputs, [](float output) { return std::isfinite(output); })) {
    all_finite_ = false;
    return;
  }
  decode_outputs(encoder, outputs, decoded_);
  if (task_ == Task::classification && targets.front() == unseen_category) {
    classes_.add_unknown_class(decoded_, weight);
  } else if (task_ == Task::classification) {
    classes_.add_class(decoded_, static_cast<std::size_t>(targets.front()), weight);
  } else if (task_ == Task::multilabel) {
    classes_.add_labels(decoded_, targets, weight);
  }
  for (std::size_t i = 0; i < errors_.size(); ++i) {
    errors_[i].add(decoded_[i], encoder.decode_target(i, targets[i]), weight);
  }
}

Metrics Scorer::result(const std::string& prefix) {
  Metrics known = task_ == Task::regression ? regression_metrics(errors_) : classes_.result(task_);
  known.push_back({"loss", loss_ / rows_});
  Metrics metrics;
  for (const std::string& name : metric_names(task_)) {
    metrics.push_back({prefix + name, all_finite_ ? value_of(known, name)
                                                  : std::numeric_limits<double>::quiet_NaN()});
  }
  return metrics;
}

ConfusionMatrix Scorer::confusion() const {
  return task_ == Task::classification ? classes_.confusion() : ConfusionMatrix();
}

Metrics score(Inference& inference, std::span<const std::uint32_t> rows,
              const std::string& prefix) {
  Scorer scorer(inference.model());
  scorer.add(inference, rows);
  return scorer.result(prefix);
}

}  // namespace descent

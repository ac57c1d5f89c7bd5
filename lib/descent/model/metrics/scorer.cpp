#include "descent/model/metrics/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "descent/model/task_losses.hpp"
#include "descent/nn/losses.hpp"

namespace descent {

Scorer::Scorer(const Model& model)
    : task_(model.encoder().task()),
      names_(metric_names(task_, model.loss.form())),
      tweedie_power_(model.loss.form().deviance_power),
      meter_(model.loss, model.outputs(), BatchPredictor::max_rows),
      classes_(model.encoder().output()),
      errors_(task_ == Task::regression ? model.encoder().output().targets.size() : 0) {
  for (const std::string& name : names_) {
    if (const auto make_sum = Metric::registry().find(name)->make_sum) {
      registered_.emplace_back(name, make_sum());
    }
  }
}

void Scorer::add(BatchPredictor& predictor, std::span<const std::uint32_t> rows) {
  predictor.for_batches(rows,
                        [&](const PredictedBatch& predicted) { add_batch(predictor, predicted); });
}

void Scorer::add_batch(const BatchPredictor& predictor, const PredictedBatch& predicted) {
  const Batch& batch = predicted.batch;
  for (std::size_t row = 0, first = 0; row <= batch.rows(); ++row) {
    if (row < batch.rows()) {
      add_row(predictor, predicted, row);
    }
    // The loss takes the rows between those of an unknown class.
    if (row == batch.rows() ||
        (task_ == Task::classification && batch.targets(row, 0) == unseen_category)) {
      meter_.add(predicted.raw.row_range(first, row - first), batch.row_range(first, row - first));
      rows_ += static_cast<double>(row - first);
      first = row + 1;
    }
  }
}

void Scorer::add_row(const BatchPredictor& predictor, const PredictedBatch& predicted,
                     std::size_t i) {
  const std::size_t row = predicted.batch.ids[i];
  const std::span<const double> values = predicted.values.row(i);
  const Labels& labels = predictor.labels();
  if (!std::ranges::all_of(predicted.raw.row(i), [](float raw) { return std::isfinite(raw); })) {
    all_finite_ = false;
    return;
  }
  if (!registered_.empty()) {
    add_to_registered(predictor, values, row);
  }
  if (task_ == Task::classification) {
    classes_.add_class(predictor.head(), values, labels.class_of(row),
                       labels.weight_in_metrics(row));
  } else if (task_ == Task::multilabel) {
    classes_.add_labels(predictor.head(), values, predicted.batch.targets.row(i),
                        labels.weight_in_metrics(row));
  } else {
    add_amounts(predictor, values, row);
  }
}

void Scorer::add_to_registered(const BatchPredictor& predictor, std::span<const double> values,
                               std::size_t row) {
  const Labels& labels = predictor.labels();
  predicted_.resize(errors_.empty() ? values.size() : errors_.size());
  actual_.resize(predicted_.size());
  for (std::size_t i = 0; i < predicted_.size(); ++i) {
    predicted_[i] = values[errors_.empty() ? i : predictor.head().output_of(i)];
    actual_[i] = task_ == Task::classification ? static_cast<double>(labels.class_of(row) == i)
                                               : labels.value(row, i);
  }
  for (const auto& [name, sum] : registered_) {
    sum->add({predicted_, actual_, labels.weight_in_metrics(row)});
  }
}

void Scorer::add_amounts(const BatchPredictor& predictor, std::span<const double> values,
                         std::size_t row) {
  const Labels& labels = predictor.labels();
  const double weight = labels.weight_in_metrics(row);
  for (std::size_t target = 0; target < errors_.size(); ++target) {
    errors_[target].add(values[predictor.head().output_of(target)], labels.value(row, target),
                        weight);
  }
  const std::vector<double>& levels = predictor.head().encoding().form.quantiles;
  for (std::size_t i = 0; (!levels.empty() || tweedie_power_ > 0) && i < values.size(); ++i) {
    if (levels.empty() && std::isnan(labels.value(row, i))) {
      continue;
    }
    own_error_ +=
        weight * (levels.empty()
                      ? loss::tweedie_deviance(labels.value(row, i), values[i], tweedie_power_)
                      : loss::pinball(labels.value(row, 0), values[i], levels[i]));
    own_weight_ += weight;
  }
}

Metrics Scorer::result(const std::string& prefix) {
  Metrics known = task_ == Task::regression ? regression_metrics(errors_) : classes_.result();
  known.push_back({"loss", meter_.totals().front() / rows_});
  known.push_back({tweedie_power_ > 0 ? "deviance" : "pinball", own_error_ / own_weight_});
  for (const auto& [name, sum] : registered_) {
    known.push_back({name, sum->result()});
  }
  Metrics metrics;
  for (const std::string& name : names_) {
    metrics.push_back({prefix + name, all_finite_ ? value_of(known, name)
                                                  : std::numeric_limits<double>::quiet_NaN()});
  }
  return metrics;
}

Metrics Scorer::of_target(std::size_t target, std::size_t targets) {
  if (task_ == Task::regression) {
    return regression_metrics(std::span(errors_).subspan(target, 1));
  }
  return targets > 1 ? classes_.of_label(target) : result();
}

Metrics score(BatchPredictor& predictor, std::span<const std::uint32_t> rows,
              const std::string& prefix) {
  Scorer scorer(predictor.model());
  scorer.add(predictor, rows);
  return scorer.result(prefix);
}

}  // namespace descent

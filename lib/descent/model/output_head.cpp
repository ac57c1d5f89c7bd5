#include "descent/model/output_head.hpp"

#include <algorithm>
#include <cmath>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {

void HeadParameters::declare(Options& options) {
  options.add("temperature", temperature, "Divides the logits.").above(0);
  options.add("biases", biases, "Are added to them.");
  options.add("class_weights", class_weights, "Weigh the decision.").at_least(0);
  options.add("thresholds", thresholds, "Make the decision.").at_least(0).at_most(1);
  options.add("intervals", intervals, "For each target.");
}

OutputHead::OutputHead(const OutputEncoding& encoding, const HeadParameters& parameters)
    : encoding_(&encoding), parameters_(&parameters), names_(encoding.classes) {
  for (const double level : encoding.form.quantiles) {
    names_.push_back("quantile_" + format_number(level));
  }
  if (names_.empty()) {
    names_ = encoding.target_names();
  }
}

void OutputHead::finish(std::span<double> row) const {
  if (task() != Task::regression) {
    calibrate(row);
    return;
  }
  // Sorting can only bring them nearer to the true ones (Chernozhukov et al., 2010).
  if (!encoding_->form.quantiles.empty()) {
    std::ranges::sort(row,
                      [](double left, double right) { return std::strong_order(left, right) < 0; });
  }
  for (std::size_t output = 0; output < row.size(); ++output) {
    row[output] = in_own_units(encoding_->target_of(output), row[output]);
  }
}

double OutputHead::in_own_units(std::size_t target, double transformed) const {
  const double value = encoding_->untransformed(transformed);
  return encoding_->has_floor[target] ? std::max(value, 0.0) : value;
}

void OutputHead::calibrate(std::span<double> probabilities) const {
  const auto& biases = parameters_->biases;
  const double factor = 1 / parameters_->temperature;
  if (factor == 1 && biases.empty()) {
    return;
  }
  if (task() == Task::multilabel) {
    for (double& probability : probabilities) {
      probability =
          1 / (1 + std::exp(factor * (finite_log(1 - probability) - finite_log(probability))));
    }
    return;
  }
  const double largest = std::ranges::max(probabilities);
  double sum = 0;
  for (std::size_t i = 0; i < probabilities.size(); ++i) {
    probabilities[i] = std::exp(factor * finite_log(probabilities[i] / largest) +
                                (biases.empty() ? 0 : biases[i]));
    sum += probabilities[i];
  }
  for (double& probability : probabilities) {
    probability /= sum;
  }
}

std::size_t OutputHead::predicted_class(std::span<const double> row) const {
  if (const std::size_t positive = encoding_->positive; !parameters_->thresholds.empty()) {
    return row[positive] > parameters_->thresholds.front() ? positive : 1 - positive;
  }
  const std::vector<double>& weights = parameters_->class_weights;
  const auto merit = [&](std::size_t i) { return weights.empty() ? row[i] : row[i] * weights[i]; };
  std::size_t best = 0;
  for (std::size_t i = 1; i < row.size(); ++i) {
    best = merit(i) > merit(best) ? i : best;
  }
  return best;
}

double OutputHead::threshold_of(std::size_t label) const {
  return parameters_->thresholds.empty() ? 0.5 : parameters_->thresholds[label];
}

std::string OutputHead::label_of(std::span<const double> row) const {
  if (task() == Task::classification) {
    return names_[predicted_class(row)];
  }
  std::vector<std::string> labels;
  for (std::size_t i = 0; task() == Task::multilabel && i < names_.size(); ++i) {
    if (row[i] > threshold_of(i)) {
      labels.push_back(names_[i]);
    }
  }
  return join(labels, "|");
}

std::size_t OutputHead::output_of(std::size_t target) const {
  const std::vector<double>& levels = encoding_->form.quantiles;
  const auto from_median = [](double level) { return std::abs(level - 0.5); };
  return levels.empty() ? target
                        : std::ranges::min_element(levels, {}, from_median) - levels.begin();
}

std::vector<OutputHead::Field> OutputHead::fields() const {
  if (!has_label() && names_.size() == 1 && encoding_->form.quantiles.empty()) {
    return {{"prediction"}};
  }
  std::vector<Field> all;
  std::string prefix = has_label() ? "probability_" : "prediction_";
  if (!encoding_->form.quantiles.empty()) {
    all.push_back({"prediction", output_of(0)});
    prefix.clear();
  }
  for (std::size_t output = 0; output < names_.size(); ++output) {
    all.push_back({prefix + names_[output], output});
  }
  return all;
}

Value OutputHead::describe_thresholds() const {
  const std::vector<double>& thresholds = parameters_->thresholds;
  if (thresholds.empty() || task() != Task::multilabel) {
    return thresholds.empty() ? Value() : Value(thresholds.front());
  }
  Value by_label = Value::map();
  for (std::size_t label = 0; label < thresholds.size(); ++label) {
    by_label.entries().push_back({names_[label], thresholds[label]});
  }
  return by_label;
}

std::size_t OutputHead::threshold_count() const {
  if (task() == Task::multilabel) {
    return names_.size();
  }
  return encoding_->classes.size() == 2 ? 1 : 0;
}

void OutputHead::check_fits(const Table& inputs) const {
  const auto fits = [](const auto& list, std::size_t size) {
    return list.empty() || list.size() == size;
  };
  const std::size_t classes = encoding_->classes.size();
  if (!fits(parameters_->biases, classes) || !fits(parameters_->class_weights, classes) ||
      !fits(parameters_->thresholds, threshold_count()) ||
      !fits(parameters_->intervals, has_label() ? 0 : encoding_->targets.size())) {
    throw InputError("its head does not fit its outputs");
  }
  for (const ConformalModel& interval : parameters_->intervals) {
    interval.check_fits(inputs);
  }
}

}  // namespace descent

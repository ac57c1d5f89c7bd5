#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/features/output_encoding.hpp"
#include "descent/model/intervals.hpp"

namespace descent {

/// The parameters of the output head, which are fitted on held-out rows. Each list may be empty.
struct HeadParameters {
  /// A logit z becomes z / temperature + bias.
  double temperature = 1;
  std::vector<double> biases{};
  /// The predicted class is the one whose probability times its weight is largest.
  std::vector<double> class_weights{};
  /// The probability that the positive class, or each label, must exceed to be predicted.
  /// Thresholds are used instead of `class_weights`.
  std::vector<double> thresholds{};
  /// The model of each target's prediction intervals.
  std::vector<ConformalModel> intervals{};

  void declare(Options& options);
};

/// Turns the mean of the networks' outputs into the task's answer, and says how that answer is laid
/// out. Predicting, scoring, explaining and the ONNX export all use it.
class OutputHead {
 public:
  /// A column of numbers that `predict` writes.
  struct Field {
    std::string heading;
    std::size_t output = 0;
  };

  /// Both arguments must outlive the head.
  OutputHead(const OutputEncoding& encoding, const HeadParameters& parameters);

  const OutputEncoding& encoding() const { return *encoding_; }
  const HeadParameters& parameters() const { return *parameters_; }
  Task task() const { return encoding_->task; }
  /// What each output stands for: a class, a label, a target, or a quantile such as `quantile_0.1`.
  const std::vector<std::string>& names() const { return names_; }

  /// Takes the mean of the networks' decoded outputs, and turns it in place into calibrated
  /// probabilities, or into values in the targets' own units. Quantiles are put in order.
  void finish(std::span<double> row) const;
  /// Converts one transformed value of a target back to that target's own units.
  double in_own_units(std::size_t target, double transformed) const;

  // These take a row that has been through `finish`.
  std::size_t predicted_class(std::span<const double> row) const;
  double threshold_of(std::size_t label) const;
  /// The class, or the labels with `|` between them. Empty for regression.
  std::string label_of(std::span<const double> row) const;
  /// The index of the output that is a target's prediction. For quantiles, it is the one nearest to
  /// the median.
  std::size_t output_of(std::size_t target) const;

  /// Whether the fields are preceded by a column `prediction`, which holds the class or the labels.
  bool has_label() const { return task() != Task::regression; }
  std::vector<Field> fields() const;

  /// Returns null if no threshold was set. Otherwise it returns the threshold or, for a multi-label
  /// task, a map from each label to its threshold.
  Value describe_thresholds() const;
  /// How many thresholds a decision needs; 0 if the task has none.
  std::size_t threshold_count() const;
  /// Throws InputError if the parameters do not fit the outputs or the model's inputs.
  void check_fits(const Table& inputs) const;

 private:
  void calibrate(std::span<double> probabilities) const;

  const OutputEncoding* encoding_;
  const HeadParameters* parameters_;
  std::vector<std::string> names_;
};

}  // namespace descent

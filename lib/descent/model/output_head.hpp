#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/features/output_encoding.hpp"
#include "descent/model/intervals.hpp"

namespace descent {

/// What was fitted on held-out rows. Each list may be empty.
struct HeadParameters {
  /// A logit z becomes z / temperature + bias.
  double temperature = 1;
  std::vector<double> biases{};
  /// The predicted class has the largest probability times this.
  std::vector<double> class_weights{};
  /// In their place: for the positive class, or for each label, the probability to exceed.
  std::vector<double> thresholds{};
  /// For each target.
  std::vector<ConformalModel> intervals{};

  void declare(Options& options);
};

/// What a task means: how the members' mean becomes the answer, and how that is laid out.
/// Predicting, scoring, explaining and the ONNX export all follow it.
class OutputHead {
 public:
  /// A column of numbers that `predict` writes.
  struct Field {
    std::string heading;
    std::size_t output = 0;
  };

  /// Both must outlive it.
  OutputHead(const OutputEncoding& encoding, const HeadParameters& parameters);

  const OutputEncoding& encoding() const { return *encoding_; }
  const HeadParameters& parameters() const { return *parameters_; }
  Task task() const { return encoding_->task; }
  /// What each output stands for: a class, a label, a target, or a quantile such as `quantile_0.1`.
  const std::vector<std::string>& names() const { return names_; }

  /// Turns the mean of the decoded outputs into calibrated probabilities, or into values in the
  /// targets' own units, with quantiles in order.
  void finish(std::span<double> row) const;
  /// The same for one value.
  double in_own_units(std::size_t target, double transformed) const;

  // These take a finished row.
  std::size_t predicted_class(std::span<const double> row) const;
  double threshold_of(std::size_t label) const;
  /// The class, or the labels with `|` between them. Empty for regression.
  std::string label_of(std::span<const double> row) const;
  /// The output that is a target's prediction. Of quantiles, it is the nearest to the median.
  std::size_t output_of(std::size_t target) const;

  /// Whether a column `prediction` of labels comes before the fields.
  bool has_label() const { return task() != Task::regression; }
  std::vector<Field> fields() const;

  /// Null unless a threshold was set. Else it is that number, or for labels a map by label.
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

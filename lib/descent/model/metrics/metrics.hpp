#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "descent/core/value.hpp"
#include "descent/nn/loss.hpp"

namespace descent {

/// One row, as a metric of your own sees it.
struct ScoredRow {
  /// The probability of each class or label, or the predicted value of each target in its own
  /// units.
  std::span<const double> predicted;
  /// The true values, in the same order. A class or label has 1 if it is true, and otherwise 0. A
  /// target has its value. A missing value is NaN.
  std::span<const double> actual;
  double weight = 1;
};

/// Accumulates one metric over a set of rows.
class MetricSum {
 public:
  virtual ~MetricSum() = default;
  virtual void add(const ScoredRow& row) = 0;
  virtual double result() const = 0;
};

/// The metrics that a config can name. Every metric that fits a model's task is reported for that
/// model. A metric of your own is a struct with
///
///     static constexpr std::string_view type = "worst_error";
///     static constexpr Task task = Task::regression;
///     static constexpr bool higher_is_better = false;
///     void add(const ScoredRow& row);
///     double result() const;
///
/// A fresh instance is made for each set of rows. Register the type before reading a config:
///
///     descent::Metric::registry().add<WorstError>();
class MetricRegistry {
 public:
  struct Entry {
    std::string name;
    bool higher_is_better = false;
    std::vector<Task> tasks{};
    /// Says whether the metric applies under a loss. It is null if the metric applies under any
    /// loss.
    bool (*suits_loss)(const LossForm&) = nullptr;
    /// This is null for built-in metrics, because they share their accumulators.
    std::unique_ptr<MetricSum> (*make_sum)() = nullptr;
  };

  explicit MetricRegistry(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  template <class T>
  MetricRegistry& add() {
    struct Sum final : MetricSum {
      void add(const ScoredRow& row) override { own.add(row); }
      double result() const override { return own.result(); }
      T own{};
    };
    return add({std::string(T::type),
                T::higher_is_better,
                {T::task},
                nullptr,
                []() -> std::unique_ptr<MetricSum> { return std::make_unique<Sum>(); }});
  }

  const std::vector<Entry>& entries() const { return entries_; }
  /// Finds a metric by its name, with or without a prefix such as "validation_". Returns null if
  /// there is none.
  const Entry* find(std::string_view name) const;

 private:
  /// Throws InputError if the name is that of a built-in metric.
  MetricRegistry& add(Entry entry);

  std::vector<Entry> entries_;
};

struct Metric {
  std::string name;
  double value = 0;

  static MetricRegistry& registry();
};

using Metrics = std::vector<Metric>;

/// The names of a task's metrics, in the order in which they are reported: "loss", the task's main
/// metric, and the rest. For `automatic`, the metrics of all tasks are listed. A few metrics apply
/// only under one type of loss. If no `loss` is given, all of those are listed.
std::vector<std::string> metric_names(Task task, const std::optional<LossForm>& loss = {});

/// The name may have a prefix such as "validation_".
bool higher_is_better(std::string_view metric);

/// Returns NaN if no metric has that name.
double value_of(const Metrics& metrics, std::string_view name);

/// The mean and the spread of each metric over several runs, which must have the same metrics. The
/// spread is the sample standard deviation.
Metrics mean_of(const std::vector<Metrics>& runs);
Metrics spread_of(const std::vector<Metrics>& runs);

/// Converts to and from a map of names to numbers. In JSON, null stands for a number that is not
/// finite.
Value metrics_to_value(const Metrics& metrics);
Metrics metrics_from_value(const Value& value);

/// Four significant digits, without an exponent for large numbers.
std::string format_metric(double value);
/// "train_loss 0.3121  validation_loss 0.3307".
std::string format_metrics(const Metrics& metrics);

}  // namespace descent

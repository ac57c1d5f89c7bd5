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
  /// For each class or label its probability, or for each target its value in its own units.
  std::span<const double> predicted;
  /// In the same order: 1 for a true class or label and else 0, or the target's value. A missing
  /// one is NaN.
  std::span<const double> actual;
  double weight = 1;
};

/// Sums up one metric over some rows.
class MetricSum {
 public:
  virtual ~MetricSum() = default;
  virtual void add(const ScoredRow& row) = 0;
  virtual double result() const = 0;
};

/// The metrics that a config can name. Each that fits the task is reported for every model. One of
/// your own is a struct with
///
///     static constexpr std::string_view type = "worst_error";
///     static constexpr Task task = Task::regression;
///     static constexpr bool higher_is_better = false;
///     void add(const ScoredRow& row);
///     double result() const;
///
/// A fresh one is made for each set of rows. Add it before reading a config:
///
///     descent::Metric::registry().add<WorstError>();
class MetricRegistry {
 public:
  struct Entry {
    std::string name;
    bool higher_is_better = false;
    std::vector<Task> tasks{};
    /// Null if it goes with any loss.
    bool (*suits_loss)(const LossForm&) = nullptr;
    /// Null for a built-in one, as those share their sums.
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
  /// For a name with or without a prefix such as "validation_". Null if there is none.
  const Entry* find(std::string_view name) const;

 private:
  /// Throws InputError for the name of a built-in one.
  MetricRegistry& add(Entry entry);

  std::vector<Entry> entries_;
};

struct Metric {
  std::string name;
  double value = 0;

  static MetricRegistry& registry();
};

using Metrics = std::vector<Metric>;

/// The names of a task's metrics in the order in which they are reported: "loss", the task's main
/// one, and the rest. For `automatic`, those of all tasks. A few go with one type of loss, and all
/// of those are listed if none is given.
std::vector<std::string> metric_names(Task task, const std::optional<LossForm>& loss = {});

/// For a name with or without a prefix such as "validation_".
bool higher_is_better(std::string_view metric);

/// NaN if there is none of that name.
double value_of(const Metrics& metrics, std::string_view name);

/// Of several runs' values of the same metrics. The spread is the sample standard deviation.
Metrics mean_of(const std::vector<Metrics>& runs);
Metrics spread_of(const std::vector<Metrics>& runs);

/// A map by name. In JSON, null stands for a number that is not finite.
Value metrics_to_value(const Metrics& metrics);
Metrics metrics_from_value(const Value& value);

/// Four significant digits, without an exponent for large numbers.
std::string format_metric(double value);
/// "train_loss 0.3121  validation_loss 0.3307".
std::string format_metrics(const Metrics& metrics);

}  // namespace descent

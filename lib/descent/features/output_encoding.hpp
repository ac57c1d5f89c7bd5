#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/features/number_encoding.hpp"

namespace descent {

/// What a loss asks of a regression's outputs.
struct OutputForm {
  /// Whether an output is the logarithm of the target's mean.
  bool has_log_link = false;
  /// If this lists any levels, there is one target, with an output for each level.
  std::vector<double> quantiles{};

  bool operator==(const OutputForm&) const = default;
};

/// How the target columns are encoded for a network, and what the network's outputs stand for.
struct OutputEncoding {
  /// Never `automatic`.
  Task task = Task::regression;
  /// For a target of classes or labels, only the `name` is used. A numeric target is scaled after
  /// the transform.
  std::vector<NumberEncoding> targets;
  /// The labels as written, sorted (as numbers if all are numbers). Empty for other tasks.
  std::vector<std::string> classes;
  /// The index of the positive class, if there are two classes.
  std::size_t positive = 1;
  TargetTransform transform = TargetTransform::none;
  OutputForm form;
  /// For each target, whether negative predictions are raised to 0.
  std::vector<bool> has_floor;

  static OutputEncoding fit(const RowSet& rows, const DataOptions& options, const OutputForm& form);
  /// These write and read some keys of an encoder's map.
  void write(Value& encoder) const;
  static OutputEncoding read(const Value& encoder);

  std::size_t outputs() const;
  std::size_t target_of(std::size_t output) const { return form.quantiles.empty() ? output : 0; }
  std::vector<std::string> target_names() const;

  double transformed(double value) const;
  double untransformed(double value) const;
  float encode_target(std::size_t target, double value) const;

  /// Converts a network's outputs for one row to numbers that can be averaged over networks:
  /// probabilities, or transformed values.
  void decode(std::span<const float> raw, std::span<double> decoded) const;
  /// The inverse of `decode`, up to a constant that all logits of a row share.
  void encode(std::span<const double> decoded, std::span<float> raw) const;
};

/// If exactly one of two classes is spelt like 1, true or yes, this returns its index.
std::optional<std::size_t> affirmative_class(const std::vector<std::string>& classes);

/// Finds a class as a config spells it. Throws SettingError at `key` if there is none.
std::size_t place_of_class(const std::string& label, const std::vector<std::string>& classes,
                           const std::string& key);

/// The logarithm of a probability, kept finite even if the probability is 0.
double finite_log(double probability);

}  // namespace descent

#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "descent/model/model.hpp"
#include "descent/table/stream_options.hpp"

namespace descent {

struct Prediction {
  /// The class, or the labels with `|` between them; empty for regression.
  std::string label;
  /// The probability of each class or label, by name. For regression, it has the value of each
  /// target, and any quantiles under names such as `quantile_0.1`.
  std::map<std::string, double> values;
  /// The lower and upper bound of each target. It is filled only if the Predictor was given an
  /// `interval`, which is the coverage, such as 0.9.
  std::map<std::string, std::pair<double, double>> intervals;
};

/// Predicts raw rows with a model. A Predictor keeps its buffers between calls, so each thread
/// needs its own. Predictors of one model share its weights, which must not change while they are
/// in use.
class Predictor {
 public:
  explicit Predictor(Model model, std::optional<double> interval = std::nullopt);
  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor&&) noexcept;
  ~Predictor();

  /// Predicts one row, as in `predict({{"age", 39}, {"job", "nurse"}})`. NaN or an empty text is a
  /// missing cell. Throws InputError for an invalid cell.
  Prediction predict(const NamedRow& row);
  /// Predicts several rows. This is faster than calling `predict` for each.
  std::vector<Prediction> predict_rows(const std::vector<NamedRow>& rows);
  /// Warnings about the rows of the last call, such as an unknown category, or a value far outside
  /// the training range.
  const std::vector<std::string>& warnings() const;

 private:
  struct Bound;
  std::unique_ptr<Bound> bound_;
};

}  // namespace descent

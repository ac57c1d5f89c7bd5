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
  /// By class or label, its probability; or by target, its value, and any such as `quantile_0.1`.
  std::map<std::string, double> values;
  /// By target, its lower and upper bound, if the Predictor was given a coverage.
  std::map<std::string, std::pair<double, double>> intervals;
};

/// A model that is ready for raw rows. It keeps its buffers between calls, so each thread needs its
/// own; they share the weights, which must not change meanwhile.
class Predictor {
 public:
  explicit Predictor(Model model, std::optional<double> interval = std::nullopt);
  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor&&) noexcept;
  ~Predictor();

  /// `predict({{"age", 39}, {"job", "nurse"}})`. NaN or an empty text is a missing cell. Throws
  /// InputError for a bad one.
  Prediction predict(const NamedRow& row);
  /// Faster than one call for each.
  std::vector<Prediction> predict_rows(const std::vector<NamedRow>& rows);
  /// What was doubtful about the rows of the last call: an unknown category, or a value far outside
  /// the training range.
  const std::vector<std::string>& warnings() const;

 private:
  struct Bound;
  std::unique_ptr<Bound> bound_;
};

}  // namespace descent

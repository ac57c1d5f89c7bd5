#pragma once

#include <span>
#include <string>
#include <vector>

#include "descent/features/encoder.hpp"
#include "descent/formats/csv_writer.hpp"

namespace descent {

/// The columns that predictions are written as: `prediction`, then `probability_<label>`...
/// A multi-label prediction lists its labels with `|` between them. Several numeric targets get a
/// `prediction_<target>` each.
class PredictionColumns {
 public:
  /// The encoder must outlive this.
  explicit PredictionColumns(const Encoder& encoder);

  std::vector<std::string> headings() const;
  void write_headings(CsvWriter& csv) const;
  /// `decoded` is what decode_outputs gave.
  void write_cells(std::span<const double> decoded, CsvWriter& csv) const;

 private:
  const Encoder& encoder_;
  std::vector<std::string> names_;
};

/// What a model's outputs stand for: its classes, its labels or its targets.
std::vector<std::string> output_names(const Encoder& encoder);

/// The class, or the labels with `|` between them. Empty for regression.
std::string predicted_label(Task task, const std::vector<std::string>& names,
                            std::span<const double> decoded);

}  // namespace descent

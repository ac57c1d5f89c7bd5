#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <functional>
#include <optional>

#include "descent/formats/csv_writer.hpp"
#include "descent/model/explain/explainer.hpp"
#include "descent/model/layer_reader.hpp"
#include "descent/model/prediction_options.hpp"

namespace descent {

/// Predicts the rows of a table as PredictionOptions ask. The model and the table must outlive it.
class RowPredictor {
 public:
  struct Row {
    std::size_t row = 0;
    /// Empty unless `has_label`.
    std::string label{};
    std::span<const double> numbers{};
  };

  /// Throws InputError if the model lacks what the options need.
  RowPredictor(const Model& model, const Table& table, const PredictionOptions& wanted = {});

  /// Whether the first heading is that of the label.
  bool has_label() const { return predictor_ && head_.has_label(); }
  const std::vector<std::string>& headings() const { return headings_; }

  /// Calls `use` for each row. Throws InputError if a result is not finite; `rows_before` is added
  /// to the row number in that message. With an explainer, all the table's rows are explained,
  /// whatever `rows` lists.
  void for_rows(std::span<const std::uint32_t> rows, std::size_t rows_before,
                const std::function<void(const Row&)>& use);
  /// `Writer` is CsvWriter or ArrowBlocks.
  template <class Writer>
  void write_cells(const Row& answer, Writer& writer) const {
    if (has_label()) {
      writer.text(answer.label);
    }
    for (const double number : answer.numbers) {
      const bool needs_double = std::abs(number) > std::min<double>(largest_float_, FLT_MAX);
      needs_double ? writer.number(number) : writer.number(static_cast<float>(number));
    }
  }

 private:
  void add_intervals(double coverage);
  void collect_numbers(std::size_t row, std::span<const double> values);

  const Table& table_;
  OutputHead head_;
  std::vector<OutputHead::Field> fields_;
  std::vector<std::string> headings_;
  std::optional<BatchPredictor> predictor_;
  std::shared_ptr<const Explainer> explainer_;
  std::optional<LayerReader> layer_;
  std::vector<IntervalWidth> widths_;
  std::vector<double> numbers_;
  /// Up to this magnitude, a float holds all the digits that the network gave.
  double largest_float_ = HUGE_VAL;
};

}  // namespace descent

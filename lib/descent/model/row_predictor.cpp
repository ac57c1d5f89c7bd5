#include "descent/model/row_predictor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/error.hpp"

namespace descent {

RowPredictor::RowPredictor(const Model& model, const Table& table, const PredictionOptions& wanted)
    : table_(table), head_(model.output_head()), explainer_(wanted.explainer) {
  if (wanted.layer) {
    if (wanted.interval) {
      throw InputError("a layer's values have no interval; ask for one of the two");
    }
    headings_ = layer_.emplace(model, table, *wanted.layer).headings();
    return;
  }
  const OutputEncoding& encoding = head_.encoding();
  if (!head_.has_label() && encoding.transform == TargetTransform::none &&
      !encoding.form.has_log_link) {
    largest_float_ = 100 * std::ranges::min(encoding.targets, {}, &NumberEncoding::scale).scale;
  }
  if (explainer_) {
    headings_ = {"baseline"};
    for (const std::string& column : explainer_->columns()) {
      headings_.push_back("contribution_" + column);
    }
    return;
  }
  predictor_.emplace(model, table).keep_derived_weights();
  fields_ = wanted.only_labels ? std::vector<OutputHead::Field>() : head_.fields();
  headings_.assign(has_label() ? 1 : 0, "prediction");
  std::ranges::transform(fields_, std::back_inserter(headings_), &OutputHead::Field::heading);
  if (wanted.interval) {
    add_intervals(*wanted.interval);
  }
}

void RowPredictor::add_intervals(double coverage) {
  const std::vector<ConformalModel>& models = head_.parameters().intervals;
  if (head_.has_label()) {
    throw InputError("an interval is for a regression, and this model predicts classes");
  }
  if (!(coverage > 0 && coverage < 1)) {
    throw InputError("an interval's coverage lies between 0 and 1, such as 0.9");
  }
  if (models.empty()) {
    throw InputError(
        "this model has no intervals, which are fitted on held-out rows; train it again with this "
        "version, and with data.validation or train.folds");
  }
  for (std::size_t target = 0; target < models.size(); ++target) {
    widths_.emplace_back(models[target], table_, coverage);
    const std::string suffix = models.size() > 1 ? '_' + head_.names()[target] : "";
    headings_.insert(headings_.end(), {"lower" + suffix, "upper" + suffix});
  }
}

void RowPredictor::collect_numbers(std::size_t row, std::span<const double> values) {
  numbers_.clear();
  for (const OutputHead::Field& field : fields_) {
    numbers_.push_back(values[field.output]);
  }
  for (std::size_t target = 0; target < widths_.size(); ++target) {
    const double middle = head_.encoding().transformed(values[head_.output_of(target)]);
    const double half = widths_[target].half_width(table_.row(row), middle);
    numbers_.push_back(head_.in_own_units(target, middle - half));
    numbers_.push_back(head_.in_own_units(target, middle + half));
  }
}

void RowPredictor::for_rows(std::span<const std::uint32_t> rows, std::size_t rows_before,
                            const std::function<void(const Row&)>& use) {
  const auto deliver = [&](const Row& answer, std::span<const double> checked) {
    if (!std::ranges::all_of(checked, [](double value) { return std::isfinite(value); })) {
      throw InputError(
          fmt::format("row {}: its numbers are so far from the training rows' that the "
                      "prediction is not finite; check their units",
                      rows_before + answer.row + 1));
    }
    use(answer);
  };
  if (explainer_) {
    explainer_->for_rows(table_, [&](std::size_t row, std::span<const double> parts) {
      deliver({row, {}, parts}, parts);
    });
    return;
  }
  if (layer_) {
    layer_->for_rows(rows, [&](std::size_t row, std::span<const float> values) {
      numbers_.assign(values.begin(), values.end());
      deliver({row, {}, numbers_}, numbers_);
    });
    return;
  }
  predictor_->for_rows(rows, [&](std::size_t row, std::span<const double> values) {
    collect_numbers(row, values);
    deliver({row, head_.label_of(values), numbers_}, numbers_.empty() ? values : numbers_);
  });
}

}  // namespace descent

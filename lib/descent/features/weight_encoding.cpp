#include "descent/features/weight_encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/features/output_encoding.hpp"
#include "descent/features/saved_value.hpp"
#include "descent/table/setting_error.hpp"

namespace descent {
namespace {

/// `amounts` is each class's rows, each counted by its cell of the weight column.
std::vector<double> class_weights_for(const std::vector<double>& amounts, double total,
                                      const std::vector<std::string>& classes,
                                      const ClassWeights& wanted) {
  std::vector<double> weights(classes.size(), 1);
  for (std::size_t place = 0; wanted.balanced && place < classes.size(); ++place) {
    if (amounts[place] > 0) {
      weights[place] = total / (static_cast<double>(classes.size()) * amounts[place]);
    }
  }
  for (const auto& [label, weight] : wanted.of_class) {
    weights[place_of_class(label, classes, "data.class_weights")] = weight;
  }
  return weights;
}

}  // namespace

WeightEncoding WeightEncoding::fit(const RowSet& rows, const std::vector<std::string>& labels,
                                   const ClassWeights& wanted) {
  if (!wanted.empty() && labels.empty()) {
    throw SettingError(
        "data.class_weights",
        fmt::format("the task is {}, which has no classes; remove it, or use data.weight",
                    name_of(rows.table().task())));
  }
  const auto columns = rows.table().select(Role::weight, ColumnKind::numeric);
  if (columns.empty() && wanted.empty()) {
    return {};
  }
  const std::vector<std::string>& classes = rows.table().classes();
  const NameIndex places(labels);
  std::vector<double> amounts(labels.size());
  double total = 0;
  for (const std::uint32_t row : rows.rows()) {
    const std::span<const float> cells = rows.table().row(row);
    const double amount = columns.empty() ? 1 : columns.front()->value_in(cells);
    total += amount;
    if (!wanted.empty()) {
      amounts[*places.find(classes[rows.table().class_in(cells)])] += amount;
    }
  }
  const auto count = static_cast<double>(rows.size());
  WeightEncoding encoding{
      columns.empty() ? "" : columns.front()->name, total / count, {}, total / count};
  if (!wanted.empty()) {
    encoding.classes = class_weights_for(amounts, total, labels, wanted);
    encoding.mean =
        std::inner_product(amounts.begin(), amounts.end(), encoding.classes.begin(), 0.0) / count;
  }
  if (encoding.mean <= 0) {
    throw InputError(
        "every training row has a weight of zero; check data.weight and data.class_weights");
  }
  return encoding;
}

Value WeightEncoding::to_value() const {
  return Value::map({{"column", column},
                     {"in_metrics", in_metrics},
                     {"fill", fill},
                     {"classes", Value::list_of(classes)},
                     {"mean", mean}});
}

WeightEncoding WeightEncoding::from_value(const Value& value) {
  WeightEncoding encoding{.column = value.at("column").text(),
                          .fill = read_saved_amount(value.at("fill")),
                          .classes = read_each(value.at("classes"), read_saved_amount),
                          .mean = read_saved_amount(value.at("mean")),
                          .in_metrics = value.at("in_metrics").boolean()};
  require_saved(encoding.mean > 0, "the mean weight must be positive");
  return encoding;
}

}  // namespace descent

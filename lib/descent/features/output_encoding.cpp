#include "descent/features/output_encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "descent/core/text.hpp"
#include "descent/features/saved_value.hpp"
#include "descent/io/cells/number.hpp"
#include "descent/table/setting_error.hpp"

namespace descent {
namespace {

std::vector<std::string> sorted_classes(std::vector<std::string> labels, Decimal mark) {
  const auto number_of = [mark](const std::string& label) { return parse_number(label, mark); };
  std::ranges::sort(labels);
  if (std::ranges::all_of(labels,
                          [&](const auto& label) { return number_of(label).has_value(); })) {
    std::ranges::stable_sort(labels, {}, number_of);
  }
  return labels;
}

/// By all rows of the training files, so that the folds agree.
std::size_t rarer_class(const Table& table, const std::vector<std::string>& classes) {
  const Column& target = *table.targets().front();
  const float first = target.categories.front() == classes.front() ? 0 : 1;
  std::size_t firsts = 0;
  for (std::size_t row = 0; row < table.file_rows().train; ++row) {
    firsts += table.row(row)[target.slot] == first ? 1 : 0;
  }
  return 2 * firsts < table.file_rows().train ? 0 : 1;
}

std::size_t positive_class(const Table& table, const std::vector<std::string>& classes,
                           const std::optional<std::string>& given) {
  if (given && classes.size() != 2) {
    throw SettingError("data.positive", "it is for a target of two classes; remove it");
  }
  if (given) {
    return place_of_class(*given, classes, "data.positive");
  }
  if (classes.size() != 2 || table.schema().has_class_columns()) {
    return 1;
  }
  const std::optional<std::size_t> affirmative = affirmative_class(classes);
  return affirmative ? *affirmative : rarer_class(table, classes);
}

double lowest_value(const Table& table, const Column& target, std::size_t rows) {
  double lowest = HUGE_VAL;
  for (std::size_t row = 0; row < rows; ++row) {
    lowest = std::min(lowest, target.value_in(table.row(row)));
  }
  return lowest;
}

void check_domain(const OutputEncoding& encoding, const Table& table, const Column& target) {
  const double lowest = lowest_value(table, target, table.rows());
  const std::string fault =
      fmt::format("the target {} goes down to {:g}", quote(target.name), lowest);
  if (encoding.form.has_log_link && lowest < 0) {
    throw SettingError(
        "loss",
        fault + ", and this loss takes no negative value; fix those cells, or choose another");
  }
  if (!std::isfinite(encoding.transformed(lowest))) {
    throw SettingError(
        "data.target_transform",
        fault + ", which has no logarithm; `log` takes values above 0, and `log1p` above -1");
  }
}

/// Under a log link the target is only scaled, to a mean of 1.
NumberEncoding scaling_of(const OutputEncoding& encoding, const RowSet& rows,
                          const Column& target) {
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    auto weight = static_cast<double>(rows.size());
    for (const std::uint32_t row : rows.rows()) {
      const double value = encoding.transformed(target.value_in(rows.table().row(row)));
      std::isnan(value) ? weight -= rows.weight(row) : sum += rows.weight(row) * term(value);
    }
    return weight > 0 ? sum / weight : 0;
  };
  const double mean = mean_of(std::identity());
  const bool is_linked = encoding.form.has_log_link;
  const double scale =
      is_linked ? mean : std::sqrt(mean_of([&](double x) { return (x - mean) * (x - mean); }));
  return {target.name, is_linked ? 0 : mean, scale < NumberEncoding::min_scale ? 1 : scale};
}

void fit_amounts(OutputEncoding& encoding, const RowSet& rows, bool keeps_nonnegative) {
  const Table& table = rows.table();
  const std::vector<const Column*> columns = table.targets();
  const bool is_transformed = encoding.transform != TargetTransform::none;
  if (is_transformed && encoding.form.has_log_link) {
    throw SettingError("data.target_transform",
                       "this loss has a logarithm of its own; remove one of the two");
  }
  if (columns.size() > 1 && !encoding.form.quantiles.empty()) {
    throw SettingError("loss", "quantile takes one target; train a model for each");
  }
  const bool is_logarithmic = is_transformed || encoding.form.has_log_link;
  encoding.targets = NumberEncoding::fit(rows, columns, Normalize::standard);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (is_logarithmic) {
      check_domain(encoding, table, *columns[i]);
      encoding.targets[i] = scaling_of(encoding, rows, *columns[i]);
    }
    encoding.has_floor[i] = (keeps_nonnegative || is_logarithmic) &&
                            lowest_value(table, *columns[i], table.file_rows().train) >= 0;
  }
}

void softmax(std::span<const float> logits, std::span<double> probabilities) {
  const double largest = std::ranges::max(logits);
  double sum = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    probabilities[i] = std::exp(logits[i] - largest);
    sum += probabilities[i];
  }
  for (double& probability : probabilities) {
    probability /= sum;
  }
}

}  // namespace

OutputEncoding OutputEncoding::fit(const RowSet& rows, const DataOptions& options,
                                   const OutputForm& form) {
  const Table& table = rows.table();
  OutputEncoding encoding;
  encoding.task = table.task();
  encoding.transform = options.target_transform;
  encoding.has_floor.resize(table.targets().size());
  if (table.task() == Task::regression) {
    encoding.form = form;
    fit_amounts(encoding, rows, options.keep_nonnegative);
  } else if (encoding.transform != TargetTransform::none) {
    throw SettingError("data.target_transform",
                       fmt::format("the task is {}; remove it, or set data.task: regression",
                                   name_of(table.task())));
  } else {
    for (const Column* target : table.targets()) {
      encoding.targets.push_back({.name = target->name});
    }
    encoding.classes = table.schema().has_class_columns()
                           ? table.classes()
                           : sorted_classes(table.classes(), table.schema().decimal);
  }
  encoding.positive = positive_class(table, encoding.classes, options.positive);
  return encoding;
}

void OutputEncoding::write(Value& encoder) const {
  std::vector<float> no_quantiles;
  encoder.set("task", name_of(task));
  encoder.set("targets", write_each(targets, no_quantiles));
  encoder.set("classes", Value::list_of(classes));
  encoder.set("positive", positive);
  encoder.set("transform", name_of(transform));
  encoder.set("has_log_link", form.has_log_link);
  encoder.set("quantiles", Value::list_of(form.quantiles));
  encoder.set("has_floor", Value::list_of(has_floor));
}

OutputEncoding OutputEncoding::read(const Value& encoder) {
  std::span<const float> no_quantiles;
  OutputEncoding encoding{
      from_value<Task>(encoder.at("task"), "task"),
      read_each(encoder.at("targets"),
                [&](const Value& item) { return NumberEncoding::from_value(item, no_quantiles); }),
      read_each(encoder.at("classes"), read_saved_text),
      static_cast<std::size_t>(encoder.at("positive").integer()),
      from_value<TargetTransform>(encoder.at("transform"), "transform"),
      {encoder.at("has_log_link").boolean(), read_each(encoder.at("quantiles"), read_saved_amount)},
      read_each(encoder.at("has_floor"), [](const Value& item) { return item.boolean(); })};
  const std::size_t targets = encoding.targets.size();
  const std::size_t classes = encoding.classes.size();
  require_saved(encoding.task != Task::automatic, "it lacks a task");
  require_saved(targets > 0 && encoding.has_floor.size() == targets, "it lacks a target");
  require_saved(encoding.task == Task::classification
                    ? classes > 1 && (targets == 1 || targets == classes)
                    : classes == 0,
                "classification, and it alone, has several classes");
  require_saved(encoding.positive < 2, "the positive class is one of two");
  require_saved(
      encoding.form.quantiles.empty() || (targets == 1 && encoding.task == Task::regression),
      "quantiles are of one numeric target");
  return encoding;
}

std::size_t OutputEncoding::outputs() const {
  return std::max({targets.size(), classes.size(), form.quantiles.size()});
}

std::vector<std::string> OutputEncoding::target_names() const {
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const NumberEncoding& target : targets) {
    names.push_back(target.name);
  }
  return names;
}

double OutputEncoding::transformed(double value) const {
  if (transform == TargetTransform::none) {
    return value;
  }
  return transform == TargetTransform::log ? std::log(value) : std::log1p(value);
}

double OutputEncoding::untransformed(double value) const {
  if (transform == TargetTransform::none) {
    return value;
  }
  return transform == TargetTransform::log ? std::exp(value) : std::expm1(value);
}

float OutputEncoding::encode_target(std::size_t target, double value) const {
  return static_cast<float>((transformed(value) - targets[target].center) / targets[target].scale);
}

void OutputEncoding::decode(std::span<const float> raw, std::span<double> decoded) const {
  if (task == Task::classification) {
    softmax(raw, decoded);
    return;
  }
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const double output = raw[i];
    const NumberEncoding& target = targets[target_of(i)];
    decoded[i] =
        task == Task::multilabel
            ? 1 / (1 + std::exp(-output))
            : (form.has_log_link ? std::exp(output) : output) * target.scale + target.center;
  }
}

void OutputEncoding::encode(std::span<const double> decoded, std::span<float> raw) const {
  for (std::size_t i = 0; i < raw.size(); ++i) {
    double output = 0;
    if (task == Task::regression) {
      const NumberEncoding& target = targets[target_of(i)];
      output = (decoded[i] - target.center) / target.scale;
      output = form.has_log_link ? finite_log(output) : output;
    } else {
      output = finite_log(decoded[i]) - (task == Task::multilabel ? finite_log(1 - decoded[i]) : 0);
    }
    raw[i] = static_cast<float>(output);
  }
}

std::optional<std::size_t> affirmative_class(const std::vector<std::string>& classes) {
  const auto affirms = [](const std::string& label) {
    return parse_number(label) == 1 || parse_boolean(label).value_or(false);
  };
  if (classes.size() != 2 || affirms(classes[0]) == affirms(classes[1])) {
    return std::nullopt;
  }
  return affirms(classes[0]) ? 0 : 1;
}

std::size_t place_of_class(const std::string& label, const std::vector<std::string>& classes,
                           const std::string& key) {
  if (const auto place = NameIndex(classes).find(label)) {
    return *place;
  }
  const auto number = parse_number(label);
  const auto same = std::ranges::find_if(
      classes, [&](const std::string& other) { return number && parse_number(other) == number; });
  if (same == classes.end()) {
    throw SettingError(
        key, fmt::format("the target has no class {}; {}", quote(label), suggest(label, classes)));
  }
  return static_cast<std::size_t>(same - classes.begin());
}

double finite_log(double probability) {
  return std::log(std::max(probability, std::numeric_limits<double>::min()));
}

}  // namespace descent

#include "descent/features/encoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>
#include <set>

#include "descent/core/text.hpp"
#include "descent/features/saved_value.hpp"
#include "descent/table/categories.hpp"
#include "descent/table/forms.hpp"

namespace descent {
namespace {

void require_distinct(const std::vector<std::string>& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    require_saved(seen.insert(name).second, quote(name) + " is listed twice");
  }
}

MonotoneShape monotone_shape_of(const Encoder& encoder) {
  const Directions& directions = encoder.monotone();
  MonotoneShape shape;
  for (std::int32_t place = 0; const NumberEncoding& number : encoder.numbers()) {
    if (const auto found = directions.find(number.name); found != directions.end()) {
      shape.inputs.push_back(place);
      shape.input_signs.push_back(found->second == Direction::decreasing ? -1 : 1);
    }
    ++place;
  }
  // Only a fine-tuned model has such features, from before its directions were declared.
  std::size_t place = encoder.first_generated_input();
  for (const ArithmeticFeature& feature : encoder.generated().arithmetic) {
    if (directions.contains(feature.left) || directions.contains(feature.right)) {
      shape.derived.push_back(place);
    }
    ++place;
  }
  const OutputEncoding& output = encoder.output();
  shape.output_signs.assign(output.outputs(), 1);
  if (output.classes.size() == 2) {
    shape.output_signs[1 - output.positive] = -1;
  }
  return shape;
}

void check_saved_encoder(const Encoder& encoder) {
  std::vector<std::string> names;
  for (const NumberEncoding& encoding : encoder.numbers()) {
    names.push_back(encoding.name);
  }
  for (const CategoryEncoding& encoding : encoder.categories()) {
    names.push_back(encoding.name);
  }
  for (const DateEncoding& encoding : encoder.dates()) {
    names.push_back(encoding.name);
  }
  for (const TextEncoding& text : encoder.texts()) {
    require_saved(
        std::ranges::count(encoder.categories(), text.name(), &CategoryEncoding::name) == 1,
        quote(text.name()) + " lacks its categories");
  }
  for (const ArithmeticFeature& feature : encoder.generated().arithmetic) {
    for (const std::string& name : {feature.left, feature.right}) {
      require_saved(std::ranges::count(encoder.numbers(), name, &NumberEncoding::name) == 1,
                    quote(name) + " is no number");
    }
  }
  for (const CategoryEncoding& source : encoder.generated().sources) {
    require_saved(
        std::ranges::count(encoder.categories(), source.name, &CategoryEncoding::name) == 1 &&
            std::cmp_less(source.codes(), CrossFeature::radix - 1),
        quote(source.name) + " cannot be crossed");
  }
  require_distinct(names);
  require_distinct(encoder.target_names());
  require_distinct(encoder.classes());
  require_saved(!names.empty(), "it lacks inputs");
  const std::size_t weights = encoder.weights().classes.size();
  require_saved(weights == 0 || weights == encoder.classes().size(), "each class needs one weight");
}

}  // namespace

Encoder Encoder::fit(const RowSet& rows, const DataOptions& options, Log& log,
                     const OutputForm& form) {
  Encoder encoder;
  encoder.output_ = OutputEncoding::fit(rows, options, form);
  std::vector<const Column*> coded = rows.table().select(Role::input, ColumnKind::categorical);
  for (const Column* column : rows.table().select(Role::input, ColumnKind::text)) {
    encoder.texts_.push_back(TextEncoding::fit(rows, *column, options));
    coded.push_back(column);
  }
  for (const Column* column : rows.table().select(Role::input, ColumnKind::date)) {
    encoder.dates_.push_back(DateEncoding::fit(rows, *column, options));
  }
  constexpr std::size_t many_rows = 100'000;
  auto numbers = std::async(
      rows.size() > many_rows && rows.table().threads() > 1 ? std::launch::async
                                                            : std::launch::deferred,
      [&] {
        return NumberEncoding::fit(rows, rows.table().select(Role::input, ColumnKind::numeric),
                                   options.normalize);
      });
  encoder.categories_ = CategoryEncoding::fit(rows, coded, options, log);
  encoder.forms_ = FormEncoding::fit(rows, options);
  encoder.generated_ = std::make_shared<GeneratedFeatures>(
      GeneratedFeatures::fit(rows, encoder.categories_, options));
  encoder.numbers_ = std::make_shared<Numbers>(numbers.get());

  encoder.weights_ = WeightEncoding::fit(rows, encoder.classes(), options.class_weights);
  encoder.weights_.in_metrics = options.weighted_metrics;
  encoder.monotone_ = options.monotone;
  return encoder;
}

Encoder Encoder::extended_by(const Encoder& fresh, bool keeps_targets,
                             const std::function<bool(std::size_t, std::size_t)>& may_grow) const {
  Encoder encoder = fresh;
  encoder.numbers_ = numbers_;
  encoder.forms_ = forms_;
  encoder.generated_ = generated_;
  encoder.dates_ = dates_;
  encoder.texts_ = texts_;
  if (keeps_targets && task() == fresh.task() && target_names() == fresh.target_names() &&
      output_.transform == fresh.output_.transform &&
      output_.form.has_log_link == fresh.output_.form.has_log_link) {
    encoder.output_.targets = output_.targets;
  }
  for (std::size_t column = 0; column < categories_.size(); ++column) {
    const CategoryEncoding& own = categories_[column];
    const CategoryEncoding& other = fresh.categories_.at(column);
    CategoryEncoding both{own.name,
                          {},
                          own.missing || other.missing,
                          own.has_pool || (other.has_pool && other.pooled.empty()),
                          own.pooled};
    std::ranges::set_union(own.categories, other.categories, std::back_inserter(both.categories));
    encoder.categories_[column] = may_grow(own.codes(), both.codes()) ? both : own;
  }
  return encoder;
}

std::size_t Encoder::first_generated_input() const {
  std::size_t inputs =
      numbers().size() + std::ranges::count(numbers(), true, &NumberEncoding::flagged);
  for (const FormEncoding& encoding : forms_) {
    inputs += encoding.forms.size();
  }
  return inputs;
}

RowShape Encoder::shape() const {
  RowShape shape;
  shape.numbers = first_generated_input() + generated().inputs();
  for (const DateEncoding& encoding : dates_) {
    shape.numbers += encoding.inputs();
  }
  for (const TextEncoding& encoding : texts_) {
    shape.numbers += encoding.inputs();
  }
  for (const CategoryEncoding& encoding : categories_) {
    shape.categories.push_back(encoding.codes());
  }
  shape.targets = output_.targets.size();
  shape.outputs = output_.outputs();
  shape.monotone = monotone_.empty() ? MonotoneShape() : monotone_shape_of(*this);
  return shape;
}

std::vector<std::string_view> Encoder::columns_of_numbers() const {
  std::vector<std::string_view> columns;
  for (const NumberEncoding& number : numbers()) {
    columns.emplace_back(number.name);
  }
  for (const NumberEncoding& number : numbers()) {
    columns.insert(columns.end(), number.flagged ? 1 : 0, number.name);
  }
  for (const FormEncoding& encoding : forms_) {
    columns.insert(columns.end(), encoding.forms.size(), encoding.name);
  }
  columns.resize(columns.size() + generated().inputs());
  for (const DateEncoding& date : dates_) {
    columns.insert(columns.end(), date.inputs(), date.name);
  }
  for (const TextEncoding& text : texts_) {
    columns.insert(columns.end(), text.inputs(), text.name());
  }
  return columns;
}

Value Encoder::to_value(std::vector<float>& quantiles, std::vector<float>& projections) const {
  Value value = Value::map({{"categories", write_each(categories_)},

                            {"dates", write_each(dates_)},
                            {"weights", weights_.to_value()}});
  value.set("numbers", write_each(numbers(), quantiles));
  value.set("texts", write_each(texts_, projections));
  if (!forms_.empty()) {
    value.set("forms", descent::to_value(forms_));
  }
  if (generated().inputs() > 0) {
    value.set("generated", generated().to_value(projections));
  }
  if (!monotone_.empty()) {
    value.set("monotone", descent::to_value(monotone_));
  }
  output_.write(value);
  return value;
}

Encoder Encoder::from_value(const Value& value, std::span<const float> quantiles,
                            std::span<const float> projections) {
  const auto read_number = [&](const Value& item) {
    return NumberEncoding::from_value(item, quantiles);
  };
  try {
    Encoder encoder;
    encoder.numbers_ = std::make_shared<Numbers>(read_each(value.at("numbers"), read_number));
    encoder.categories_ = read_each(value.at("categories"), CategoryEncoding::from_value);
    encoder.output_ = OutputEncoding::read(value);
    encoder.dates_ = read_each(value.at("dates"), DateEncoding::from_value);
    encoder.texts_ = read_each(value.at("texts"), [&](const Value& item) {
      return TextEncoding::from_value(item, projections);
    });
    if (const Value* forms = value.find("forms")) {
      encoder.forms_ = descent::from_value<std::vector<FormEncoding>>(*forms, "forms");
    }
    if (const Value* generated = value.find("generated")) {
      encoder.generated_ = std::make_shared<GeneratedFeatures>(
          GeneratedFeatures::from_value(*generated, projections));
    }
    if (const Value* monotone = value.find("monotone")) {
      encoder.monotone_ = descent::from_value<Directions>(*monotone, "monotone");
    }
    encoder.weights_ = WeightEncoding::from_value(value.at("weights"));
    check_saved_encoder(encoder);
    return encoder;
  } catch (const InputError& error) {
    throw InputError(fmt::format("the saved encoder is damaged: {}", error.what()));
  }
}

Schema schema_for_model(Schema schema, std::span<const Encoder* const> encoders) {
  std::map<std::string, std::vector<std::string>> named;
  for (const Encoder* encoder : encoders) {
    for (const CategoryEncoding& encoding : encoder->categories()) {
      std::ranges::copy(encoding.categories, std::back_inserter(named[encoding.name]));
      std::ranges::copy(encoding.pooled, std::back_inserter(named[encoding.name]));
    }
    for (const FormEncoding& encoding : encoder->forms()) {
      std::ranges::copy(encoding.forms, std::back_inserter(named[encoding.name]));
    }
  }
  for (Column& column : schema.columns) {
    if (column.is_input() && column.has_categories()) {
      keep_categories(column, schema, named[column.name]);
      column.has_few_categories = column.has_few_categories && !column.categories.empty();
    }
    for (std::string& form : column.forms) {
      // A rare note may tell who a training row is about.
      const bool is_named =
          std::ranges::count(named[column.name], form) > 0 || sentinel_cell(column, form);
      form = is_named ? form : hidden_form(form);
    }
  }
  return schema;
}

}  // namespace descent

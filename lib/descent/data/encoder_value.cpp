// An encoder as a Value tree, which is how a model file holds it.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/encoder.hpp"

namespace descent {
namespace {

void require_of_encoder(bool holds, std::string_view fault) {
  if (!holds) {
    throw InputError(std::string(fault));
  }
}

void require_distinct(const std::vector<std::string>& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    require_of_encoder(seen.insert(name).second, quote(name) + " is listed twice");
  }
}

template <class Item, class Write>
Value write_each(const std::vector<Item>& items, const Write& write) {
  Value list = Value::list();
  for (const Item& item : items) {
    list.push_back(write(item));
  }
  return list;
}

template <class Read>
auto read_each(const Value& list, const Read& read) {
  std::vector<decltype(read(list))> items;
  for (const Value& item : list.items()) {
    items.push_back(read(item));
  }
  return items;
}

std::string read_saved_text(const Value& value) { return value.text(); }

double read_saved_number(const Value& value) {
  require_of_encoder(std::abs(value.number()) <= std::numeric_limits<float>::max(),
                     value.text() + " is out of range");
  return value.number();
}

Value write_number_encoding(const NumberEncoding& encoding) {
  return Value::map({{"name", encoding.name},
                     {"center", encoding.center},
                     {"scale", encoding.scale},
                     {"fill", encoding.fill},
                     {"flagged", encoding.flagged},
                     {"offset", encoding.offset},
                     {"knots", Value::list_of(encoding.scores.knots)},
                     {"scores", Value::list_of(encoding.scores.scores)}});
}

NormalScores read_normal_scores(const Value& value) {
  const auto read_float = [](const Value& item) {
    return static_cast<float>(read_saved_number(item));
  };
  NormalScores map{read_each(value.at("knots"), read_float),
                   read_each(value.at("scores"), read_float)};
  const bool rises = std::ranges::adjacent_find(map.knots, std::greater_equal()) == map.knots.end();
  require_of_encoder(rises && map.knots.size() != 1 && map.knots.size() == map.scores.size(),
                     "'knots' must rise, and each needs a score");
  return map;
}

NumberEncoding read_number_encoding(const Value& value) {
  NumberEncoding encoding{.name = value.at("name").text(),
                          .center = read_saved_number(value.at("center")),
                          .scale = read_saved_number(value.at("scale")),
                          .fill = read_saved_number(value.at("fill")),
                          .flagged = value.at("flagged").boolean(),
                          .offset = read_saved_number(value.at("offset")),
                          .scores = read_normal_scores(value)};
  require_of_encoder(encoding.scale >= NumberEncoding::least_scale, "'scale' must be positive");
  return encoding;
}

Value write_category_encoding(const CategoryEncoding& encoding) {
  return Value::map({{"name", encoding.name},
                     {"categories", Value::list_of(encoding.categories)},
                     {"missing", encoding.missing},
                     {"pooled", Value::list_of(encoding.pooled)}});
}

CategoryEncoding read_category_encoding(const Value& value) {
  CategoryEncoding encoding{.name = value.at("name").text(),
                            .categories = read_each(value.at("categories"), read_saved_text),
                            .missing = value.at("missing").boolean(),
                            .pooled = read_each(value.at("pooled"), read_saved_text)};
  require_distinct(encoding.categories);
  require_of_encoder(encoding.codes() > 0, quote(encoding.name) + " has no categories");
  return encoding;
}

double read_saved_amount(const Value& value) {
  require_of_encoder(value.number() >= 0 && std::isfinite(value.number()),
                     "a weight or period is negative");
  return value.number();
}

Value write_date_encoding(const DateEncoding& encoding) {
  return Value::map({{"name", encoding.name},
                     {"center", encoding.center},
                     {"scale", encoding.scale},
                     {"periods", Value::list_of(encoding.periods)},
                     {"flagged", encoding.flagged},
                     {"has_time", encoding.has_time}});
}

DateEncoding read_date_encoding(const Value& value) {
  DateEncoding encoding{.name = value.at("name").text(),
                        .center = read_saved_number(value.at("center")),
                        .scale = read_saved_number(value.at("scale")),
                        .periods = read_each(value.at("periods"), read_saved_amount),
                        .flagged = value.at("flagged").boolean(),
                        .has_time = value.at("has_time").boolean()};
  require_of_encoder(encoding.scale > 0 && std::ranges::count(encoding.periods, 0) == 0,
                     "a date's scale and periods must be positive");
  return encoding;
}

Value write_weight_encoding(const WeightEncoding& encoding) {
  return Value::map({{"column", encoding.column},
                     {"fill", encoding.fill},
                     {"classes", Value::list_of(encoding.classes)},
                     {"mean", encoding.mean}});
}

WeightEncoding read_weight_encoding(const Value& value) {
  WeightEncoding encoding{.column = value.at("column").text(),
                          .fill = read_saved_amount(value.at("fill")),
                          .classes = read_each(value.at("classes"), read_saved_amount),
                          .mean = read_saved_amount(value.at("mean"))};
  require_of_encoder(encoding.mean > 0, "the mean weight must be positive");
  return encoding;
}

void check_saved_encoder(const Encoder& encoder) {
  std::vector<std::string> names = encoder.target_names();
  for (const NumberEncoding& encoding : encoder.numbers()) {
    names.push_back(encoding.name);
  }
  for (const CategoryEncoding& encoding : encoder.categories()) {
    names.push_back(encoding.name);
  }
  for (const DateEncoding& encoding : encoder.dates()) {
    names.push_back(encoding.name);
  }
  require_distinct(names);
  require_distinct(encoder.classes());
  const std::size_t targets = encoder.targets().size();
  require_of_encoder(targets > 0 && names.size() > targets, "it lacks inputs or a target");
  const std::size_t classes = encoder.classes().size();
  const std::size_t weights = encoder.weights().classes.size();
  require_of_encoder(encoder.task() != Task::automatic, "it lacks a task");
  require_of_encoder(
      encoder.task() == Task::classification ? classes > 1 && targets == 1 : classes == 0,
      "classification, and it alone, has one target of several classes");
  require_of_encoder(weights == 0 || weights == classes, "each class needs one weight");
}

}  // namespace

Value Encoder::to_value() const {
  return Value::map({{"numbers", write_each(numbers_, write_number_encoding)},
                     {"categories", write_each(categories_, write_category_encoding)},
                     {"targets", write_each(targets_, write_number_encoding)},
                     {"classes", Value::list_of(classes_)},
                     {"task", name_of(task_)},
                     {"dates", write_each(dates_, write_date_encoding)},
                     {"weights", write_weight_encoding(weights_)},
                     {"reading", descent::to_value(reading_)}});
}

Encoder Encoder::from_value(const Value& value) {
  try {
    Encoder encoder;
    encoder.numbers_ = read_each(value.at("numbers"), read_number_encoding);
    encoder.categories_ = read_each(value.at("categories"), read_category_encoding);
    encoder.targets_ = read_each(value.at("targets"), read_number_encoding);
    encoder.classes_ = read_each(value.at("classes"), read_saved_text);
    encoder.task_ = descent::from_value<Task>(value.at("task"), "task");
    encoder.dates_ = read_each(value.at("dates"), read_date_encoding);
    encoder.weights_ = read_weight_encoding(value.at("weights"));
    encoder.reading_ = descent::from_value<Reading>(value.at("reading"), "reading");
    check_saved_encoder(encoder);
    return encoder;
  } catch (const InputError& error) {
    throw InputError(fmt::format("the saved encoder is damaged: {}", error.what()));
  }
}

}  // namespace descent

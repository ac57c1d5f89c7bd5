// An encoder as a Value tree, which is how a model file holds it.

#include <fmt/core.h>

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

double read_saved_number(const Value& map, std::string_view key) {
  const double number = map.at(key).number();
  require_of_encoder(std::abs(number) <= std::numeric_limits<float>::max(),
                     quote(key) + " is out of range");
  return number;
}

Value write_number_encoding(const NumberEncoding& encoding) {
  return Value::map({{"name", encoding.name},
                     {"center", encoding.center},
                     {"scale", encoding.scale},
                     {"fill", encoding.fill},
                     {"flagged", encoding.flagged},
                     {"offset", encoding.offset}});
}

NumberEncoding read_number_encoding(const Value& value) {
  NumberEncoding encoding{.name = value.at("name").text(),
                          .center = read_saved_number(value, "center"),
                          .scale = read_saved_number(value, "scale"),
                          .fill = read_saved_number(value, "fill"),
                          .flagged = value.at("flagged").boolean(),
                          .offset = read_saved_number(value, "offset")};
  require_of_encoder(encoding.scale >= NumberEncoding::least_scale, "'scale' must be positive");
  return encoding;
}

Value write_category_encoding(const CategoryEncoding& encoding) {
  return Value::map({{"name", encoding.name},
                     {"categories", Value::list_of(encoding.categories)},
                     {"missing", encoding.missing}});
}

CategoryEncoding read_category_encoding(const Value& value) {
  CategoryEncoding encoding{.name = value.at("name").text(),
                            .categories = read_each(value.at("categories"), read_saved_text),
                            .missing = value.at("missing").boolean()};
  require_distinct(encoding.categories);
  require_of_encoder(encoding.codes() > 0, quote(encoding.name) + " has no categories");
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
  require_distinct(names);
  require_distinct(encoder.classes());
  const std::size_t targets = encoder.targets().size();
  require_of_encoder(targets > 0 && names.size() > targets, "it lacks inputs or a target");
  require_of_encoder(encoder.classes().empty() || (encoder.classes().size() > 1 && targets == 1),
                     "classification needs one target of several classes");
}

}  // namespace

Value Encoder::to_value() const {
  return Value::map({{"numbers", write_each(numbers_, write_number_encoding)},
                     {"categories", write_each(categories_, write_category_encoding)},
                     {"targets", write_each(targets_, write_number_encoding)},
                     {"classes", Value::list_of(classes_)},
                     {"missing", Value::list_of(missing_markers_)}});
}

Encoder Encoder::from_value(const Value& value) {
  try {
    Encoder encoder;
    encoder.numbers_ = read_each(value.at("numbers"), read_number_encoding);
    encoder.categories_ = read_each(value.at("categories"), read_category_encoding);
    encoder.targets_ = read_each(value.at("targets"), read_number_encoding);
    encoder.classes_ = read_each(value.at("classes"), read_saved_text);
    encoder.missing_markers_ = read_each(value.at("missing"), read_saved_text);
    check_saved_encoder(encoder);
    return encoder;
  } catch (const InputError& error) {
    throw InputError(fmt::format("the saved encoder is damaged: {}", error.what()));
  }
}

}  // namespace descent

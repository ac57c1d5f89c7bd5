#include "descent/core/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/core/text.hpp"

namespace descent {
namespace {

/// Puts the bound on each number that the schema admits, also within lists and maps.
void bound_numbers(Value& schema, std::string_view keyword, double bound) {
  const Value* type = schema.find("type");
  if (type != nullptr && (*type == "number" || *type == "integer")) {
    schema.set(keyword, bound);
  }
  for (const char* container : {"items", "additionalProperties"}) {
    if (Value* item = schema.find(container)) {
      bound_numbers(*item, keyword, bound);
    }
  }
  if (Value* forms = schema.find("anyOf")) {
    for (Value& form : forms->items()) {
      bound_numbers(form, keyword, bound);
    }
  }
}

}  // namespace

Option::Option(std::string_view key, std::string_view help) : key_(key), help_(help) {}
Option::~Option() = default;

Option& Option::at_least(double bound) {
  low_ = {bound, true};
  return *this;
}

Option& Option::above(double bound) {
  low_ = {bound, false};
  return *this;
}

Option& Option::at_most(double bound) {
  high_ = {bound, true};
  return *this;
}

Option& Option::below(double bound) {
  high_ = {bound, false};
  return *this;
}

Option& Option::required() {
  required_ = true;
  return *this;
}

Option& Option::usually_one() {
  usually_one_ = true;
  return *this;
}

Option& Option::sparse() {
  sparse_ = true;
  return *this;
}

void Option::check_bounds(const Value& value, const Place& place) const {
  if (value.is_list()) {
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      check_bounds(value.items()[i], place / std::to_string(i));
    }
  } else if (value.is_map()) {
    for (const auto& [key, item] : value.entries()) {
      check_bounds(item, place / key);
    }
  } else if (value.is_number()) {
    const double number = value.number();
    const auto refuse = [&](std::string_view relation, double bound) {
      place.report(value, fmt::format("must be {} {}, got {}", relation, bound, value.text()));
    };
    if (low_ && (low_->inclusive ? number < low_->value : number <= low_->value)) {
      refuse(low_->inclusive ? "at least" : "above", low_->value);
    }
    if (high_ && (high_->inclusive ? number > high_->value : number >= high_->value)) {
      refuse(high_->inclusive ? "at most" : "below", high_->value);
    }
  }
}

void Option::read(const Value& value, const Place& place) {
  read_member(value, place);
  // A text such as `0%` may stand for a number.
  check_bounds(value.is_text() ? write_member().from(value.origin()) : value, place);
  if (required_ && value.is_list() && value.items().empty()) {
    place.report(value, "must not be empty. " + help_);
  }
}

Value Option::write() const {
  Value value = write_member();
  if (usually_one_ && value.is_list() && value.items().size() == 1) {
    return value.items().front();
  }
  return value;
}

Value Option::schema() const {
  // Null is allowed everywhere: it resets a key to its default.
  Value schema = any_of({member_schema(), Value::map({{"type", "null"}})});
  schema.set("description", required_ ? "Required. " + help_ : help_);
  if (!required_) {
    schema.set("default", write());
  }
  if (low_) {
    bound_numbers(schema, low_->inclusive ? "minimum" : "exclusiveMinimum", low_->value);
  }
  if (high_) {
    bound_numbers(schema, high_->inclusive ? "maximum" : "exclusiveMaximum", high_->value);
  }
  return schema;
}

Options::Options() = default;
Options::~Options() = default;

Option& Options::adopt(std::unique_ptr<Option> option) {
  return *options_.emplace_back(std::move(option));
}

void Options::check(std::string_view key, std::function<bool()> holds, std::string_view message) {
  checks_.push_back({std::string(key), std::move(holds), std::string(message)});
}

std::vector<std::string> Options::keys() const {
  std::vector<std::string> keys;
  keys.reserve(options_.size());
  for (const auto& option : options_) {
    keys.push_back(option->key_);
  }
  return keys;
}

void Options::report_unknown_keys(const Value& map, const Place& place,
                                  std::string_view owner) const {
  const std::vector<std::string> known = keys();
  for (const auto& [key, value] : map.entries()) {
    if (std::ranges::find(known, key) == known.end()) {
      const std::string fault =
          owner.empty() ? "unknown key" : fmt::format("type {} has no such option", quote(owner));
      (place / key).report(value, fmt::format("{}; {}", fault, suggest(key, known)));
    }
  }
}

void Options::read(const Value& map, const Place& place, std::string_view owner) {
  if (!map.is_map()) {
    place.report(map, fmt::format("expected a map with keys among {}; got {}", join(keys()),
                                  map.describe()));
    return;
  }
  report_unknown_keys(map, place, owner);

  const std::size_t problems_before = place.problem_count();
  for (const auto& option : options_) {
    const Value* value = map.find(option->key_);
    if (value != nullptr && !value->is_null()) {
      option->read(*value, place / option->key_);
    } else if (option->required_) {
      (place / option->key_).report(map, "this key is required. " + option->help_);
    }
  }
  // A condition on options that could not be read would blame their defaults.
  if (place.problem_count() > problems_before) {
    return;
  }
  for (const Check& check : checks_) {
    if (!check.holds()) {
      const Value* value = map.find(check.key);
      (place / check.key).report(value != nullptr ? *value : map, check.message);
    }
  }
}

Value Options::write() const {
  Value map = Value::map();
  for (const auto& option : options_) {
    Value value = option->write();
    if (!option->sparse_ || !(value.is_null() || value == Value::map())) {
      map.set(option->key_, std::move(value));
    }
  }
  return map;
}

Value Options::schema() const {
  // Nothing is listed as required, since a file may be completed by `extends` or `--set`.
  Value properties = Value::map();
  for (const auto& option : options_) {
    properties.set(option->key_, option->schema());
  }
  return Value::map(
      {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}});
}

}  // namespace descent

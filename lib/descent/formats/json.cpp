#include "descent/formats/json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "descent/core/error.hpp"

namespace descent {
namespace {

using Json = nlohmann::ordered_json;

Value from_json(const Json& json) {
  if (json.is_object()) {
    Value map = Value::map();
    for (const auto& [key, item] : json.items()) {
      map.entries().push_back({key, from_json(item)});
    }
    return map;
  }
  if (json.is_array()) {
    Value list = Value::list();
    for (const Json& item : json) {
      list.push_back(from_json(item));
    }
    return list;
  }
  if (json.is_string()) {
    return json.get<std::string>();
  }
  if (json.is_boolean()) {
    return json.get<bool>();
  }
  const bool too_large = json.is_number_unsigned() && json.get<std::uint64_t>() > INT64_MAX;
  if (json.is_number_integer() && !too_large) {
    return json.get<std::int64_t>();
  }
  return json.is_number() ? Value(json.get<double>()) : Value();
}

Json as_json(const Value& value) {
  Json json;
  switch (value.kind()) {
    case Value::Kind::null:
      break;
    case Value::Kind::boolean:
      return value.boolean();
    case Value::Kind::integer:
      return value.integer();
    case Value::Kind::real:
      return value.number();
    case Value::Kind::text:
      return value.text();
    case Value::Kind::list:
      json = Json::array();
      for (const Value& item : value.items()) {
        json.push_back(as_json(item));
      }
      break;
    case Value::Kind::map:
      json = Json::object();
      for (const auto& [key, item] : value.entries()) {
        json[key] = as_json(item);
      }
      break;
  }
  return json;
}

std::string dump_json(const Value& value, int indent) {
  return as_json(value).dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

Value parse_json(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t, const Json&) {
    constexpr int deepest = 64;
    if (depth > deepest) {
      throw InputError(fmt::format("the JSON is nested deeper than {} levels", deepest));
    }
    return true;
  };
  try {
    return from_json(Json::parse(text, limit_depth));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("not valid JSON: {}", error.what()));
  }
}

std::string to_json(const Value& value) { return dump_json(value, -1); }

std::string to_pretty_json(const Value& value) { return dump_json(value, 2) + '\n'; }

}  // namespace descent

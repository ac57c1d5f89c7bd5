#include "descent/core/component.hpp"

#include <fmt/format.h>

#include "descent/core/text.hpp"

namespace descent::detail {
namespace {

std::string option_text(const Value& value) {
  if (!value.is_list()) {
    return value.is_scalar() ? value.text() : value.describe();
  }
  std::vector<std::string> items;
  for (const Value& item : value.items()) {
    items.push_back(option_text(item));
  }
  return fmt::format("[{}]", join(items));
}

}  // namespace

const Value* type_in(const Value& value) {
  const Value* type = value.is_map() ? value.find("type") : &value;
  return type != nullptr && !type->is_null() ? type : nullptr;
}

void read_typed(const Value& value, Options& options, std::string_view type, const Place& place) {
  Value settings = value.is_map() ? value : Value::map().from(value.origin());
  settings.erase("type");
  if (type == "none" && !settings.entries().empty()) {
    place.report(value, "has options but is switched off; give it a `type`, or remove the options");
    return;
  }
  options.read(settings, place, type);
}

Value write_typed(const Options& options, std::string_view type) {
  Value map = options.write();
  map.entries().insert(map.entries().begin(), {"type", std::string(type)});
  return map;
}

Value typed_schema(const Options& options, std::string_view type) {
  Value schema = options.schema();
  schema.set("title", std::string(type));
  schema.find("properties")->set("type", Value::map({{"const", std::string(type)}}));
  return schema;
}

std::string describe_typed(const Value& actual, const Value& defaults) {
  std::vector<std::string> changed;
  for (const auto& [key, value] : actual.entries()) {
    const Value* fallback = defaults.find(key);
    if (key != "type" && (fallback == nullptr || *fallback != value)) {
      changed.push_back(fmt::format("{}={}", key, option_text(value)));
    }
  }
  const std::string& type = actual.at("type").text();
  return changed.empty() ? type : fmt::format("{}({})", type, join(changed));
}

}  // namespace descent::detail

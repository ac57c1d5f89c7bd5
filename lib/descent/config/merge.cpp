#include "descent/config/merge.hpp"

#include <algorithm>
#include <utility>

#include "descent/core/codec.hpp"
#include "descent/core/text.hpp"

namespace descent::detail {
namespace {

using Keys = std::vector<std::string>;

/// `type` is what a section's `type` key holds; absent or null, it means the default.
std::optional<Keys> keys_of_type(std::string_view section, const Value* type,
                                 const StackRules& rules) {
  if (!rules.keys_of) {
    return std::nullopt;
  }
  return rules.keys_of(section,
                       type != nullptr && type->is_scalar() ? lowercase(type->text()) : "");
}

/// Turns `sgd` into `{type: sgd}`. A misspelt type too, so that it stays and is reported.
void spell_out_type(Value& value, std::string_view section, const StackRules& rules) {
  if (!value.is_scalar()) {
    return;
  }
  const bool is_known = keys_of_type(section, &value, rules).has_value();
  if (is_known || (has_types(section, rules) && !is_word(value, "none"))) {
    value = Value::map({{"type", value}}).from(value.origin());
  }
}

void drop_keys_of_old_type(Value& base, Value& over, std::string_view section,
                           const StackRules& rules) {
  if (over.find("type") == nullptr) {
    return;
  }
  const auto old_keys = keys_of_type(section, base.find("type"), rules);
  const auto new_keys = keys_of_type(section, over.find("type"), rules);
  if (!old_keys || !new_keys) {
    return;
  }
  for (const std::string& key : *old_keys) {
    if (key == "type" || std::ranges::find(*new_keys, key) != new_keys->end()) {
      continue;
    }
    base.erase(key);
    // Resetting the key by hand asks for the same thing.
    if (const Value* reset = over.find(key); reset != nullptr && reset->is_null()) {
      over.erase(key);
    }
  }
}

void drop_alternatives(Value& base, const Value& over, const Keys& keys) {
  const auto is_set = [&](const std::string& key) {
    return over.find(key) != nullptr && !over.at(key).is_null();
  };
  for (const std::string& key : std::ranges::any_of(keys, is_set) ? keys : Keys()) {
    if (!is_set(key)) {
      base.erase(key);
    }
  }
}

}  // namespace

bool has_types(std::string_view section, const StackRules& rules) {
  return keys_of_type(section, nullptr, rules).has_value();
}

void merge(Value& base, Value over, std::string_view section, const StackRules& rules) {
  spell_out_type(base, section, rules);
  if (base.is_map()) {
    spell_out_type(over, section, rules);
  }
  if (!base.is_map() || !over.is_map()) {
    base = std::move(over);
    return;
  }
  drop_keys_of_old_type(base, over, section, rules);
  if (const auto keys = rules.alternatives.find(section); keys != rules.alternatives.end()) {
    drop_alternatives(base, over, keys->second);
  }
  // A fault of the whole map, such as a missing key, is best fixed in the last file that has it.
  if (over.origin().line > 0 || !base.origin().source) {
    base.from(over.origin());
  }
  for (auto& [key, value] : over.entries()) {
    if (Value* below = base.find(key)) {
      merge(*below, std::move(value), key, rules);
    } else {
      base.set(key, std::move(value));
    }
  }
}

}  // namespace descent::detail

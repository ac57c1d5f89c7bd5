#include "descent/config/difference.hpp"

#include <algorithm>

#include "descent/formats/json.hpp"

namespace descent {
namespace {

void flatten_into(Value& flat, const std::string& key, const Value& value) {
  const std::string prefix = key.empty() ? "" : key + '.';
  if (value.is_map()) {
    for (const auto& [name, child] : value.entries()) {
      flatten_into(flat, prefix + name, child);
    }
  } else if (value.is_list() && std::ranges::any_of(value.items(), &Value::is_map)) {
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      flatten_into(flat, prefix + std::to_string(i), value.items()[i]);
    }
  } else {
    flat.entries().push_back({key, value});
  }
}

}  // namespace

Value flatten(const Value& tree) {
  Value flat = Value::map();
  flatten_into(flat, "", tree);
  return flat;
}

void for_twins(Value& tree, const Value& other,
               const std::function<void(Value& scalar, const Value& twin)>& edit) {
  if (tree.is_scalar() && other.is_scalar()) {
    edit(tree, other);
  } else if (tree.is_list() && other.is_list()) {
    for (std::size_t i = 0; i < std::min(tree.items().size(), other.items().size()); ++i) {
      for_twins(tree.items()[i], other.items()[i], edit);
    }
  } else if (tree.is_map()) {
    for (Value::Entry& entry : tree.entries()) {
      if (const Value* twin = other.find(entry.key)) {
        for_twins(entry.value, *twin, edit);
      }
    }
  }
}

std::vector<Difference> differences(const Value& first, const Value& second) {
  const Value ones = flatten(first);
  const Value others = flatten(second);
  std::vector<Difference> found;
  for (const auto& [key, one] : ones.entries()) {
    const Value* other = others.find(key);
    if (other != nullptr ? *other != one : !one.is_null()) {
      found.push_back({key, one, other != nullptr ? *other : Value()});
    }
  }
  for (const auto& [key, other] : others.entries()) {
    if (ones.find(key) == nullptr && !other.is_null()) {
      found.push_back({key, Value(), other});
    }
  }
  return found;
}

std::string describe_changes(const Value& before, const Value& now,
                             const std::function<bool(std::string_view key)>& may_change) {
  std::string lines;
  for (const auto& [key, was, is] : differences(before, now)) {
    if (!may_change(key)) {
      lines += "  " + key + ": was " + to_json(was) + ", is now " + to_json(is) + '\n';
    }
  }
  return lines;
}

}  // namespace descent

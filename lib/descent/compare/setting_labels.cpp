#include "descent/compare/setting_labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"

namespace descent {
namespace {

/// The `type` of the section that holds the key; null if it has none.
Value type_beside(const Value& settings, const std::string& key) {
  const Value* type = settings.find(key.substr(0, key.rfind('.') + 1) + "type");
  return type != nullptr && !key.ends_with(".type") ? *type : Value();
}

std::string without_type(const std::string& key) {
  return key.ends_with(".type") ? key.substr(0, key.rfind('.')) : key;
}

std::string last_part(const std::string& key) {
  const std::string name = without_type(key);
  // A student's setting must not be taken for the run's own.
  return (name.starts_with("distill.") ? "distill." : "") + name.substr(name.rfind('.') + 1);
}

/// A number and no unit, or the two parts of a length such as `5 epochs`. Else the number is NaN.
std::pair<double, std::string> amount_of(const Value& value) {
  double amount = std::nan("");
  if (!value.is_text()) {
    return {value.is_number() ? value.number() : amount, ""};
  }
  const std::string& text = value.text();
  std::string unit(trim(std::from_chars(text.data(), text.data() + text.size(), amount).ptr));
  const bool is_length = unit == "%" || unit.starts_with("epoch") || unit.starts_with("step");
  return {is_length ? amount : std::nan(""), unit.substr(0, 1)};
}

}  // namespace

std::string setting_text(const Value& value) {
  if (value.is_null()) {
    return "none";
  }
  return value.is_scalar() ? value.text() : to_json(value);
}

std::vector<std::string> varying_keys(const std::vector<Value>& settings) {
  struct Use {
    std::size_t count = 0;
    bool has_type = false;
    /// By the type of the key's section.
    std::map<std::string, std::set<std::string>> values;
  };
  std::vector<std::string> keys;
  std::map<std::string, Use> uses;
  for (const Value& one : settings) {
    for (const auto& [key, value] : one.entries()) {
      Use& use = uses[key];
      if (use.count++ == 0) {
        keys.push_back(key);
      }
      const Value type = type_beside(one, key);
      use.has_type = !type.is_null();
      use.values[setting_text(type)].insert(to_json(value));
    }
  }
  std::erase_if(keys, [&](const std::string& key) {
    const Use& use = uses.at(key);
    const auto varies = [&](const auto& entry) {
      return entry.second.size() > 1 ||
             (key.ends_with(".learning_rate") && entry.second != use.values.begin()->second);
    };
    return std::ranges::none_of(use.values, varies) &&
           (use.has_type || use.count == settings.size());
  });
  return keys;
}

std::string label_of(const Value& settings, const std::vector<std::string>& keys) {
  std::vector<std::string> pairs;
  for (const std::string& key : keys) {
    const auto is_alike = [&](const std::string& other) {
      return last_part(other) == last_part(key) && without_type(other) != without_type(key);
    };
    const bool is_clear = std::ranges::none_of(keys, is_alike);
    if (const Value* value = settings.find(key)) {
      const bool is_long = value->kind() == Value::Kind::real && value->text().size() > 7;
      pairs.push_back(
          fmt::format("{}={}", is_clear ? last_part(key) : without_type(key),
                      is_long ? fmt::format("{:.4g}", value->number()) : setting_text(*value)));
    }
  }
  return join(pairs, " ");
}

std::vector<std::string> describe_edges(const Value& best, const std::vector<Value>& tried) {
  std::vector<std::string> sentences;
  for (const auto& [key, value] : best.entries()) {
    // Nothing lies below 0, and a seed has no order.
    const auto [amount, unit] = amount_of(value);
    if (std::isnan(amount) || amount == 0 || key == "seed") {
      continue;
    }
    std::set<double> values;
    for (const Value& other : tried) {
      const Value* twin = other.find(key);
      if (const auto [its_amount, its_unit] = amount_of(twin != nullptr ? *twin : Value());
          !std::isnan(its_amount) && its_unit == unit &&
          type_beside(other, key) == type_beside(best, key)) {
        values.insert(its_amount);
      }
    }
    const auto below = std::distance(values.begin(), values.lower_bound(amount));
    const auto above = std::ssize(values) - below - 1;
    if (values.size() >= 3 &&
        std::min(below, above) < std::max<std::ptrdiff_t>(1, std::ssize(values) / 20)) {
      sentences.push_back(fmt::format(
          "the best {}, {}, is at the {} edge of the values that were tried, from {} to {}; a "
          "better one may lie beyond",
          key, value.text(), below < above ? "lower" : "upper", *values.begin(), *values.rbegin()));
    }
  }
  return sentences;
}

}  // namespace descent

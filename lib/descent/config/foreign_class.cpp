#include "descent/config/foreign_class.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/codec.hpp"
#include "descent/core/text.hpp"

namespace descent::foreign {
namespace {

template <class Item, class Member>
const Item* find_by(const std::vector<Item>& items, Member member, std::string_view wanted) {
  const auto found = std::ranges::find(items, wanted, member);
  return found == items.end() ? nullptr : &*found;
}

template <class Item, class Member>
std::vector<std::string> names_by(const std::vector<Item>& items, Member member) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item& item : items) {
    names.push_back(item.*member);
  }
  return names;
}

template <class T>
void expect_kind(const Value& value, const Place& place) {
  T unused{};
  Codec<T>::read(value, unused, place);
}

void check_kind(const Value& value, const Field& field, const Place& place) {
  const bool is_schedule = field.theirs == "learning_rate" && value.is_map();
  if (field.fallback.kind() == Value::Kind::boolean) {
    expect_kind<bool>(value, place);
  } else if (field.fallback.is_list()) {
    expect_kind<std::vector<double>>(value, place);
  } else if (field.theirs != "name" && !is_schedule) {
    expect_kind<double>(value, place);
  }
}

void check_envelope(const Value& json, const Place& place) {
  const std::vector<std::string> known{"class_name", "className", "config", "module",
                                       "registered_name"};
  for (const auto& [key, value] : json.entries()) {
    if (std::ranges::find(known, key) == known.end()) {
      (place / key).report(value, "unknown key; beside `class_name`, options go under `config`");
    } else if (key == "className" && json.find("class_name") != nullptr) {
      (place / key).report(value, "repeats `class_name`; keep one of the two");
    } else if (key == "module" && !(value.is_text() && value.text().starts_with("keras."))) {
      (place / key).report(value, "only Keras's own classes load, as from keras.optimizers");
    } else if (key == "config" && !value.is_map()) {
      (place / key).report(value, "expected a map of options, got " + value.describe());
    }
  }
}

Value read_config(const Value& given, const Class& of, const Tool& tool, const Place& place) {
  Value config = Value::map().from(given.origin());
  for (const auto& [key, value] : given.entries()) {
    if (of.field(key) == nullptr) {
      (place / key)
          .report(value, fmt::format("{}'s {} has no such option; {}", tool.name, of.name,
                                     suggest(key, names_by(of.fields, &Field::theirs))));
    }
  }
  for (const Field& field : of.fields) {
    const Value* value = given.find(field.theirs);
    if (value != nullptr && !value->is_null()) {
      check_kind(*value, field, place / field.theirs);
      config.set(field.theirs, *value);
    } else if (field.fallback == required) {
      (place / field.theirs).report(given, tool.name + " has no default for it; give a number");
    } else {
      config.set(field.theirs, Value(field.fallback).from(given.origin()));
    }
  }
  return config;
}

}  // namespace

const Field* Class::field(std::string_view theirs) const {
  return find_by(fields, &Field::theirs, theirs);
}

const Class* Tool::named(std::string_view class_name) const {
  return find_by(classes, &Class::name, class_name);
}

const Class* Tool::of_type(std::string_view type) const {
  return find_by(classes, &Class::type, type);
}

const Value* class_name_in(const Value& json) {
  const Value* name = json.find("class_name");
  return name != nullptr ? name : json.find("className");
}

Value Object::section() const {
  Value section = Value::map({{"type", of->type}}).from(config.origin());
  for (const Field& field : of->fields) {
    if (!field.ours.empty()) {
      section.set(field.ours, config.at(field.theirs));
    }
  }
  for (const auto& [key, value] : of->form.entries()) {
    section.set(key, value);
  }
  return section;
}

Object read_object(const Value& json, const Tool& tool, const Place& place) {
  const Value* name = class_name_in(json);
  if (name == nullptr || !name->is_text()) {
    place.report(json, "expected a map like {class_name: NAME, config: {...}}");
    return {};
  }
  const std::size_t problems_before = place.problem_count();
  check_envelope(json, place);
  const Class* of = tool.named(name->text());
  if (of == nullptr) {
    place.report(*name, fmt::format("{} is no class of {} that has an equivalent here; {}",
                                    quote(name->text()), tool.name,
                                    suggest(name->text(), names_by(tool.classes, &Class::name))));
    return {};
  }
  const Value* given = json.find("config");
  const bool has_config = given != nullptr && given->is_map();
  Value config = read_config(has_config ? *given : Value::map().from(json.origin()), *of, tool,
                             place / "config");
  return {place.problem_count() == problems_before ? of : nullptr, std::move(config)};
}

Value write_config(const Value& section, const Class& of, const Tool& tool, const Place& place) {
  Value config = Value::map();
  for (const Field& field : of.fields) {
    config.set(field.theirs, field.ours.empty() ? field.fallback : section.at(field.ours));
  }
  config.erase("name");
  for (const auto& [key, needed] : of.form.entries()) {
    if (const Value& value = section.at(key); !needed.is_null() && value != needed) {
      (place / key)
          .report(value, fmt::format("{}'s {} has no equivalent of this; it needs `{}: {}`",
                                     tool.name, of.name, key, needed.text()));
    }
  }
  for (const auto& [key, value] : section.entries()) {
    const bool is_field = find_by(of.fields, &Field::ours, key) != nullptr;
    if (key != "type" && !is_field && of.form.find(key) == nullptr) {
      (place / key).report(value, fmt::format("{}'s {} has no such option", tool.name, of.name));
    }
  }
  return config;
}

Value keras_json(const char* module, const Class& of, const Value& config) {
  return Value::map({{"module", module},
                     {"class_name", of.name},
                     {"config", config},
                     {"registered_name", Value()}});
}

std::string type_of_section(const Value& recipe, std::string_view key) {
  const Value* section = recipe.find(key);
  if (section == nullptr || section->is_null() || *section == Value::list()) {
    return "none";
  }
  const Value* type = section->find("type");
  if (type == nullptr) {
    return std::string(key);
  }
  const Value* warmup = section->find("warmup_steps");
  return *type == "constant" && (warmup == nullptr || *warmup == 0) ? "none" : type->text();
}

Value plain_rule(const Value& recipe, bool tools_form) {
  Value rule = recipe.at("optimizer");
  if (rule.at("type") == "momentum" || rule.at("type") == "nesterov") {
    rule.set("type", "sgd");
  }
  if (rule.find("lr_in_momentum") != nullptr &&
      (rule.at("momentum") == 0 || type_of_section(recipe, "schedule") == "none")) {
    rule.set("lr_in_momentum", tools_form);
  }
  return rule;
}

void refuse_other_sections(const Value& recipe, const std::vector<std::string>& expressible,
                           const Tool& tool, const Place& place) {
  for (const auto& [key, section] : recipe.entries()) {
    if (std::ranges::find(expressible, key) == expressible.end() &&
        type_of_section(recipe, key) != "none") {
      (place / key).report(section, tool.name + "'s optimizer config has no equivalent of this");
    }
  }
}

}  // namespace descent::foreign

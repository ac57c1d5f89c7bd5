#include "descent/config/foreign.hpp"

#include <algorithm>

#include "descent/config/foreign_class.hpp"

namespace descent {
namespace {

/// How many of the config's class name and keys the tool knows.
std::ptrdiff_t familiarity(const foreign::Tool& tool, const Value& json) {
  const Value& name = *foreign::class_name_in(json);
  const foreign::Class* of = name.is_text() ? tool.named(name.text()) : nullptr;
  const Value* config = json.find("config");
  if (of == nullptr || config == nullptr || !config->is_map()) {
    return of == nullptr ? 0 : 1;
  }
  const auto is_known = [of](const Value::Entry& entry) { return of->field(entry.key) != nullptr; };
  return 1 + std::ranges::count_if(config->entries(), is_known);
}

Value read_either_tool(const Value& json, const Place& place) {
  if (json.find("module") != nullptr) {
    return foreign::read_keras(json, place);
  }
  const std::ptrdiff_t keras = familiarity(foreign::keras(), json);
  const std::ptrdiff_t tfjs = familiarity(foreign::tfjs(), json);
  if (tfjs > keras || (tfjs == keras && json.find("className") != nullptr)) {
    return foreign::read_tfjs(json, place);
  }
  if (keras > tfjs || keras == 0) {
    return foreign::read_keras(json, place);
  }
  // No class of the same name has the same defaults and formula in both.
  place.report(json,
               "this could be Keras's or TF.js's, whose results differ; add `module: "
               "keras.optimizers` for Keras, or write `className` for TF.js");
  return {};
}

void translate_optimizer(Value& settings, const Place& place) {
  const Value* found = settings.find("optimizer");
  if (found == nullptr || foreign::class_name_in(*found) == nullptr) {
    return;
  }
  const Origin origin = found->origin();
  Value recipe = read_either_tool(*found, place / "optimizer");
  settings.erase("optimizer");
  if (recipe.is_null()) {
    return;
  }
  for (auto& [key, section] : recipe.entries()) {
    if (const Value* own = settings.find(key)) {
      (place / key).report(*own, "the optimizer's `config` sets this too; keep one of the two");
    }
    settings.set(key, section.from(origin));
  }
}

Value convert_or_throw(Value (*convert)(const Value&, const Place&), const Value& tree) {
  Problems problems;
  Value converted = convert(tree, Place(problems));
  problems.throw_if_any();
  return converted;
}

}  // namespace

Value recipe_from_keras(const Value& json) { return convert_or_throw(foreign::read_keras, json); }

Value recipe_from_tfjs(const Value& json) { return convert_or_throw(foreign::read_tfjs, json); }

Value recipe_to_keras(const Value& recipe) {
  return convert_or_throw(foreign::write_keras, recipe);
}

Value recipe_to_tfjs(const Value& recipe) { return convert_or_throw(foreign::write_tfjs, recipe); }

void translate_foreign_optimizers(Value& settings, const Place& place) {
  translate_optimizer(settings, place);
  Value* params = settings.find("params");
  if (params != nullptr && params->is_list()) {
    for (std::size_t i = 0; i < params->items().size(); ++i) {
      translate_optimizer(params->items()[i], place / "params" / std::to_string(i));
    }
  } else if (params != nullptr) {
    translate_optimizer(*params, place / "params");
  }
}

}  // namespace descent

#include "descent/sweep/given_settings.hpp"

#include <algorithm>

#include "descent/config/difference.hpp"
#include "descent/settings/read_config.hpp"

namespace descent {
namespace {

bool is_or_lists(const Value& setting, const Value& item) {
  return setting.is_list() ? std::ranges::count(setting.items(), item) > 0 : setting == item;
}

/// A scalar is known for a path by the `resolved` config, flattened, which has it made absolute.
void make_paths_absolute(Value& given, const std::string& key, const Value& resolved) {
  if (given.is_map()) {
    for (auto& [name, child] : given.entries()) {
      make_paths_absolute(child, key.empty() ? name : (key + '.').append(name), resolved);
    }
  } else if (given.is_list()) {
    for (Value& item : given.items()) {
      make_paths_absolute(item, key, resolved);
    }
  } else if (given.is_scalar() && !given.text().empty()) {
    const Value path = to_value(from_value<std::filesystem::path>(given));
    if (const Value* setting = resolved.find(key);
        setting != nullptr && is_or_lists(*setting, path)) {
      given = path;
    }
  }
}

/// A choice may be sound only beside those of other keys, which does not change its paths.
Value resolved_with(Value tree, const std::string& key, const Value& choice) {
  Problems ignored;
  apply_override(tree, key, choice, given_stack_rules(), ignored);
  return flatten(to_value(config_from(std::move(tree), ignored).run));
}

}  // namespace

Value given_settings(const Config& config, SweepOptions options) {
  Value base = config.given;
  base.erase("sweep");
  for (SweepParameter& parameter : options.parameters.list) {
    for (Value& choice : parameter.values) {
      make_paths_absolute(choice, parameter.key, resolved_with(base, parameter.key, choice));
    }
  }
  Value given = std::move(base);
  make_paths_absolute(given, "", flatten(to_value(config.run)));
  given.set("seed", config.run.seed);
  Value& sweep = given.set("sweep", to_value(options));
  if (options.with_replacement) {
    sweep.set("with_replacement", true);
  }
  return given;
}

}  // namespace descent

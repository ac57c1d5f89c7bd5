#include "descent/settings/stored_config.hpp"

#include <algorithm>
#include <initializer_list>

#include "descent/optim/rules/adam.hpp"

namespace descent {
namespace {

constexpr const char* format_key = "began_with_format";

/// A stored section spells out every key, among them these seldom used ones.
void erase_if_stored(Value* section, std::string_view key,
                     std::initializer_list<std::string_view> others) {
  const auto is_there = [&](std::string_view other) { return section->find(other) != nullptr; };
  if (section != nullptr && std::ranges::all_of(others, is_there)) {
    section->erase(key);
  }
}

/// In formats 1 and 2, `adamw` did not decay unless asked to. `settings` has the rule's section.
void keep_without_decay(Rule& rule, const Value& settings) {
  if (const auto* adamw = rule.get_if<AdamW>();
      adamw != nullptr && setting_in(settings, "optimizer", "weight_decay") == nullptr) {
    AdamW earlier = *adamw;
    earlier.weight_decay = 0;
    rule = earlier;
  }
}

}  // namespace

Value to_stored(const RunConfig& config) {
  Value stored = to_value(config);
  if (config.data.format < current_format) {
    stored.entries().insert(stored.entries().begin(), {format_key, config.data.format});
  }
  return stored;
}

int format_of_stored(const Value& stored) {
  if (const Value* noted = stored.find(format_key)) {
    return static_cast<int>(noted->integer());
  }
  if (const Value* rules = setting_in(stored, "data", "inference")) {
    return is_word(*rules, "basic") ? 1 : 2;
  }
  return setting_in(stored, "data", "weighted_metrics") == nullptr ? 1 : current_format;
}

Value without_stored_keys(Value tree) {
  erase_if_stored(&tree, format_key, {"seed", "loss", "checkpoint", "expect"});
  erase_if_stored(tree.find("data"), "inference",
                  {"split_seed", "group_duplicates", "weighted_metrics"});
  erase_if_stored(tree.find("sweep"), "with_replacement", {"repeats", "generation", "halving"});
  return tree;
}

void keep_stored_defaults(Config& config) {
  if (config.run.data.format == current_format) {
    return;
  }
  Recipe& recipe = config.run.recipe;
  keep_without_decay(recipe.optimizer, config.tree);
  for (std::size_t entry = 0; entry < recipe.params.size(); ++entry) {
    if (std::optional<Rule>& own = recipe.params[entry].optimizer) {
      const Value& entries = config.tree.at("params");
      keep_without_decay(*own, entries.is_list() ? entries.items()[entry] : entries);
    }
  }
}

}  // namespace descent
